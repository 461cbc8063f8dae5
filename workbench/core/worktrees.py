"""Linked git worktrees, read from git's own files.

A `.git` file can name any repository. So a folder counts as a worktree only when the repository
lists that folder too.
"""

import os
from pathlib import Path

from workbench.core.file_io import read_regular
from workbench.core.roots import git_work_tree

MAX_POINTER_BYTES = 8192


def git_folder(top: Path) -> Path:
    """Where a work tree says that git keeps its state."""
    return _pointer(top / ".git", "gitdir:") or top / ".git"


def shared_git_folder(top: Path) -> Path:
    """What it shares with the other worktrees of its repository, by its own word."""
    own = git_folder(top)
    return own.parent.parent if own.parent.name == "worktrees" else own


def repository_of(top: Path) -> Path | None:
    """The git folder that lists `top` as a linked worktree. None for any other folder."""
    own = _pointer(top / ".git", "gitdir:")
    if own is None or own.parent.name != "worktrees":
        return None
    return own.parent.parent if _pointer(own / "gitdir") == top / ".git" else None


def main_checkout(folder: Path) -> Path | None:
    """Where a folder of a linked worktree lies in the main checkout. None outside such a one."""
    top = git_work_tree(folder)
    if top is None or (repository := repository_of(top)) is None:
        return None
    # A bare repository has no main checkout, and stands for it.
    main = repository.parent if repository.name == ".git" else repository
    return main / folder.relative_to(top)


def sibling_work_trees(folder: Path) -> list[Path]:
    """The other work trees of the repository that holds a folder, the main checkout first."""
    top = git_work_tree(folder)
    if top is None:
        return []
    repository = repository_of(top) or Path(os.path.realpath(top / ".git"))
    try:
        names = sorted(os.listdir(repository / "worktrees"))
    except OSError:
        return []
    listed = filter(None, (_pointer(repository / "worktrees" / name / "gitdir") for name in names))
    trees = [each.parent for each in listed if repository_of(each.parent) == repository]
    if repository.name == ".git":
        trees.insert(0, repository.parent)
    return [tree for tree in trees if tree != top]


def sibling_holding(folder: Path, path: Path) -> Path | None:
    """The other work tree of `folder`'s repository that a canonical path lies in."""
    own = git_work_tree(folder)
    if own is None or git_work_tree(path) == own:
        return None
    holders = [tree for tree in (own, *sibling_work_trees(own)) if path.is_relative_to(tree)]
    innermost = max(holders, default=own, key=lambda tree: len(tree.parts))
    return None if innermost == own else innermost


def is_locked(tree: Path) -> bool:
    """Whether `git worktree lock` holds a linked worktree."""
    return os.path.exists(git_folder(tree) / "locked")


def _pointer(file: Path, label: str = "") -> Path | None:
    """The path that one of git's one-line files holds, which may be relative to it."""
    try:
        text = os.fsdecode(read_regular(file, MAX_POINTER_BYTES))
        return Path(os.path.realpath(file.parent / text.removeprefix(label).strip()))
    except (OSError, ValueError):
        return None
