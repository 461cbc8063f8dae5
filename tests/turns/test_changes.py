"""Which files belong to a turn."""

import os
import shutil
import time

import pytest

from tests.support import Project, codes
from tests.turns.support import FAILS_ON_BAD, use_hooks, use_settings
from workbench.files import inventory, stamps
from workbench.turns.tracking import tree_snapshot as survey


@pytest.fixture(params=["git", "plain"])
def tree(request, project):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    project.write(".gitignore", "build/\n")
    for name in ("a.py", "b.py", "pkg/c.py"):
        project.write(name, "one\n")
    if request.param == "git":
        project.commit()
    return project


def patches(turns):
    return {turns.names([f.path])[0]: (f.change, f.patch) for f in turns.log()[0].files}


def test_unreported_edits_join_and_earlier_ones_do_not(turns, tree):
    tree.write("dirty.py", "BAD\n")
    tree.write("b.py", "two\n")
    turns.begin()
    tree.write("a.py", "two\n")
    tree.write("b.py", "six\n")
    tree.write("new/d.py", "new\n")
    tree.write("build/out.py", "BAD\n")
    (tree.root / "dirty.py").touch()
    assert turns.end().ok
    assert patches(turns) == {
        "a.py": ("modified", "@@ -1,1 +1,1 @@\n-one\n+two"),
        "b.py": ("modified", "@@ -1,1 +1,1 @@\n-two\n+six"),
        "new/d.py": ("added", "@@ -0,0 +1,1 @@\n+new"),
    }


def keep_size_and_time(project):
    before = (project.root / "a.py").stat()
    os.utime(project.write("a.py", "two"), ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("act", "changed"),
    [
        (lambda project: None, []),
        (keep_size_and_time, ["a.py"]),
        (lambda project: (project.root / "a.py").chmod(0o600), ["a.py"]),
        (lambda project: (project.root / "a.py").unlink(), ["a.py"]),
        (lambda project: project.write("data/deep/new.py", "x"), ["data/deep/new.py"]),
    ],
)
def test_a_tree_at_rest_hides_no_change(turns, project, act, changed):
    project.write(".gitignore", "*.csv\n")
    for number in range(inventory.MAX_ENTRIES_OF_IGNORED_FOLDER + 1):
        project.write(f"data/deep/{number}.csv", "")
    project.commit()
    project.write("a.py", "one")
    time.sleep(2 * stamps.FINE_CLOCK_TICK_SECONDS)
    turns.call("turn_begin")
    act(project)
    ended = turns.end().data
    assert [*ended.files, *ended.deleted] == [str(project.root / name) for name in changed]


