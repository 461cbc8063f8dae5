import os
import shutil

import pytest

from tests.edits.trees import tree_of
from tests.support import codes
from workbench.files.file_state import MAX_FILE_BYTES

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def repository(project):
    project.write(".gitignore", ".env\n")
    for name in ("a.py", "b.py"):
        project.write(name, "one\n")
    project.commit()
    return project


@pytest.mark.parametrize("in_git", [True, False])
def test_every_kind_of_change_is_undone_and_redone_byte_for_byte(turns, project, undo, in_git):
    for name in ("edited.py", "deleted.py", "script.sh", "was_file", "pkg/moved.py", "é b.py"):
        project.write(name, f"\ufeff{name}\r\n")
    project.write("image.bin", b"\0\xff\xfe").chmod(0o755)
    (project.root / "link").symlink_to("edited.py")
    if in_git:
        project.commit()
    project.write("é b.py", "my own work")
    project.write("private.txt", "untracked").chmod(0o600)
    before = tree_of(project)

    turns.begin()
    turns.edit("edited.py", "new\n")
    project.write("é b.py", "overwritten")
    project.write("image.bin", b"\0\1")
    project.write("new/deep/made.py", "")
    for name in ("deleted.py", "private.txt", "was_file", "link"):
        (project.root / name).unlink()
    project.write("was_file/inner.py", "x")
    (project.root / "link").symlink_to("nowhere")
    (project.root / "script.sh").chmod(0o755)
    (project.root / "pkg").rename(project.root / "lib")
    turns.end()
    after = tree_of(project)

    preview = undo(apply=False)
    assert (preview.ok, preview.data.applied, tree_of(project)) == (True, False, after)
    assert undo().diagnostics == []
    assert tree_of(project) == before
    assert not (project.root / "new").exists()
    assert undo().ok
    assert tree_of(project) == after


def test_a_committed_turn_is_undone_without_touching_git(turns, repository, undo):
    turns.begin()
    repository.write("a.py", "two\n")
    repository.commit()
    turns.end()
    head, index = repository.git("rev-parse", "HEAD"), (repository.root / ".git/index").read_bytes()
    assert undo().ok
    assert (repository.root / "a.py").read_text() == "one\n"
    assert (repository.root / ".git/index").read_bytes() == index
    assert repository.git("rev-parse", "HEAD") == head


def test_work_that_the_agent_threw_away_comes_back(turns, repository, undo):
    repository.write("a.py", "my own work\n")
    turns.begin()
    repository.git("restore", "a.py")
    turns.end()
    assert undo().ok
    assert (repository.root / "a.py").read_text() == "my own work\n"


def test_an_edit_after_a_pull_goes_back_to_what_was_pulled(turns, repository, undo):
    repository.git("switch", "-c", "upstream")
    repository.write("a.py", "pulled\n")
    repository.commit()
    repository.git("switch", "main")
    turns.begin()
    repository.git("pull", ".", "upstream")
    repository.write("a.py", "pulled\nedited\n")
    turns.end()
    assert undo().ok
    assert (repository.root / "a.py").read_text() == "pulled\n"


@pytest.mark.parametrize("attributes", ["* text eol=crlf", "* text=auto"])
def test_line_ends_that_git_converts_come_back_as_they_were(turns, project, undo, attributes):
    project.write(".gitattributes", attributes)
    path = project.write("a.py", "one\r\ntwo\r\n")
    project.commit()
    turns.begin()
    project.write("a.py", "one\r\nsix\r\n")
    turns.end()
    assert undo().ok
    assert path.read_bytes() == b"one\r\ntwo\r\n"


def test_a_later_change_refuses_it_all_and_the_other_files_can_be_named(turns, repository, undo):
    turns.begin()
    turns.edit("a.py", "two\n")
    turns.edit("b.py", "two\n")
    turns.end()
    repository.write("b.py", "mine\n")
    before = tree_of(repository)
    assert (codes(undo()), tree_of(repository)) == (["FILE_CHANGED"], before)
    assert codes(undo(paths=["c.py"])) == ["INVALID_ARGUMENT"]
    assert undo(paths=["a.py"]).ok
    assert [(repository.root / n).read_text() for n in ("a.py", "b.py")] == ["one\n", "mine\n"]


def test_another_branch_refuses_it(turns, repository, undo):
    turns.begin()
    turns.edit("a.py", "two\n")
    turns.end()
    repository.git("switch", "-c", "other")
    assert codes(undo()) == ["BRANCH_CHANGED"]
    repository.git("switch", "main")
    assert undo().ok


