import pytest

from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, use_hooks
from workbench.service.reviewing import Reviewer
from workbench.service.workbench import Call


def diff(turns, **arguments):
    files = turns.call("turn_diff", **arguments).data.files
    return {turns.names([f.path])[0]: (f.change, f.added, f.removed, f.patch) for f in files}


def test_one_turn_a_whole_session_and_one_path(turns, project):
    project.write("a.py", "one\n")
    agent = turns.other("agent")
    first = agent.begin().data.turn
    agent.edit("a.py", "two\n")
    agent.edit("short.py")
    agent.end()
    agent.begin()
    agent.edit("a.py", "six\n")
    (project.root / "short.py").unlink()
    agent.end()
    agent.begin()
    assert diff(agent) == {"a.py": ("modified", 1, 1, "@@ -1,1 +1,1 @@\n-one\n+six")}
    assert list(diff(turns)) == ["a.py", "short.py"]
    assert diff(turns, turn=first, path="short.py") == {
        "short.py": ("added", 1, 0, "@@ -0,0 +1,1 @@\n+x = 1")
    }
    assert codes(turns.call("turn_diff", turn=99)) == ["INVALID_ARGUMENT"]
    assert "-two" in project.cli("turn_diff").stdout


@pytest.mark.parametrize(
    ("before", "after", "patch"),
    [
        ("a\n", "a\r\n", "-a\n+a\r"),
        ("a\n", "\ufeffa\n", "-a\n+\ufeffa"),
        ("a\n", "a", "-a\n+a\n\\ No newline at end of file"),
        (b"\xe9\n", b"\xe8\n", "-\ufffd\n+\ufffd"),
        ("\ufeffa\r\n", "\ufeffb\r\n", "-a\n+b"),
    ],
)
def test_a_change_of_line_ends_or_encoding_alone_shows(turns, project, before, after, patch):
    project.write("a.txt", before)
    turns.begin()
    turns.edit("a.txt", after)
    assert diff(turns) == {"a.txt": ("modified", 1, 1, f"@@ -1,1 +1,1 @@\n{patch}")}


def test_counts_and_the_diff_are_whole_where_the_logs_patch_is_cut(turns):
    turns.begin()
    turns.edit("a.txt", "".join(f"line {number}\n" for number in range(5000)))
    [turn] = turns.log()
    assert (turn.added, turn.files[0].added, "patch cut" in turn.files[0].patch) == (
        5000,
        5000,
        True,
    )
    assert diff(turns)["a.txt"][3].endswith("+line 4999")


def test_a_mark_of_review_lasts_until_the_file_changes(turns, workbench):
    turn = turns.begin().data.turn
    turns.edit("a.py")
    turns.edit("b.py")
    Reviewer(workbench).mark([turn], None, True, Call())
    assert turns.log()[0].reviewed
    turns.edit("b.py", "x = 2\n")
    turns.end()
    assert [file.reviewed for file in turns.log()[0].files] == [True, False]


@pytest.mark.parametrize(
    ("name", "text", "marks"),
    [
        ("test_a.py", "BAD = 1\n", [True, False]),
        ("test_a.py", "", [True, False]),
        ("../outside/a.py", "", [False]),
    ],
    ids=["failure", "finding", "of no file"],
)
def test_a_mark_hides_nothing_that_the_stop_finds_later(
    turns, project, workbench, name, text, marks
):
    project.write("test_a.py", "def test_a():\n    assert len([]) == 0\n")
    project.write("../outside/.git/HEAD", "")
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    turn = turns.begin().data.turn
    turns.edit("notes.md")
    turns.edit(name, text)
    Reviewer(workbench).mark([turn], None, True, Call())
    turns.end()
    assert [file.reviewed for file in turns.log()[0].files] == marks
