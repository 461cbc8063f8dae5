"""All or nothing, whatever goes wrong in between."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from tests.edits.trees import tree_of
from tests.support import codes
from workbench.edits.apply import carry_out
from workbench.edits.plan import Plan, Splice, source_of, spliced
from workbench.journal.database import journal_path

NAMES = ("a.py", "b.py", "c.py")
KILLED_AT_A_CALL = """
import itertools, os, sys
from workbench.service.workbench import Workbench

name, fatal = sys.argv[1], int(sys.argv[2])
real, calls = getattr(os, name), itertools.count(1)

def counted(*arguments):
    real(*arguments)
    if next(calls) == fatal:
        os.kill(os.getpid(), 9)

setattr(os, name, counted)
Workbench().call("rewrite", {"pattern": "old($A)", "replacement": "new($A)", "apply": True})
"""


@pytest.fixture
def plan(project):
    paths = [project.write(name, "old(1)\n") for name in NAMES]
    return Plan("Test", [spliced(p, source_of(p), [Splice(0, 3, b"new")]) for p in paths])


@pytest.fixture
def apply(workbench):
    return lambda plan: workbench.perform(lambda context: carry_out(context, plan, apply=True))


def test_a_file_that_changed_since_the_plan_refuses_it(project, plan, apply):
    project.write("c.py", "mine\n")
    before = tree_of(project)
    assert (codes(apply(plan)), tree_of(project)) == (["FILE_CHANGED"], before)


def test_a_file_that_changes_during_the_writing_refuses_it(project, plan, apply, monkeypatch):
    real = os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (real(*paths), project.write("c.py", "mine")))
    assert codes(apply(plan)) == ["FILE_CHANGED"]
    assert [(project.root / name).read_text() for name in NAMES] == ["old(1)\n"] * 2 + ["mine"]


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_failed_write_leaves_nothing_behind(project, plan, apply, turns, monkeypatch, call):
    before, real, calls = tree_of(project), getattr(os, call), []

    def third_fails(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(*arguments)

    monkeypatch.setattr(os, call, third_fails)
    assert "No space left" in apply(plan).summary
    assert (tree_of(project), turns.log()) == (before, [])


def test_nothing_is_written_that_the_journal_cannot_keep(project, plan, apply):
    journal_path().mkdir(parents=True)
    before = tree_of(project)
    assert (codes(apply(plan)), tree_of(project)) == (["STATE_UNAVAILABLE"], before)


@pytest.mark.parametrize(("call", "number"), [("fsync", 2), *(("replace", n) for n in (1, 2, 3))])
def test_undo_recovers_from_a_kill_at_any_point(project, plan, turns, workbench, call, number):
    turns.begin()
    turns.edit("b.py", "old(2)\n")
    before = tree_of(project)
    argv = [sys.executable, "-P", "-c", KILLED_AT_A_CALL, call, str(number)]
    assert subprocess.run(argv, cwd=project.root).returncode == -signal.SIGKILL
    assert tree_of(project) != before
    assert workbench.call("undo", {"apply": True}).ok
    assert tree_of(project) == before