def test_a_file_too_large_to_keep_is_left_and_named(turns, repository, undo):
    repository.write("fits.bin", os.urandom(MAX_FILE_BYTES))
    repository.write("large.bin", os.urandom(MAX_FILE_BYTES + 1))
    fits = (repository.root / "fits.bin").read_bytes()
    turns.begin()
    repository.write("fits.bin", "")
    repository.write("large.bin", "")
    turns.end()
    assert [file.not_kept for file in turns.log()[0].files] == [None, "too large"]
    assert not undo(paths=["large.bin", "fits.bin"]).ok
    response = undo()
    assert (response.ok, codes(response)) == (True, ["CONTENT_NOT_KEPT"])
    assert (repository.root / "fits.bin").read_bytes() == fits


def test_an_ignored_file_is_never_deleted_as_if_it_were_new(turns, repository, undo):
    repository.write(".env", "SECRET=1\n")
    turns.begin()
    turns.edit(".env", "SECRET=2\n")
    turns.edit("a.py", "two\n")
    turns.end()
    response = undo()
    assert (response.ok, codes(response)) == (True, ["FILE_LEFT"])
    assert (repository.root / ".env").read_text() == "SECRET=2\n"


def test_a_file_that_was_merely_unignored_is_not_deleted(turns, repository, undo):
    repository.write(".env", "SECRET=1\n")
    turns.begin()
    repository.write(".gitignore", "")
    assert turns.ended_files() == [".gitignore"]
    assert undo().ok
    assert (repository.root / ".env").read_text() == "SECRET=1\n"


def test_a_first_edit_without_a_prompt_is_not_undone_on_a_guess(turns, repository, undo):
    turns.edit("a.py", "my own work\nand the agent's\n")
    turns.end()
    assert codes(undo()) == ["CONTENT_NOT_KEPT"]


def test_a_shared_file_is_left_unless_it_is_named(turns, repository, undo):
    theirs = turns.other("theirs")
    ours = turns.begin().data.turn
    theirs.begin()
    theirs.edit("a.py", "theirs\n")
    turns.edit("a.py", "theirs\nours\n")
    turns.edit("b.py", "ours\n")
    turns.end()
    response = undo(turn=ours)
    assert (codes(response), turns.names(f.path for f in response.data.files)) == (
        ["FILE_LEFT"],
        ["b.py"],
    )
    assert undo(turn=ours, paths=["a.py"]).data.applied
    assert theirs.ended_files() == ["a.py"]


def test_the_preview_marks_what_no_tool_event_showed(turns, repository):
    turns.begin()
    turns.edit("a.py", "two\n")
    repository.write("b.py", "two\n")
    turns.end()
    headings = [line for line in repository.cli("undo").stdout.splitlines() if ".py" in line]
    assert headings == ["a.py", "b.py (no tool event showed this change: it may be your own)"]
    assert repository.cli("undo", "1", "b.py", "--apply").returncode == 0
    assert (repository.root / "b.py").read_text() == "one\n"


def test_a_persons_undo_is_not_blamed_on_an_agent_at_work(turns, repository, undo):
    turns.begin()
    turns.edit("a.py", "two\n")
    turns.end()
    turns.begin()
    assert undo().ok
    assert turns.ended_files() == []


def test_a_folder_that_became_a_link_leads_no_write_outside(turns, repository, undo, home):
    repository.write("pkg/c.py", "one\n")
    turns.begin()
    shutil.rmtree(repository.root / "pkg")
    turns.end()
    (repository.root / "pkg").symlink_to(home)
    assert codes(undo()) == ["PATH_OUTSIDE_ROOTS"]
    assert not (home / "c.py").exists()


def test_with_no_turn_there_is_nothing_to_undo(undo):
    assert codes(undo()) == codes(undo(turn=7)) == ["INVALID_ARGUMENT"]


@pytest.mark.parametrize("usual", [0o644, 0o664])
def test_a_clean_file_comes_back_with_the_mode_that_git_does_not_know(turns, project, undo, usual):
    modes = {"deleted": 0o600, "script": 0o750, "replaced": 0o640, "chmodded": usual}
    modes |= {"plain": usual, "kept": usual}
    for name, mode in modes.items():
        project.write(name, name).chmod(mode)
    project.commit()

    turns.begin()
    for name in ("deleted", "script", "replaced", "plain"):
        (project.root / name).unlink()
    project.write("replaced", "new")
    (project.root / "chmodded").chmod(0o400)
    turns.end()
    assert undo().ok
    assert {name: (project.root / name).stat().st_mode & 0o777 for name in modes} == modes
