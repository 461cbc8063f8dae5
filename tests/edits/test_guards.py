"""Each thing that refuses an edit, or keeps a rename or an undo from guessing."""

import errno
import os

import pytest

from tests.edits.trees import tree_of
from tests.runners.projects import write_all
from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, use_hooks
from workbench.core.cancel import CancelToken
from workbench.edits import apply as applying, rename_sites, rename_unseen, rewrite, undo_plan
from workbench.edits.merging import merged_back
from workbench.edits.plan import Plan, Splice, source_of, spliced, with_splices
from workbench.files.file_state import ABSENT, MAX_FILE_BYTES, state_of
from workbench.files.walk import walk

pytestmark = pytest.mark.needs("git")

REWRITE = {"pattern": "old($A)", "replacement": "new($A)", "apply": True}


@pytest.fixture
def apply(workbench):
    def call(*paths, text=b"new"):
        def edit(context):
            files = [spliced(path, source_of(path), [Splice(0, 3, text)]) for path in paths]
            return applying.carry_out(context, Plan("Test", files), apply=True)

        return workbench.perform(edit)

    return call


def rename(workbench, name, new_name="renamed"):
    return workbench.call("rename", {"name": name, "newName": new_name, "apply": True})


def refusal(response):
    assert not response.ok
    return " ".join(each.message for each in response.diagnostics if each.severity == "error")


def failing(number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("name", [".git/hooks/a.py", "inner/.git/a.py", ".hg/a.py"])
def test_nothing_is_written_among_version_controls_own_files(project, apply, name):
    project.write("a.py", "")
    project.commit()
    project.git("init", "inner")
    path = project.write(name, "old(1)\n")
    assert (codes(apply(path)), path.read_text()) == (["PATH_OUTSIDE_ROOTS"], "old(1)\n")


def test_a_read_only_file_refuses_the_whole_edit(project, apply, monkeypatch):
    paths = [project.write(name, "old(1)\n") for name in ("a.py", "b.py")]
    paths[1].chmod(0o444)
    if os.geteuid() == 0:  # Root may write anything, so answer as for the file's owner.
        real = os.access
        monkeypatch.setattr(
            os, "access", lambda p, how: real(p, how) and os.stat(p).st_mode >> 6 & how == how
        )
    before = tree_of(project)
    assert "b.py is read-only" in refusal(apply(*paths))
    assert tree_of(project) == before


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_FILE_BYTES", "would grow past"), ("MAX_TURN_BYTES", "Take fewer")]
)
def test_an_edit_too_large_to_undo_is_refused(project, apply, monkeypatch, limit, cause):
    monkeypatch.setattr(applying, limit, 10)
    path = project.write("a.py", "old(1)\n")
    assert cause in refusal(apply(path, text=b"much_longer"))
    assert path.read_text() == "old(1)\n"


def test_no_plan_is_made_from_a_link_or_a_huge_file(project, apply):
    project.write("a.py", "old(1)\n")
    (project.root / "link.py").symlink_to("a.py")
    for path in (project.root / "link.py", project.write("huge.py", "#" * (MAX_FILE_BYTES + 1))):
        assert "cannot be edited" in refusal(apply(path))


def test_ranges_that_overlap_are_a_bug_and_no_edit():
    with pytest.raises(ValueError, match="overlap"):
        with_splices(b"abcd", [Splice(0, 2, b""), Splice(1, 3, b"")])


def test_an_edit_that_cannot_be_rolled_back_stays_for_undo(project, apply, undo, monkeypatch):
    paths = [project.write(name, "old(1)\n") for name in ("a.py", "b.py")]
    before, calls = tree_of(project), [os.replace]
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *p: (calls.pop() if calls else failing(errno.EIO))(*p))
        assert "a.py could not be put back" in refusal(apply(*paths))
    assert paths[0].read_text() == "new(1)\n"
    assert (undo().ok, tree_of(project)) == (True, before)


