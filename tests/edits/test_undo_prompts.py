"""Which turns an undo takes, and which of their files may be the person's."""

import pytest

from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, use_hooks

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def read(project):
    for name in ("a.py", "b.py"):
        project.write(name, "one\n")
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    project.commit()
    return lambda *names: [(project.root / name).read_text().strip() for name in names]


def retried(turns):
    turns.begin()
    turns.edit("a.py", "BAD\n")
    assert turns.end().data.follow_up
    turns.edit("a.py", "good\n")
    turns.edit("b.py", "good\n")
    turns.end()


@pytest.mark.parametrize("turn", [None, 1])
def test_a_prompt_goes_with_its_retries(turns, read, undo, turn):
    retried(turns)
    assert (undo(turn=turn).ok, read("a.py", "b.py")) == (True, ["one", "one"])
    assert (undo().ok, read("a.py", "b.py")) == (True, ["good", "good"])


def test_the_turns_of_a_prompt_can_be_undone_newest_first(turns, read, undo):
    retried(turns)
    assert (undo(turn=2).ok, read("a.py", "b.py")) == (True, ["BAD", "one"])
    assert (undo(turn=1).ok, read("a.py", "b.py")) == (True, ["one", "one"])


@pytest.mark.parametrize(
    ("call", "is_left"),
    [
        ({"name": "Read", "mayWrite": False}, True),
        ({"name": "Bash", "summary": "git status && ls -l | wc -l 2>/dev/null"}, True),
        ({"name": "Bash", "summary": "make", "durationMs": 1}, True),
        ({"name": "Bash", "summary": "make", "durationMs": 60_000}, False),
        ({"name": "Bash", "summary": "make"}, False),
        ({"name": "Bash", "summary": "ls > b.py"}, False),
        ({"name": "Bash", "summary": 'echo "$(make)"'}, False),
        ({"name": "Bash", "summary": "find . -exec make ;"}, False),
        ({"name": "Bash", "summary": "sort -uo b.py b.py"}, False),
        ({"name": "Task", "mayWrite": False, "background": True}, False),
        ({"name": "", "mayWrite": False}, False),
    ],
)
def test_a_file_that_no_call_could_have_written_is_left(
    turns, project, read, undo, monkeypatch, call, is_left
):
    monkeypatch.setattr("workbench.turns.tools.tool_used.MAX_REPORT_DELAY_SECONDS", -1)
    turns.begin()
    turns.edit("a.py", "two\n")
    project.write("b.py", "mine\n")
    assert turns.call("tool_used", **call).ok
    turns.end()
    assert codes(undo()) == ["FILE_LEFT"] * is_left
    assert undo(turn=1, paths=["b.py"]).data.applied == is_left
    assert read("a.py", "b.py") == ["one", "one"]


@pytest.mark.parametrize("why", ["killed begin", "background command"])
def test_the_persons_edit_between_turns_is_left(turns, project, read, undo, why):
    turns.call("turn_begin", host="claude")
    turns.call("turn_end", background=why == "background command")
    project.write("a.py", "mine\n")
    if why == "background command":
        turns.begin()
    project.write("a.py", "mine\nand the agent's\n")
    turns.call("tool_used", name="Bash")
    turns.edit("b.py", "two\n")
    turns.end()
    assert codes(undo()) == ["FILE_LEFT"]
    assert read("a.py", "b.py") == ["mine\nand the agent's", "one"]


def test_a_folder_that_the_person_closed_meanwhile_stays_private(turns, project, read, undo):
    project.write("keys/a.txt", "one\n").parent.chmod(0o755)
    turns.begin()
    project.write("keys/a.txt", "two\n")
    turns.call("tool_used", name="Bash")
    (project.root / "keys").chmod(0o700)
    turns.end()
    assert (undo().ok, read("keys/a.txt")) == (True, ["one"])
    assert (project.root / "keys").stat().st_mode & 0o777 == 0o700


def test_a_prompt_that_only_read_is_passed_over(turns, project, read, undo):
    project.write(".git/info/exclude", "server.log\n")
    retried(turns)
    turns.begin()
    turns.call("tool_used", name="Bash", summary="cat a.py")
    project.write("server.log", "a request\n")
    turns.end()
    assert (undo().diagnostics, read("a.py")) == ([], ["one"])


@pytest.mark.parametrize("is_resumed", [False, True])
def test_an_agent_that_crashed_has_no_share_in_later_work(turns, read, undo, is_resumed):
    crashed = turns.other("crashed")
    crashed.begin()
    crashed.edit("a.py", "two\n")
    turns.begin()
    turns.edit("a.py", "three\n")
    turns.end()
    if is_resumed:
        crashed.begin()
    assert (codes(undo(turn=2)), read("a.py")) == ([], ["two"])
    if not is_resumed:
        assert (codes(undo(turn=1)), read("a.py")) == ([], ["one"])


@pytest.mark.parametrize("stops", [False, True])
def test_a_file_that_another_agent_wrote_meanwhile_is_left(turns, read, undo, stops):
    other = turns.other("other")
    other.begin()
    turns.begin()
    other.edit("a.py", "two\n")
    turns.edit("a.py", "three\n")
    if stops:
        other.end()
    turns.end()
    assert (codes(undo(turn=2)), read("a.py")) == (["FILE_LEFT"], ["three"])
