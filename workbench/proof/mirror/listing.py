"""What a mirror holds: the sources, the ignored single files, older builds, and the packages."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.core.cancel import CancelToken
from workbench.core.folders import state_prefixes
from workbench.files.birth_time import birth_time
from workbench.files.walk import VERSION_CONTROL_FOLDERS
from workbench.proof.source_tree import SourceTree

MAX_FILES = 400_000
MAX_BYTES = 4 * 1024**3
MAX_IGNORED_BYTES = 64 * 1024**2
MAX_BUILD_FILES = 5000
SAME_MOMENT_SECONDS = 0.05

_PACKAGE_FOLDERS = re.compile(r"node_modules|vendor|\.yarn|.*\.egg-info")
_BUILDS = re.compile(
    r"(?!target$|__pycache__|htmlcov|coverage)[^.].*|\.(generated|nuxt|svelte-kit)"
)
"""Generated code may have any name, but a hidden folder is mostly a tool's cache."""
_CACHES = frozenset({"__pycache__", ".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})
_INTERPRETER = re.compile(r"(?:^|/)bin/(?:python|pypy|𝜋thon)[\d.t]*$")

Kind = Literal["source", "ignored", "build", "package"]
Environments = Iterable[tuple[Path, str]]
"""They lie outside the project, and each gets a place inside the mirror."""


class CannotTell(Exception):
    """The mirror cannot answer. Its text says why."""


class Entry(NamedTuple):
    kind: Kind
    path: str
    """The user's file."""
    version: str
    """It changes with the content."""
    link: str | None = None
    """For a link that is kept: where it leads, which is never to a file of the user's."""


class MirrorListing:
    """Everything is named by its path from the top of the mirror."""

    def __init__(
        self, tree: SourceTree, since: float, environments: Environments, cancel: CancelToken
    ) -> None:
        self._tree, self._top, self._since = tree, f"{tree.root}/", since
        self.root, self.cancel = tree.root, cancel
        self.entries: dict[str, Entry] = {}
        self.folders: set[str] = set()
        self.package_folders: set[str] = set()
        self.moved: dict[str, str] = {}
        """The place of each folder that is copied from outside the project."""
        self.package_times: set[float] = set()
        """When packages were installed, removed or edited."""
        self._bytes = 0
        self._listed = {str(folder) for name in tree.files for folder in Path(name).parents}
        self._state = tuple(p for p in state_prefixes() if not self._top.startswith(p))
        self._add_folder(str(tree.root), "", "source", ())
        for environment, name in environments:
            if name not in self.folders:
                self._add_outside(str(environment), name, "package", ())

    def _add_folder(self, folder: str, name: str, kind: Kind, around: tuple[str, ...]) -> None:
        """`around` are the folders outside that are being copied, which a link may lead back to."""
        self.cancel.check()
        self.folders.add(name)
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return
        if kind == "package":
            self._note_change_of(folder, entries)
        for entry in entries:
            inner = f"{name}/{entry.name}" if name else entry.name
            if entry.name in VERSION_CONTROL_FOLDERS or f"{entry.path}/".startswith(self._state):
                continue
            if kind != "source" and entry.name in _CACHES:
                continue
            own_kind = kind if kind == "package" or not _holds_packages(entry) else "package"
            if own_kind != kind:
                self.package_folders.add(inner)
            if entry.is_symlink():
                self._add_link(entry.path, inner, own_kind, around)
            elif not entry.is_dir():
                self._add_file(entry.path, inner, kind)
            elif own_kind != "source" or around or inner in self._listed:
                self._add_folder(entry.path, inner, own_kind, around)
            elif _BUILDS.fullmatch(entry.name) and _is_small_and_older(Path(entry), self._since):
                self._add_folder(entry.path, inner, "build", around)

    def _add_link(self, path: str, name: str, kind: Kind, around: tuple[str, ...]) -> None:
        target, real = os.readlink(path), os.path.realpath(path)
        stays_inside = not os.path.normpath(os.path.join(os.path.dirname(name), target)).startswith(
            ("..", "/")
        )
        if real.startswith(self._top) and not stays_inside:
            target = os.path.relpath(real.removeprefix(self._top), os.path.dirname(name) or ".")
        elif not (stays_inside or _INTERPRETER.search(name)):
            self._add_outside(real, name, kind, around)
            return
        elif not stays_inside:
            target = real
        self.entries[name] = Entry(kind, path, target, link=target)

    def _add_outside(self, real: str, name: str, kind: Kind, around: tuple[str, ...]) -> None:
        """What a link leads to is copied, so that nothing is written through it."""
        if not os.path.isdir(real):
            self._add_file(real, name, kind)
        elif real not in around and not self._top.startswith(os.path.join(real, "")):
            if kind == "package" and not around:
                self.moved[real] = name
                self.package_folders.add(name)
            self._add_folder(real, name, kind, (*around, real))

    def _add_file(self, path: str, name: str, kind: Kind) -> None:
        try:
            status = os.stat(path)
        except OSError:
            return
        if name in self._tree.files:
            kind = "source"  # A folder named vendor may be the project's own code.
        elif kind == "package":
            self.package_times.add(status.st_mtime)
        elif kind == "source":
            kind = "ignored"
        is_too_large = kind == "ignored" and status.st_size > MAX_IGNORED_BYTES
        if is_too_large or not stat.S_ISREG(status.st_mode):
            return
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"
        version = self._tree.digest(name) if kind == "source" else stamp
        self.entries[name] = Entry(kind, path, f"{version} {status.st_mode:o}")
        self._bytes += status.st_size
        if len(self.entries) > MAX_FILES or self._bytes > MAX_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES // 1024**3} GiB"
            raise CannotTell(f"the project and its packages are over {limit}, too much to copy")

    def _note_change_of(self, folder: str, entries: list[os.DirEntry[str]]) -> None:
        """A folder's time also moves when a run makes a cache in it, which is no change."""
        modified = os.stat(folder).st_mtime
        births = (birth_time(each.path) for each in entries if each.name in _CACHES)
        if not any(born is None or abs(born - modified) < SAME_MOMENT_SECONDS for born in births):
            self.package_times.add(modified)

    def ignored_files(self) -> Iterator[tuple[str, str]]:
        entries = self.entries.items()
        return ((name, each.path) for name, each in entries if each.kind in ("ignored", "build"))


def _is_small_and_older(folder: Path, since: float) -> bool:
    """A build that was touched after the change began may hold the change."""
    try:
        paths = [folder, *islice(folder.rglob("*"), MAX_BUILD_FILES)]
        touched = {p.parent for p in paths if p.name == "__pycache__"}  # An import is no change.
        found = [p.lstat() for p in paths if p not in touched and "__pycache__" not in p.parts]
    except OSError:
        return False  # It is being built.
    is_small = len(paths) <= MAX_BUILD_FILES and sum(e.st_size for e in found) < MAX_IGNORED_BYTES
    return is_small and all(each.st_ctime < since for each in found)


def _holds_packages(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir():
        return False
    return bool(_PACKAGE_FOLDERS.fullmatch(entry.name)) or os.path.exists(
        f"{entry.path}/pyvenv.cfg"
    )