def test_a_rewrite_refuses_more_matches_than_it_can_list(project, workbench, monkeypatch):
    monkeypatch.setattr(rewrite, "MAX_RESULTS", 1)
    path = project.write("a.py", "old(1)\nold(2)\n")
    assert "one folder at a time" in refusal(workbench.call("rewrite", REWRITE))
    assert path.read_text() == "old(1)\nold(2)\n"


def test_a_rewrite_whose_search_fails_says_why(project, workbench):
    path = project.write("a.py", "old(1)\n")
    assert refusal(workbench.call("rewrite", REWRITE | {"pattern": "old(((", "language": "python"}))
    assert path.read_text() == "old(1)\n"


@pytest.mark.parametrize("mine", ["\n\nmine(12)\n", "mine"])
def test_a_file_that_changes_after_the_search_refuses_a_rewrite(
    project, workbench, monkeypatch, mine
):
    path = project.write("a.py", "\n\nold(1)\n")
    monkeypatch.setattr(rewrite, "source_of", lambda p: (p.write_text(mine), source_of(p))[1])
    assert (codes(workbench.call("rewrite", REWRITE)), path.read_text()) == (["FILE_CHANGED"], mine)


@pytest.mark.parametrize(
    ("files", "name", "cause"),
    [
        (
            {"Cart.java": "public class Cart {}\n", "Bag.java": "// mine\n"},
            "Cart",
            "Bag.java exists",
        ),
        ({"lib.rs": "mod cart {}\n"}, "cart", "is a module"),
    ],
)
def test_a_rename_that_takes_more_than_a_name_is_refused(project, workbench, files, name, cause):
    write_all(project, files)
    before = tree_of(project)
    assert cause in refusal(rename(workbench, name, "Bag"))
    assert tree_of(project) == before


def test_a_new_name_in_another_language_is_no_obstacle(project, workbench):
    write_all(project, {"a.py": "def f(): ...\nf()\n", "b.js": "function renamed() {}\n"})
    assert rename(workbench, "f").data.applied


def test_a_file_that_a_rename_cannot_search_is_named(project, workbench, monkeypatch):
    monkeypatch.setattr(rename_sites, "MAX_SEARCHED_BYTES", 4)
    write_all(project, {"a.py": "def f(): ...\nf()\n", "notes.txt": "call f first\n"})
    (doubt,) = rename(workbench, "f").data.doubtful
    assert (doubt.path.endswith("notes.txt"), "was not searched" in doubt.why) == (True, True)


def test_a_folder_that_is_gone_holds_no_ignored_uses(project):
    project.write("gone/a.py", "")
    listing = walk(project.root)
    (project.root / "gone/a.py").unlink()
    (project.root / "gone").rmdir()
    assert list(rename_unseen.ignored_files(listing)) == []


def test_a_parameter_that_may_ask_for_a_fixture_is_listed(project, workbench):
    fixture = "import pytest\n@pytest.fixture\ndef cart(): ...\ndef helper(cart): ...\n"
    project.write("conftest.py", fixture)
    response = rename(workbench, "conftest.py:3")
    assert 4 in [each.line for each in response.data.doubtful]


def test_undo_counts_the_files_that_git_replaced_beyond_a_few(project, turns, undo, monkeypatch):
    monkeypatch.setattr(undo_plan, "MAX_NAMED", 1)
    for text in ("one\n", "two\n"):
        write_all(project, dict.fromkeys(("a.py", "b.py", "c.py"), text))
        project.commit()
    turns.begin()
    project.git("switch", "--detach", "HEAD~")
    turns.edit("d.py")
    turns.end()
    assert "git replaced 2 more files" in undo().diagnostics[-1].message


def test_undo_leaves_a_file_of_a_prompt_whose_start_was_not_seen(project, turns, undo):
    project.write("a.py", "one\n")
    project.commit()
    turns.call("turn_begin", prompt="First")
    turns.edit("b.py")
    turns.end()
    path = project.write("a.py", "mine\n")
    turns.end()
    assert "whose start was not seen" in undo().diagnostics[0].message
    assert path.read_text() == "mine\n"


