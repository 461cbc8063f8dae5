"""Prints the findings of the rules on added code in each repository's last commits, to be judged.

python -m tests.benchmarks.added_code_history COMMITS REPOSITORY...
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from tests.support import Project
from workbench.audit.change import _tests_before_and_after, _unfinished
from workbench.audit.code_rules import DIALECTS, rules_in
from workbench.audit.model import ChangedFile
from workbench.core.response import Response
from workbench.journal.records import NOTICE_CODES
from workbench.languages.table import language_of
from workbench.proof.source_tree import SourceTree
from workbench.service.workbench import Workbench


def blob(reader, name):
    reader.stdin.write(f"{name}\n".encode())
    reader.stdin.flush()
    header = reader.stdout.readline().split()
    return None if header[-1] == b"missing" else reader.stdout.read(int(header[2]) + 1)[:-1]


def found_in(clone, commit, files, context):
    def checked_out(*arguments):  # Few commits need the rest of their tree.
        clone.git("checkout", "-qf", commit)
        return SourceTree(*arguments)

    with patch("workbench.proof.source_tree.SourceTree", checked_out):
        tests = _tests_before_and_after(context, files, {})
        return Response(_unfinished(context, files, *tests, []), "")


def replay(repository, commits, clone):
    subprocess.run(["git", "clone", "-qn", "--shared", repository, clone.root], check=True)
    options = ("--no-merges", "--no-renames", "--name-only", "--format=%x00%h", f"-{commits}")
    log, flagged = clone.git("log", *options).decode().split("\0")[1:], 0
    cat_file = ["git", "-C", clone.root, "cat-file", "--batch"]
    with (
        Workbench([clone.root], cwd=clone.root, daemon="never") as workbench,
        subprocess.Popen(cat_file, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader,
    ):
        for commit, *names in map(str.splitlines, log):
            files = [
                ChangedFile(
                    str(clone.root / name),
                    name,
                    blob(reader, f"{commit}^:{name}"),
                    blob(reader, f"{commit}:{name}"),
                )
                for name in names
                if language_of(name, b"")
            ]
            response = workbench.perform(partial(found_in, clone, commit, files))
            flagged += bool(response.data)
            for each in (*(response.data or ()), *response.diagnostics):
                where = os.path.relpath(each.path or clone.root, clone.root)
                print(f"{commit} {where}:{each.line}: {each.code}: {each.message}", flush=True)
    print(f"{repository}: {flagged} of {len(log)} commits have a finding.", flush=True)


for folder, _ in DIALECTS.values():
    table = rules_in(folder)
    table.rules = [rule for rule in table.rules if rule.code not in NOTICE_CODES]
for each in sys.argv[2:]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_HOME"] = f"{scratch}/state"
        replay(each, sys.argv[1], Project(Path(scratch, "clone").resolve()))
