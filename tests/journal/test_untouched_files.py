"""The bytes of a file that no turn changed stay in the journal only while a prompt is at work."""

import pytest

from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, Turns, use_hooks
from workbench.journal.database import journal_path

pytestmark = pytest.mark.needs("git")

SECRET = b"a line that only the private key holds"


def is_stored():
    return any(SECRET in path.read_bytes() for path in journal_path().parent.glob("journal.*"))


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("background", [True, False])
def test_they_go_when_the_turn_ends_and_are_read_again(project, workbench, in_git, background):
    if in_git:
        project.commit()
    key, turns = project.write("id_key", SECRET), Turns(workbench, project, "s")
    turns.begin()
    turns.edit("a.py")
    assert is_stored()
    turns.call("turn_end", background=background)
    assert not is_stored()

    turns.begin()
    key.unlink()
    turns.end()
    assert workbench.call("undo", {"apply": True}).ok
    assert key.read_bytes() == SECRET


def test_a_retry_still_has_them(project, workbench):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    key, turns = project.write("id_key", SECRET), Turns(workbench, project)
    turns.begin()
    turns.edit("a.py", "BAD\n")
    assert turns.end().data.follow_up
    key.unlink()
    turns.edit("a.py")
    turns.end()
    assert workbench.call("undo", {"apply": True}).ok
    assert key.read_bytes() == SECRET


def test_one_that_changes_with_no_prompt_is_told_as_unknown(project, workbench):
    project.write("test_a.py", "def test_a():\n    assert 1\n")
    turns = Turns(workbench, project)
    turns.begin()
    turns.end()
    turns.edit("test_a.py", "")
    assert codes(turns.end()) == ["AUDIT_INCOMPLETE"]
    assert [file.not_kept for file in turns.log()[0].files] == ["unknown"]
