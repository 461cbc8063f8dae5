"""The files that projects are found in and that evidence is bound to, by absolute path."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from workbench.core.file_io import read_regular
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.core.untyped_data import Table
from workbench.files import cache
from workbench.files.changes import changed_paths
from workbench.files.manifests import PROJECT_MANIFESTS
from workbench.files.snapshot import TreeSnapshot
from workbench.files.walk import Listing
from workbench.languages.manifests import Manifests
from workbench.proof.inert import PROSE_SUFFIXES, TEST_DATA_FOLDERS

T = TypeVar("T")

MAX_SOURCE_BYTES = 8 * 1024 * 1024
SOURCE_SUFFIXES = tuple(suffix for each in PROJECT_MANIFESTS.values() for suffix in each)

_TOOL_FOLDERS = re.compile(
    r"/(node_modules|__pycache__|\.(tox|nox|hypothesis|pytest_cache|git)|htmlcov|[^/]+\.egg-info)(/|$)"
)
_TOOL_FOLDER_MARKS = ("/pyvenv.cfg", "/CACHEDIR.TAG", "/.rustc_info.json", "/block-navigation.js")
_NOT_PROJECTS = TEST_DATA_FOLDERS | {"vendor", "third_party", "template", "templates"}
_SUFFIXES = "|".join((*PROSE_SUFFIXES, *(suffix[1:] for suffix in SOURCE_SUFFIXES)))
_NAMED_FILE = re.compile(rb"""["'`/]([\w*.-]{1,100}\.(?:%b))["'`?]""" % _SUFFIXES.encode())


class SourceTree(TreeSnapshot):
    def __init__(self, context: Context, root: Path) -> None:
        super().__init__(context, root)
        self._context = context
        self._inside = os.path.join(root, "")
        self.paths = sorted(self._inside + path for path in self.files)
        self.manifests = Manifests(self._own_files_named, self.read)
        self.project_roots: set[Path] = set()
        """Filled in once every runner has looked."""

    def build_folders(self, listing: Listing) -> Iterable[str]:
        marked = (os.path.dirname(p) for p in listing.files if p.endswith(_TOOL_FOLDER_MARKS))
        return {f"{folder}/" for folder in (*marked, *filter(self.is_tools_own, listing.folders))}

    def mentions(self, path: str, content: bytes) -> tuple[str, ...]:
        if not path.endswith(SOURCE_SUFFIXES) or path.endswith(("setup.py", "conf.py")):
            return ()
        return tuple({name.decode() for name in _NAMED_FILE.findall(content)})

    def is_tools_own(self, path: str) -> bool:
        """Whether a path lies among installed packages or a tool's caches."""
        return bool(_TOOL_FOLDERS.search(path.removeprefix(str(self.root))))

    def again(self) -> Self:
        """The tree as it is now."""
        tree = type(self)(self._context, self.root)
        tree.project_roots = self.project_roots
        if "uncommitted" in vars(self) and tree.hashes == self.hashes:
            tree.uncommitted = self.uncommitted
        return tree

    def key(self, path: str) -> str:
        """The name that the methods of a snapshot take."""
        return path.removeprefix(self._inside)

    def digest_at(self, path: str) -> str:
        return self.digest(self.key(path))

    def lists(self, path: str | Path) -> bool:
        return self.key(str(path)) in self.files

    def below(self, folder: str | Path) -> list[str]:
        start = os.path.join(folder, "")
        end = f"{start[:-1]}0"  # "0" follows "/".
        return self.paths[bisect_left(self.paths, start) : bisect_left(self.paths, end)]

    def own_files(self, project: Path) -> list[str]:
        """A project's files, without test data and what vendors wrote."""
        start = len(os.path.join(project, ""))
        files = self.below(project)
        return [path for path in files if _NOT_PROJECTS.isdisjoint(path[start:].split("/")[:-1])]

    def folders_with(self, *names: str) -> list[Path]:
        """The folders that hold a file of one of these names, outermost first."""
        endings = tuple(f"/{name}" for name in names)
        return sorted({Path(p).parent for p in self.own_files(self.root) if p.endswith(endings)})

    def _own_files_named(self, name: str) -> list[str]:
        return [str(folder / name) for folder in self.folders_with(name)]

    def upwards(self, folder: Path) -> Iterator[Path]:
        """A folder and those around it, as far as the top of the repository."""
        for each in (folder, *folder.parents):
            yield each
            if os.path.lexists(each / ".git") or (each == self.root and not self._git):
                return

    def read(self, path: str | Path) -> bytes:
        """A file's bytes. Empty for one that is absent, unreadable or too large."""
        try:
            return read_regular(path, MAX_SOURCE_BYTES)
        except (OSError, ValueError):
            return b""

    def text(self, path: str | Path) -> str:
        return self.read(path).decode("utf-8-sig", errors="replace")

    def toml(self, path: str | Path) -> Table:
        """What a TOML file sets. Nothing if it is broken: its own tool words that fault better."""
        return self.manifests.settings(str(path))

    def facts(
        self,
        project: Path,
        kind: str,
        shape: type[T],
        paths: Iterable[str],
        reader: Callable[[str, bytes], T],
    ) -> dict[str, T]:
        """What `reader` makes of each file, cached by content under the name `kind`."""
        known, kept, found = cache.load(project, kind, shape), {}, {}
        for path in paths:
            key = self.digest_at(path) + os.path.splitext(path)[1]
            if key in known:
                found[path] = kept[key] = known[key]
                continue
            self._context.cancel.check()
            content = self.read(path)
            found[path] = reader(path, content)
            if self.saw(self.key(path), content):
                kept[key] = found[path]
        if kept.keys() != known.keys():
            cache.save(project, kind, kept)
        return found

    @cached_property
    def uncommitted(self) -> set[str]:
        """git's changes. Empty outside a work tree, or before its first commit."""
        if self._git is None or self._git.commit() is None:
            return set()
        paths = map(str, changed_paths(self._git))
        return {path for path in paths if self.lists(path) or not os.path.lexists(path)}

    @cached_property
    def _git(self) -> Git | None:
        return Git.enclosing(self.root, self._context.cancel)