def test_undo_leaves_alone_what_a_turn_changed_and_changed_back(project, turns, undo):
    path = project.write("a.py", "one\n")
    project.commit()
    turns.begin()
    for name, text in (("a.py", "two\n"), ("a.py", "one\n"), ("b.py", "")):
        turns.edit(name, text)
    turns.end()
    path.write_text("mine\n")
    assert (undo().diagnostics, path.read_text()) == ([], "mine\n")


def test_a_rename_shows_its_doubts_with_its_patch(project):
    write_all(project, {"a.py": "def f(): ...\nf()\n", "notes.txt": "call f first\n"})
    shown = project.cli("rename", "f", "g").stdout
    assert ("call f first" in shown, "+g()" in shown) == (True, True)


def test_a_renamed_use_that_leads_nowhere_is_listed(project, workbench):
    write_all(project, {"a.py": "def f(): ...\n", "b.py": "from a import *\nf()\n"})
    assert any("no longer lead" in d.why for d in rename(workbench, "f", "_f").data.doubtful)


def test_a_namesake_is_in_doubt_only_where_it_can_stand_in(project, workbench):
    files = {
        "a.py": "class Cart:\n    def total(self): ...\nclass Fake:\n    def total(self): ...\n"
        "def cart():\n    Cart().total()\n    return Fake()\n",
        "A.java": "class A { int sum() { return sum(); } }\nclass B { int sum() { return 1; } }\n",
    }
    write_all(project, files)
    assert [each.line for each in rename(workbench, "Cart.total").data.doubtful] == [4]
    assert rename(workbench, "A.sum").data.doubtful == []


def test_undo_leaves_a_file_that_another_changed_between_retries(project, turns, undo):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    project.commit()
    turns.begin()
    turns.edit("a.py", "BAD\n")
    assert turns.end().data.follow_up
    other = turns.other("other")
    other.begin()
    other.edit("a.py", "theirs\n")
    other.end()
    turns.edit("a.py", "theirs\ngood\n")
    turns.end()
    assert "between two turns" in undo(turn=1).diagnostics[0].message
    assert (project.root / "a.py").read_text() == "theirs\ngood\n"


@pytest.mark.parametrize(
    ("now", "after", "before", "merged"),
    [
        (ABSENT, state_of(b"b"), state_of(b"a"), None),
        (state_of(b"b", 0o120777), state_of(b"b"), state_of(b"a"), None),
        (state_of(b"b", 0o600), state_of(b"b", 0o644), state_of(b"a", 0o644), (b"a", 0o600)),
        (state_of(b"\0", 0o755), state_of(b"a", 0o755), state_of(b"a", 0o644), (b"\0", 0o644)),
    ],
    ids=["deleted since", "a link now", "a later chmod stays", "a later edit stays"],
)
def test_what_needs_no_merging_of_lines(now, after, before, merged):
    state = merged_back(now, after, before, CancelToken())
    assert (state and (state.content, state.mode)) == merged


def test_undo_leaves_a_file_that_the_person_edited_between_two_turns(project, turns, workbench):
    path = project.write("a.py", "one\n")
    project.commit()
    for text in ("two\n", "mine\nthree\n"):
        turns.begin()
        turns.edit("a.py", text)
        turns.end()
        path.write_text(f"mine\n{text}")
    plan = workbench.ask(lambda context: undo_plan.plan_undo(context, [1, 2])).data
    assert (plan.files, "between two turns" in plan.notes[0].message) == ([], True)


def test_a_pattern_that_is_misread_and_matches_nothing_refuses_a_rewrite(project, workbench):
    project.write("a.py", "old(1)\n")
    response = workbench.call("rewrite", REWRITE | {"pattern": "old($A ?? ]", "language": "python"})
    assert (codes(response), response.data.applied) == (["INVALID_ARGUMENT"], False)
