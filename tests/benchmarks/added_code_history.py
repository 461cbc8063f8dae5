"""Prints what the rules on added code find in each repository's last commits, for someone to judge.

python -m tests.benchmarks.added_code_history COMMITS REPOSITORY...
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from tests.support import Project
from workbench.audit.change import _unfinished, tests_before_and_after
from workbench.audit.model import ChangedFile
from workbench.core.response import Response
from workbench.journal.records import NOTICE_CODES
from workbench.languages.table import language_of
from workbench.service.workbench import Workbench


def changed_sources(clone):
    rows = clone.git("diff", "--no-renames", "--name-status", "-z", "HEAD^", "HEAD").split(b"\0")
    for status, name in zip(rows[::2], map(os.fsdecode, rows[1::2]), strict=False):
        if language_of(name, b""):
            before = None if status == b"A" else clone.git("show", f"HEAD^:{name}")
            after = None if status == b"D" else clone.git("show", f"HEAD:{name}")
            yield ChangedFile(str(clone.root / name), name, before, after)


def found_in(files, context):
    return Response(
        _unfinished(context, files, *tests_before_and_after(context, files, {}), []), ""
    )


def replay(repository, commits, scratch):
    clone, commits_with = Project(Path(scratch, "clone").resolve()), Counter()
    subprocess.run(["git", "clone", "-q", "--shared", repository, clone.root], check=True)
    log = clone.git("log", "--no-merges", f"-{commits}", "--format=%h").decode().split()
    with Workbench([clone.root], cwd=clone.root, daemon="never") as workbench:
        for commit in log:
            clone.git("checkout", "-qf", commit)
            response = workbench.perform(partial(found_in, list(changed_sources(clone))))
            commits_with.update({each.code for each in response.data or ()})
            for each in (*(response.data or ()), *response.diagnostics):
                if each.code not in NOTICE_CODES[-2:]:
                    where = os.path.relpath(each.path or clone.root, clone.root)
                    print(f"{commit} {where}:{each.line}: {each.code}: {each.message}", flush=True)
    print(f"{repository}: of {len(log)} commits, {dict(commits_with)}", flush=True)


for each in sys.argv[2:]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = f"{folder}/state"
        replay(each, sys.argv[1], folder)
