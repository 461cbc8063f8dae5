"""The one file walk. It follows ignore files as git and ripgrep do, and no symlink."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.roots import git_work_tree
from workbench.core.text import is_utf8

IGNORE_FILES = (".gitignore", ".ignore")
VERSION_CONTROL_FOLDERS = (".git", ".hg", ".svn", ".jj")


class Listing(msgspec.Struct):
    """Absolute paths. An ignored scope gives an empty listing."""

    files: dict[str, os.stat_result] = {}
    folders: dict[str, os.stat_result] = {}
    unreadable: dict[str, str] = {}
    """What could not be listed, and why."""


def walk(root: Path, scope: Path | None = None, *, cancel: CancelToken | None = None) -> Listing:
    """The regular files at or below `scope` that are not ignored, hidden ones included.

    Rules from above the root count only inside a git work tree, and not when they would ignore
    the root itself: whoever opens a package inside `.venv` means to see it.
    """
    top = git_work_tree(root)
    inherits = top is not None and (top == root or _is_listed(top, root))
    scope = scope or root
    listing = Listing()
    met_failure = False
    for path in _entries(root, scope, inherits):
        if cancel:
            cancel.check()
        try:
            if path is None:
                met_failure = True
            elif stat.S_ISREG((status := os.lstat(path)).st_mode):
                listing.files[path] = status
            elif stat.S_ISDIR(status.st_mode):
                listing.folders[path] = status
        except FileNotFoundError:
            continue
        except OSError as error:
            listing.unreadable[error.filename] = reason_of(error)
    if met_failure:
        _explain_failures(listing)
    return listing


def reason_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _is_listed(top: Path, folder: Path) -> bool:
    return str(folder) in _entries(top, folder, inherits=True)


def _entries(root: Path, scope: Path, inherits: bool) -> Iterator[str | None]:
    """Paths within the scope, and None for each entry that the walker could not give."""
    import rignore

    excluded = [*VERSION_CONTROL_FOLDERS, *_siblings(root, scope.relative_to(root).parts)]
    walker = rignore.walk(
        root,
        ignore_hidden=False,
        read_parents_ignores=inherits,
        require_git=inherits,
        overrides=[f"!{pattern}" for pattern in excluded],
    )
    within = os.path.join(scope, "")
    while True:
        try:
            path = str(next(walker))
        except StopIteration:
            return
        except (OSError, ValueError):
            yield None
        else:
            if path.startswith(within) or path == str(scope):
                yield path


def _siblings(root: Path, steps: Sequence[str]) -> Iterator[str]:
    """Globs for the folders beside the way down, so that a narrow scope costs little."""
    for depth, step in enumerate(steps):
        try:
            with os.scandir(root.joinpath(*steps[:depth])) as entries:
                names = [e.name for e in entries if e.is_dir(follow_symlinks=False)]
        except OSError:
            return
        for name in names:
            pattern = "/".join(("", *steps[:depth], name))
            if name != step and re.fullmatch(r"[\w./@+-]+", pattern):
                yield pattern


def _explain_failures(listing: Listing) -> None:
    """The walker's errors carry no path, so look for the causes."""
    for folder in listing.folders:
        try:
            names = os.listdir(folder)
        except FileNotFoundError:
            continue
        except OSError as error:
            listing.unreadable[folder] = reason_of(error)
            continue
        for name in names:
            if not is_utf8(name):
                listing.unreadable[os.path.join(folder, name)] = "name is not UTF-8"
