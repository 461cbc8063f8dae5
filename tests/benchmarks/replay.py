"""Replays a repository's last commits as an agent's turns, and prints those that are sent back.

python -m tests.benchmarks.replay CLONE COMMITS PATHSPEC...

CLONE is a throwaway clone whose tests run as it stands: its files are overwritten.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tests.support import Project

CONFIG = '[hooks]\naudit = "block"\n[tests]\ncompletion_gate = true\n'


def replay(clone, commit, title):
    """What the stop tells the agent, if it is sent back."""
    clone.git("checkout", "-q", "--force", "--detach", f"{commit}^")
    with tempfile.TemporaryDirectory() as state:
        Path(state, "config.toml").write_text(CONFIG)
        env, event = {"WORKBENCH_HOME": state}, json.dumps({"session_id": "s", "prompt": title})
        clone.cli("trust", env=env).check_returncode()
        clone.cli("hook", "begin", stdin=event, env=env).check_returncode()
        clone.git("read-tree", "--reset", "-u", commit)
        stop = clone.cli("hook", "check", stdin=event, env=env)
        stop.check_returncode()
    return json.loads(stop.stdout or "{}").get("reason")


def main(folder, commits, *pathspecs):
    clone = Project(os.path.realpath(folder))
    options = ("--no-merges", f"-{commits}", "--format=%h %s")
    log = clone.git("log", *options, "origin/HEAD", "--", *pathspecs).decode().splitlines()
    sent_back = 0
    for line in log:
        if reason := replay(clone, *line.split(" ", 1)):
            sent_back += 1
            print(line, *reason.splitlines()[:12], sep="\n    ", flush=True)
    print(f"{sent_back} of {len(log)} commits were sent back.")


main(*sys.argv[1:])
