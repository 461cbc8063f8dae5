"""Prints what the audit finds in each of a repository's last commits, for someone to judge.

python -m tests.benchmarks.audit_history REPOSITORY [COMMITS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import Project
from workbench.journal.records import NOTICE_CODES
from workbench.service.workbench import Workbench


def main(repository, commits="200"):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_HOME"] = f"{scratch}/state"
        clone = Project(Path(scratch, "clone").resolve())
        subprocess.run(["git", "clone", "-q", "--shared", repository, clone.root], check=True)
        log = clone.git("log", "--no-merges", f"-{commits}", "--format=%h %s").decode().splitlines()
        flagged = 0
        with Workbench([clone.root], cwd=clone.root, long_lived=True, daemon="never") as workbench:
            for commit in log:
                clone.git("checkout", "-q", commit.split()[0])
                response = workbench.call("audit", {"base": "HEAD^"})
                flagged += bool(response.data and response.data.findings)
                told = [each for each in response.diagnostics if each.code not in NOTICE_CODES]
                if told:
                    print(commit)
                for each in told:
                    where = os.path.relpath(each.path or clone.root, clone.root)
                    print(f"    {where}:{each.line}: {each.code}: {each.message}", flush=True)
        print(f"{flagged} of {len(log)} commits have a finding.")


main(*sys.argv[1:])
