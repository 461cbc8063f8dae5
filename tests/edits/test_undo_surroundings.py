"""Undo around what the journal does not keep: ignored files, moves, folders and repositories."""

import os
import shutil
import time

import pytest

from tests.edits.trees import tree_of
from tests.support import codes
from workbench.files.birth_time import birth_time

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def root(project):
    project.write(".gitignore", ".env\ndata/\n__pycache__\n")
    project.write("a.py", "one\n")
    project.commit()
    project.write(".env", "KEY=mine\n")
    return project.root


def named(turns, response):
    return sorted(turns.names(note.path for note in response.diagnostics))


def begin(turns):
    time.sleep(0.02)  # a tick of the file system's clock
    turns.begin()


@pytest.mark.parametrize("target", ["settings.ini", "a.py"])
def test_an_ignored_file_that_was_moved_is_moved_back(turns, project, root, undo, target):
    before = tree_of(project)
    begin(turns)
    (root / ".env").replace(root / target)
    turns.end()
    assert (undo().diagnostics, tree_of(project)) == ([], before)


def test_the_copy_of_a_deleted_ignored_file_stays(turns, project, root, undo):
    begin(turns)
    project.write("settings.ini", "KEY=mine\nMORE=1\n")
    project.write("made.py", "two\n")
    (root / ".env").unlink()
    turns.end()
    assert named(turns, undo()) == [".env", "settings.ini"]
    assert ((root / "settings.ini").exists(), (root / "made.py").exists()) == (True, False)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_file_from_outside_stays_even_when_named(turns, root, undo, home, is_edited):
    (home / "essay.txt").write_text("mine\n")
    if is_edited and birth_time(str(home / "essay.txt")) is None:
        pytest.skip("this file system keeps no birth times")
    begin(turns)
    moved = (home / "essay.txt").rename(root / "essay.txt")
    if is_edited:
        moved.write_text("mine, and more\n")
    turns.end()
    assert codes(undo()) == codes(undo(paths=["essay.txt"])) == ["FILE_LEFT"]
    assert moved.exists()


def test_a_move_is_undone_only_with_its_original(turns, project, root, undo):
    before = tree_of(project)
    begin(turns)
    (root / "a.py").rename(root / "b.py").write_text("one\ntwo\n")
    shutil.copy2(root / ".gitignore", root / "copy")
    turns.end()
    assert codes(undo(paths=["b.py"])) == ["FILE_LEFT"]
    assert (undo().diagnostics, tree_of(project)) == ([], before)


def test_shell_edits_to_ignored_files_are_named_and_caches_are_not(turns, project, root, undo):
    for number in range(5):
        project.write(f"data/{number}.db", "old")
    project.write("__pycache__/a.pyc", "old")
    turns.begin()
    turns.edit("a.py", "two\n")
    turns.end()
    turns.begin()
    for name in (".env", "__pycache__/a.pyc", *(f"data/{number}.db" for number in range(5))):
        project.write(name, "changed")
    turns.end()
    assert named(turns, undo()) == [".env", "data"]
    assert (root / "a.py").read_text() == "two\n"


def test_a_file_in_a_large_folder_that_was_ignored_is_not_new(
    turns, project, root, undo, monkeypatch
):
    monkeypatch.setattr("workbench.files.inventory.MAX_ENTRIES_OF_IGNORED_FOLDER", 0)
    project.write("data/one.db", "old")
    turns.begin()
    project.write(".gitignore", ".env\n")
    (root / "data/one.db").unlink()
    project.write("data/one.db", "old and new")
    turns.end()
    assert codes(undo()) == ["CONTENT_NOT_KEPT"]
    assert (root / "data/one.db").exists()


def test_folders_come_back_with_their_modes_and_go_again(turns, project, root, undo):
    project.write("keys/deploy.txt", "mine")
    for name in ("empty", "filled", "opened"):
        (root / name).mkdir(0o700)
    (root / "keys").chmod(0o700)

    def folders():
        return {p.name: p.stat().st_mode for p in root.iterdir() if p.is_dir()}

    before = folders()
    turns.begin()
    shutil.rmtree(root / "keys")
    (root / "empty").rmdir()
    (root / "made").mkdir(0o750)
    (root / "opened").chmod(0o755)
    project.write("filled/new.py", "")
    turns.end()
    after = folders()
    assert (turns.names(undo().data.folders), folders()) == (["empty", "made", "opened"], before)
    assert (undo().ok, folders()) == (True, after)


