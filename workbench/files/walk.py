"""The one file walk. It follows ignore files as git and ripgrep do, and no symlink."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.roots import git_work_tree
from workbench.core.text import is_utf8
from workbench.core.worktrees import git_folder, shared_git_folder
from workbench.files import ignore_rules
from workbench.files.ignore_rules import IGNORE_FILES
from workbench.files.stamps import Status, kept

VERSION_CONTROL_FOLDERS = (".git", ".hg", ".svn", ".jj")
ENVIRONMENT_MARK = "pyvenv.cfg"


class Listing(msgspec.Struct):
    """Absolute paths. An ignored scope gives an empty listing."""

    files: dict[str, Status] = {}
    folders: dict[str, Status] = {}
    symlinks: list[str] = []
    unreadable: dict[str, str] = {}
    """What could not be listed, and why."""
    ignore_files: list[str] = []
    repositories: list[str] = []
    """The listed folders that hold a `.git`."""
    set_apart: list[str] = []
    """Further checkouts of a walked repository, and the packages in a virtual environment."""


def walk(
    root: Path,
    scope: Path | None = None,
    *,
    cancel: CancelToken | None = None,
    without: Iterable[str] = (),
) -> Listing:
    """The regular files at or below `scope` that are not ignored, hidden ones included.

    Rules from above the root count only inside a git work tree, and not when they would ignore
    the root itself: whoever opens a package inside `.venv` means to see it.
    """
    cancel = cancel or CancelToken()
    ignore_rules.refuse_endless(ignore_rules.rules_above(root))
    top = git_work_tree(root)
    if top and top != root and str(root) not in _Walk(top, root, top, cancel).paths():
        top = None
    walking = _Walk(root, scope or root, top, cancel)
    walking.left_out.update(without)
    for _ in walking.paths():
        cancel.check()
    return walking.listing


def lies_in(scope: str, path: str) -> bool:
    return path.startswith(scope) and (scope == "/" or path[len(scope) : len(scope) + 1] in "/")


def environment_of(path: Path) -> Path | None:
    """The virtual environment that a path is, or among whose libraries it lies."""
    candidates = (path, *(each.parent for each in (path, *path.parents) if each.name == "lib"))
    return next((each for each in candidates if os.path.isfile(each / ENVIRONMENT_MARK)), None)


def reason_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


class _Walk:
    """The library applies the ignore rules. We look into each folder just before it does."""

    def __init__(self, root: Path, scope: Path, top: Path | None, cancel: CancelToken) -> None:
        self.listing = Listing()
        self._root = root
        self._scope = str(scope)
        self._top = top
        self._cancel = cancel
        self.left_out: set[str] = set()
        self._checked_out: set[Path] = set()
        """The git folders of the repositories that the walk is in."""

    def paths(self) -> Iterator[str]:
        """Each path within the scope, as it enters the listing."""
        import rignore

        self._check_rules_in(str(self._root))
        if self._top and self._top != self._root:
            self._enter_repository(self._top)
        walker = rignore.walk(
            self._root,
            ignore_hidden=False,
            read_parents_ignores=self._top is not None,
            require_git=self._top is not None,
            read_global_git_ignore=not (self._top and ignore_rules.has_own_excludes(self._top)),
            should_exclude_entry=self._is_left_out,
        )
        while True:
            try:
                path = str(next(walker))
            except StopIteration:
                return
            except (OSError, ValueError):
                continue  # its errors name no path, so `_look_into` finds the causes
            if lies_in(self._scope, path):
                self._add(path)
                yield path
            else:
                self._look_into(path, Listing())

    def _is_left_out(self, entry: Path) -> bool:
        path = str(entry)
        is_beside_scope = not (lies_in(self._scope, path) or lies_in(path, self._scope))
        return is_beside_scope or path in self.left_out

    def _add(self, path: str) -> None:
        listing = self.listing
        try:
            status = kept(os.lstat(path))
        except FileNotFoundError:
            return
        except OSError as error:
            listing.unreadable[path] = reason_of(error)
            return
        if stat.S_ISREG(status.st_mode):
            listing.files[path] = status
        elif stat.S_ISLNK(status.st_mode):
            listing.symlinks.append(path)
        elif stat.S_ISDIR(status.st_mode):
            listing.folders[path] = status
            self._look_into(path, listing)

    def _look_into(self, folder: str, listing: Listing) -> None:
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            listing.unreadable[folder] = reason_of(error)
            return
        if ".git" in entries:
            listing.repositories.append(folder)
            self._enter_repository(Path(folder))
        for name, entry in entries.items():
            if name in VERSION_CONTROL_FOLDERS:
                self.left_out.add(entry.path)
            elif name in IGNORE_FILES:
                listing.ignore_files.append(entry.path)
            elif not (name.isascii() or is_utf8(name)):
                listing.unreadable[entry.path] = "name is not UTF-8"
            if entry.is_dir(follow_symlinks=False) and self._stands_apart(entry.path):
                self.left_out.add(entry.path)
                if lies_in(self._scope, entry.path):
                    self.listing.set_apart.append(entry.path)

    def _stands_apart(self, folder: str) -> bool:
        if self._check_rules_in(folder):
            return shared_git_folder(Path(folder)) in self._checked_out
        # Before Python 3.13, `venv` wrote no ignore file into what it made.
        environment = environment_of(Path(folder)) if folder.endswith("/site-packages") else None
        return environment is not None and self._root in environment.parents

    def _check_rules_in(self, folder: str) -> bool:
        """The library reads these even in a folder that it skips. True if there is a `.git`."""
        for name in IGNORE_FILES:
            if os.access(path := f"{folder}/{name}", os.F_OK):
                ignore_rules.refuse_endless([path])
        if has_git := os.access(f"{folder}/.git", os.F_OK):
            ignore_rules.refuse_endless(ignore_rules.rules_of_repository(Path(folder)))
        return has_git

    def _enter_repository(self, top: Path) -> None:
        # A bare repository has no index, and its worktrees are all that there is to see.
        if (git_folder(top) / "index").exists():
            self._checked_out.add(shared_git_folder(top))
        # The library knows only the user's own `core.excludesFile`.
        if ignore_rules.has_own_excludes(top):
            self.left_out.update(ignore_rules.ignored_by_git(top, self._cancel))