def test_an_edit_that_keeps_size_and_mtime_is_seen(turns, tree):
    path = tree.write("a.py", "two\n")
    status = path.stat()
    turns.begin()
    path.write_text("BAD\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not turns.end().ok


def test_deleted_files_reach_no_command_and_moved_ones_do(turns, tree):
    turns.begin()
    turns.edit("short.py")
    for name in ("short.py", "a.py"):
        (tree.root / name).unlink()
    assert turns.call("file_edited", path="a.py").ok
    (tree.root / "pkg").rename(tree.root / "lib")
    ended = turns.end().data
    assert turns.names(ended.deleted) == ["a.py", "pkg/c.py", "short.py"]
    assert [turns.names(run.files) for run in ended.runs] == [["lib/c.py"]]


def test_a_formatters_rewrite_starts_no_loop(turns, tree):
    use_hooks(tree, {"onStop": {"*.py": "echo more >> {file}; echo more >> b.py"}})
    turns.begin()
    turns.edit("a.py", "two\n")
    assert turns.ended_files() == ["a.py"]
    assert patches(turns)["a.py"][1].endswith("+two\n+more")
    assert turns.end().data.runs == []


def test_another_sessions_files_stay_theirs_until_they_change_again(turns, tree):
    theirs = turns.other("theirs")
    turns.begin()
    theirs.begin()
    for name in ("a.py", "b.py", "pkg/c.py"):
        theirs.edit(name, "theirs\n")
    turns.edit("b.py", "ours\n")
    assert turns.ended_files() == ["b.py"]
    theirs.edit("a.py", "again\n")
    theirs.edit("pkg/c.py", "again\n")
    theirs.end()
    tree.write("pkg/c.py", "ours\n")
    assert turns.ended_files() == ["pkg/c.py"]


def test_the_switch_limits_a_turn_to_reported_edits(turns, tree):
    use_settings("[hooks]\nreported_edits_only = true")
    turns.begin()
    turns.edit("a.py")
    tree.write("b.py", "BAD\n")
    assert turns.ended_files() == ["a.py"]


def test_without_begin_changes_count_from_the_first_event_or_the_last_stop(turns, tree):
    tree.write("b.py", "earlier\n")
    turns.edit("a.py")
    tree.write("pkg/c.py", "two\n")
    assert turns.ended_files() == ["a.py", "pkg/c.py"]
    tree.write("b.py", "later\n")
    assert turns.ended_files() == ["b.py"]


def test_an_interrupted_turns_edits_are_checked_with_the_next(turns, tree):
    turns.begin()
    turns.edit("a.py", "BAD\n")
    tree.write("b.py", "two\n")
    turns.begin()
    assert turns.ended_files() == ["a.py", "b.py"]
    assert [turn.status for turn in turns.log()] == ["failed", "interrupted"]


def test_odd_files_neither_hang_nor_bloat(turns, tree):
    turns.begin()
    os.mkfifo(tree.root / "pipe.py")
    (tree.root / "loop.py").symlink_to("loop.py")
    with open(tree.root / "huge.bin", "wb") as file:
        file.truncate(100_000_000)
    tree.write("binary.bin", b"\0\1")
    tree.write("min.js", "x;" * 400_000)
    assert turns.ended_files() == ["binary.bin", "huge.bin", "min.js"]
    kept = {name: patch for name, (_, patch) in patches(turns).items()}
    assert kept["huge.bin"] is kept["binary.bin"] is None
    assert len(kept["min.js"]) < 16_100


def test_a_name_that_is_not_utf8_is_checked_and_checked_again(turns, tree):
    turns.begin()
    try:
        path = tree.write(os.fsdecode(b"caf\xe9.py"), "BAD\n")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert [turns.end().data.runs[0].files for _ in range(2)] == [[str(path)]] * 2
    assert turns.log()[0].files[0].path == str(path)


@pytest.mark.parametrize("outer", ["plain", "untracked", "submodule"])
def test_a_repository_inside_the_root_follows_its_own_head(turns, project, outer):
    inner = Project(project.root / "inner")
    inner.write("a.py", "one\n")
    inner.commit()
    if outer == "submodule":
        project.write(".gitmodules", '[submodule "inner"]\npath = inner\nurl = ./inner\n')
        project.commit()
    elif outer == "untracked":
        project.git("init")
    inner.git("switch", "-c", "upstream")
    inner.write("pulled.py", "one\n")
    inner.commit()
    inner.git("switch", "main")
    turns.begin()
    inner.git("pull", ".", "upstream")
    inner.write("committed.py", "one\n")
    inner.commit()
    inner.write("a.py", "two\n")
    assert turns.ended_files() == ["inner/a.py", "inner/committed.py"]


def test_what_git_brings_is_left_out_unless_it_was_reported(turns, project):
    project.write("a.py", "one\n")
    project.commit()
    project.git("switch", "-c", "other")
    project.write("a.py", "two\n")
    project.write("b.py", "two\n")
    project.commit()
    turns.begin()
    project.git("switch", "main")
    turns.edit("c.py")
    project.commit()
    assert turns.ended_files() == ["c.py"]
    turns.begin()
    project.git("reset", "--soft", "HEAD~1")
    assert turns.ended_files() == []


def test_a_repository_that_git_refuses_is_walked(turns, project):
    project.commit()
    shutil.rmtree(project.root / ".git/objects")
    turns.begin()
    project.write("a.py", "")
    assert turns.ended_files() == ["a.py"]


def test_a_tree_too_large_to_list_says_so(turns, tree, monkeypatch):
    monkeypatch.setattr(survey, "MAX_ENTRIES", 1)
    turns.begin()
    turns.edit("a.py")
    tree.write("b.py", "two\n")
    response = turns.end()
    assert (turns.names(response.data.files), codes(response)) == (["a.py"], ["TREE_TOO_LARGE"])


def test_an_ignore_file_that_git_would_wait_on_is_refused(turns, project, monkeypatch):
    monkeypatch.setattr("workbench.core.git.SLOW_SECONDS", 0)
    monkeypatch.setattr("workbench.core.git.TIMEOUT_SECONDS", 3600)
    project.write("pkg/a.py", "one\n")
    project.commit()
    turns.begin()
    project.write("pkg/a.py", "two\n")
    os.mkfifo(rules := project.root / "pkg/.gitignore")
    assert str(rules) in turns.end().summary
    rules.unlink()
    assert turns.ended_files() == ["pkg/a.py"]