@pytest.mark.parametrize(("leftover", "is_back"), [("__pycache__/x.pyc", True), (".env", False)])
def test_a_file_that_became_a_folder(turns, project, root, undo, leftover, is_back):
    turns.begin()
    (root / "a.py").unlink()
    project.write("a.py/x.py", "")
    project.write(f"a.py/{leftover}", "left over")
    turns.end()
    response = undo()
    assert (response.ok, (root / "a.py").is_file()) == (True, is_back)
    assert named(turns, response) == ([] if is_back else ["a.py", "a.py/.env"])


@pytest.fixture
def plugin(project, root):
    project.write("plugin/work.txt", "committed\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "first"]):
        project.git("-C", "plugin", *arguments)
    project.write("plugin/draft.txt", "uncommitted\n")
    return root / "plugin"


def test_an_edit_in_a_nested_repository_is_undone_without_a_word(turns, project, undo, plugin):
    turns.begin()
    project.write("plugin/work.txt", "edited\n")
    turns.end()
    assert (undo().diagnostics, (plugin / "work.txt").read_text()) == ([], "committed\n")


def test_a_moved_repository_is_not_split(turns, root, undo, plugin):
    begin(turns)
    plugin.rename(root / "vendor")
    turns.end()
    assert {"plugin", "vendor"} <= set(named(turns, undo()))
    assert (plugin.exists(), len(os.listdir(root / "vendor"))) == (False, 3)


def test_a_removed_repository_is_named_and_its_drafts_come_back(turns, undo, plugin):
    turns.begin()
    shutil.rmtree(plugin)
    turns.end()
    assert (named(turns, undo()), os.listdir(plugin)) == (["plugin"], ["draft.txt"])


@pytest.mark.parametrize("content", [b"a\nb\n", b"a\r\nb\r\n", b"a\r\nb\nc"])
@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_a_deleted_file_has_its_own_line_ends_again(turns, project, undo, autocrlf, content):
    project.commit()
    project.git("config", "core.autocrlf", autocrlf)
    path = project.write("run.sh", content)
    project.commit()
    turns.begin()
    path.unlink()
    turns.end()
    assert (undo().diagnostics, path.read_bytes()) == ([], content)


def test_an_edit_that_sets_the_time_back_is_no_move(turns, project, root, undo):
    if birth_time(str(root / "a.py")) is None:
        pytest.skip("this file system keeps no birth times")
    begin(turns)
    os.utime(project.write("a.py", "two\n"), (1, 1))
    turns.end()
    assert (undo().diagnostics, (root / "a.py").read_text()) == ([], "one\n")


def test_no_file_is_read_through_a_folder_that_became_a_link(turns, project, root, undo):
    project.write("old/main.py", "committed\n")
    project.commit()
    project.write("old/draft.txt", "uncommitted\n")
    before = tree_of(project)
    begin(turns)
    (root / "old").symlink_to((root / "old").rename(root / "new"))
    turns.end()
    assert (undo().diagnostics, tree_of(project)) == ([], before)


@pytest.mark.parametrize("target", ["settings.ini", "a.py"])
def test_an_ignored_file_that_was_moved_and_rewritten_stays(turns, project, root, undo, target):
    project.write("b.py", "one two three\n")
    begin(turns)
    turns.edit("reported.py")
    project.write("b.py", "one two four\n")
    project.write("draft", "TOKEN=mine\n").replace(root / target)
    (root / ".env").unlink()
    turns.call("tool_used", name="Bash", summary="sh move.sh")
    project.write("later.py", "two\n")
    turns.call("tool_used", name="Bash", summary="sh make.sh")
    turn = turns.end().data.turn
    response = undo()
    assert named(turns, response) == [".env", target]
    assert turns.names(f.path for f in response.data.files) == ["b.py", "later.py", "reported.py"]
    assert (root / target).read_text() == "TOKEN=mine\n"
    assert undo(turn=turn, paths=[target]).data.applied


@pytest.mark.parametrize("kind", ["large", "large and committed", "large folder"])
def test_what_was_made_from_a_lost_file_stays(turns, project, root, undo, kind):
    if kind == "large folder":
        for number in range(600):
            project.write(f"data/{number}.csv", "1,2\n")
    else:
        project.write("rows.csv", "1,2\n" * 600_000)
    if kind == "large and committed":
        project.commit()
    begin(turns)
    project.write("rows.parquet", "converted\n")
    project.write("a.py", "one\ntwo\n")
    shutil.rmtree(root / "data") if kind == "large folder" else (root / "rows.csv").unlink()
    turns.end()
    assert undo().ok
    assert (root / "a.py").read_text() == "one\n"
    assert (root / "rows.parquet").exists() == (kind != "large and committed")
