"""Which files and which toolchain a project's evidence is bound to."""

import os
from collections.abc import Iterable, Set
from fnmatch import fnmatchcase
from functools import cached_property

from workbench.files.digests import combined
from workbench.proof.harness import Harness
from workbench.proof.inert import TEST_DATA_FOLDERS, is_inert
from workbench.proof.source_tree import SOURCE_SUFFIXES, SourceTree

_DATA_FOLDERS = TEST_DATA_FOLDERS | {"data"}


class EvidenceBinding:
    """Every file of the project counts, and whatever a run read outside it.

    Prose, another language's sources and nested projects count only where a run may read them.
    """

    def __init__(
        self, harness: Harness, tree: SourceTree, inputs: Set[str], reads_unseen: bool
    ) -> None:
        self._harness, self._tree, self._reads_unseen = harness, tree, reads_unseen
        root = harness.root
        self.key, self.units = (reads_unseen, frozenset(inputs)), {root.name}
        self._inside = os.path.join(root, "")
        shared = (folder / name for folder in tree.upwards(root) for name in harness.shared_files)
        self._inputs = {*inputs, *map(str, shared)}
        folders = {path for path in inputs if tree.below(path)}
        listed = (f"{path}/*" for path in folders if not root.is_relative_to(path))
        patterns = {path for path in inputs if "/*" in path}
        self._patterns = [tuple(each.rsplit("*", 1)) for each in (*listed, *patterns)]
        """How the paths start and end."""
        self._input_folders = {os.path.dirname(path) for path in inputs - folders - patterns}

    def matters(self, path: str) -> bool:
        is_own_language = path.endswith(self._harness.suffixes)
        is_beside_input = is_own_language and os.path.dirname(path) in self._input_folders
        if path in self._inputs or is_beside_input:
            return True
        if any(path.startswith(start) and path.endswith(end) for start, end in self._patterns):
            return True
        if not path.startswith(self._inside):
            return False
        relative = path[len(self._inside) :]
        if is_inert(relative):
            return self._is_named(path)
        if self._reads_unseen:
            return True
        if path.startswith(self._harness.inner):
            return False
        if is_own_language or not path.endswith(SOURCE_SUFFIXES):
            return True
        return self._is_named(path) or not _DATA_FOLDERS.isdisjoint(relative.split("/"))

    def files(self) -> list[str]:
        outside = (each for each in self._input_folders if not f"{each}/".startswith(self._inside))
        folders = (self._inside, *outside, *(start for start, _ in self._patterns))
        candidates = self._inputs.union(*map(self._tree.below, folders))
        return sorted(p for p in candidates if self.matters(p) and self._tree.digest_at(p))

    def affected(self, paths: Iterable[str]) -> Set[str]:
        return self.units if any(paths) else set()

    def _is_named(self, path: str) -> bool:
        name = os.path.basename(path)
        return name in self._named or any(fnmatchcase(name, each) for each in self._globs)

    @cached_property
    def _named(self) -> set[str]:
        tree, harness = self._tree, self._harness
        sources = (path for path in tree.below(harness.root) if path.endswith(harness.suffixes))
        return {name for path in sources for name in tree.files[tree.key(path)].mentions}

    @cached_property
    def _globs(self) -> list[str]:
        return [name for name in self._named if "*" in name]


def signatures(paths: Iterable[str]) -> dict[str, str]:
    """What tells that a program was replaced, or a package installed in a folder."""
    return {path: _signature(path) for path in paths}


def _signature(path: str) -> str:
    try:
        if os.path.isdir(path):
            names = (name for name in os.listdir(path) if not name.startswith((".", "__pycache")))
            return combined(sorted(names))
        status = os.stat(path)
        return f"{os.path.realpath(path)} {status.st_size} {int(status.st_mtime)}"
    except OSError:
        return ""
