"""Who can read the journal, what stays out of it, and going on when it is lost."""

import os

import pytest

from tests.support import Project, codes
from tests.turns.support import FAILS_ON_BAD, Turns, use_hooks, use_settings
from workbench.journal import test_runs
from workbench.journal.database import Journal, journal_path
from workbench.service.workbench import Workbench


@pytest.fixture
def turns(workbench, project):
    return Turns(workbench, project)


def stored_bytes():
    return b"".join(path.read_bytes() for path in journal_path().parent.glob("journal*"))


def test_only_its_owner_can_read_it_even_in_an_open_folder(turns):
    journal_path().parent.mkdir(mode=0o755)
    journal_path().touch(0o644)
    turns.begin()
    modes = [path.stat().st_mode & 0o777 for path in journal_path().parent.glob("journal*")]
    assert modes == [0o600] * 3


@pytest.mark.parametrize("in_git", [True, False])
def test_nothing_of_an_ignored_file_is_kept(turns, project, in_git):
    project.write(".gitignore", ".env\n")
    project.write(".env", "hunter2\n")
    if in_git:
        project.commit()
    turns.begin()
    turns.edit(".env", "hunter3\n")
    turns.edit(".env", "hunter4\n")
    assert turns.ended_files() == [".env"]
    assert [(file.not_kept, file.patch) for file in turns.log()[0].files] == [("ignored", None)]
    assert b"hunter" not in stored_bytes()


def test_forget_clears_one_project_and_leaves_no_trace(turns, project, workbench):
    neighbour = Project(f"{project.root}-2")
    neighbour.write("a.py", "")
    with Workbench(cwd=neighbour.root) as service:
        Turns(service, neighbour).begin()
    turns.call("turn_begin", prompt="private ask")
    turns.edit("a.py", "private code\n")
    turns.end()
    journal = workbench.resources.get(Journal)
    test_runs.add_run(journal, f"{project.root}/api", "go", None, 0, "test", '"private run"')
    assert "Cleared 1 turn" in project.cli("forget").stderr
    assert (turns.log(), b"private" in stored_bytes()) == ([], False)
    assert neighbour.cli("turn_log").returncode == 0


def overwrite_header():
    with open(journal_path(), "r+b") as file:
        file.write(b"not a database, " * 1000)


LOSSES = {
    "deleted": lambda: journal_path().unlink(),
    "moved": lambda: journal_path().rename(journal_path().with_name("elsewhere")),
    "damaged": overwrite_header,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_after_a_loss_the_uncommitted_files_are_checked(turns, project, workbench, loss):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    project.commit()
    turns.begin()
    project.write("a.py", "BAD\n")
    if loss == "damaged":
        workbench.close()
    LOSSES[loss]()
    response = turns.end()
    assert codes(response) == ["HOOK_FAILED", "STATE_UNAVAILABLE"]
    assert loss in response.diagnostics[1].message
    assert "a.py:BAD" in response.data.follow_up
    assert "a.py" in project.cli("turn_log").stdout
    kept = [path.read_bytes()[:5] for path in journal_path().parent.glob("journal.sqlite.lost*")]
    assert (b"not a" in kept) == (loss == "damaged")
    assert codes(turns.end()) == ["HOOK_FAILED"]


def test_outside_git_a_lost_turn_is_not_recorded_as_passed(turns, project):
    turns.begin()
    project.write("a.py", "BAD\n")
    os.unlink(journal_path())
    assert codes(turns.end()) == ["STATE_UNAVAILABLE"]
    assert turns.log()[0].status == "unchecked"


def test_without_keep_prompts_no_output_is_stored_but_the_names_of_failed_tests(turns, project):
    use_settings("[journal]\nkeep_prompts = false")
    project.write("report", "FAILED test_a.py::test_a - private cause\n")
    project.write("test_a.py", "def test_a():\n    assert a() == 1\n")
    use_hooks(project, {"onEdit": {"*.py": "cat report"}, "onStop": {"a.py": "! cat report"}})
    project.commit()
    turns.begin()
    turns.call("tool_used", name="Bash", summary="git commit -m 'private plan'")
    assert "private cause" in turns.edit("a.py").data.feedback
    assert "private cause" in turns.end().data.follow_up
    turns.edit("test_a.py", "def test_a():\n    assert a() == 2\n")
    [notice] = turns.end().data.notices
    assert notice.message == "test_a had an expected value changed after it failed"
    assert turns.log()[-1].calls[0].summary == "git"
    assert b"private" not in stored_bytes()
