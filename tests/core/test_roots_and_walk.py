import os

import pytest

from tests.support import Project
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.git import Git
from workbench.core.roots import Roots
from workbench.files.changes import changed_paths
from workbench.files.walk import walk


def refusal(roots, path):
    with pytest.raises(ToolError) as raised:
        roots.resolve(path)
    return raised.value.diagnostic.code


def listed(root, scope=None):
    return sorted(os.path.relpath(path, root) for path in walk(root, scope).files)


def test_the_default_root_is_the_work_tree_and_the_scope_the_current_folder(project):
    folder = project.write("a/b/c.py", "").parent
    assert Roots.choose([], folder).own == (folder,)
    (project.root / ".git").mkdir()
    scope = Roots.choose([], folder).resolve(None)
    assert (scope.root, scope.path) == (project.root, folder)


def test_paths_are_confined_after_symlinks_are_resolved(project):
    sibling = Project(f"{project.root}-sibling")
    sibling.write("secret.py", "")
    (project.root / "link").symlink_to(sibling.root)
    roots = Roots.choose([], project.root)
    for path in ("link/secret.py", "link/missing", "..", str(sibling.root)):
        assert refusal(roots, path) == "PATH_OUTSIDE_ROOTS"


def test_odd_paths_get_their_codes(project):
    os.mkfifo(project.root / "fifo")
    (project.root / "loop").symlink_to("loop")
    roots = Roots.choose([], project.root)
    assert refusal(roots, "missing") == refusal(roots, "loop") == "PATH_NOT_FOUND"
    assert refusal(roots, "x" * 5000) == "PATH_NOT_FOUND"
    assert refusal(roots, "fifo") == refusal(roots, "a\0b") == "INVALID_ARGUMENT"


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_nested_ignore_files_hold_as_people_save_them(project, start, newline):
    project.write(".gitignore", f"{start}*.log{newline}é b/{newline}")
    project.write("sub/.gitignore", f"{start}!keep.log{newline}")
    for name in ("a.log", "é b/x.py", "sub/keep.log", "sub/drop.log", ".hidden/y.py"):
        project.write(name, "")
    assert listed(project.root) == [".gitignore", ".hidden/y.py", "sub/.gitignore", "sub/keep.log"]


def test_a_root_inside_an_ignored_folder_is_seen(project):
    (project.root / ".git").mkdir()
    project.write(".gitignore", ".venv/\n")
    project.write(".venv/.gitignore", "*\n")
    package = project.write(".venv/lib/package/a.py", "").parent
    assert listed(project.root, package) == []
    assert listed(package) == ["a.py"]


def test_the_walk_follows_no_symlink_and_lists_no_fifo(project):
    project.write("a.py", "")
    (project.root / "loop").symlink_to(".")
    (project.root / "b.py").symlink_to("a.py")
    os.mkfifo(project.root / "fifo.py")
    assert listed(project.root) == ["a.py"]


@pytest.mark.needs("git")
def test_a_repositorys_own_config_starts_no_program(project):
    path = project.write("a.py", "one\n")
    project.write(".gitattributes", "*.py filter=planted\n")
    project.commit()
    marker = project.root.parent / "ran"
    project.git("config", "core.fsmonitor", f"touch {marker}; false")
    project.git("config", "filter.planted.clean", f"touch {marker}; cat")
    path.write_text("two\n")
    assert changed_paths(Git(project.root, CancelToken())) == [path]
    assert not marker.exists()
    project.git("status")
    assert marker.exists()


def test_an_added_root_is_open_to_reading_tools_alone(project):
    added = Project(f"{project.root}-added")
    path = added.write("a.py", "")
    roots = Roots((project.root,), project.root, (added.root,))
    assert roots.resolve(path).root == added.root
    with pytest.raises(ToolError, match="outside the roots"):
        roots.resolve(path, own_only=True)
