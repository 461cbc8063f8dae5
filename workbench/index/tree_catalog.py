"""A tree as the resolver sees it, with the caches that make warm queries quick."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.file_io import MAX_CONFIG_BYTES, read_regular
from workbench.files.stamps import ABSENT, current_signature, lasting_signature
from workbench.index.indexing.indexer import Indexer, perform_in_place
from workbench.index.indexing.reading import read_source
from workbench.index.storage.store import Store
from workbench.index.tree import Tree
from workbench.languages.catalog import MAX_CACHED_MODULES
from workbench.languages.facts import Module

if TYPE_CHECKING:
    from workbench.index.resolution.resolver import Resolver


class TreeCatalog:
    """Call it with the tree's lock held."""

    def __init__(self, tree: Tree, store: Store, indexer: Indexer) -> None:
        self.root = tree.root
        self._tree = tree
        self._indexer = indexer
        self._stored_module = lru_cache(MAX_CACHED_MODULES)(lambda epoch, id_: store.module(id_))
        self._groups: dict[str, dict[str, list[str]]] = {}
        self._groups_version = -1
        self._resolver: Resolver | None = None
        self._resolver_version = -1
        self._manifests_read: dict[str, int] = {}

    def check_manifests(self) -> None:
        if any(current_signature(path) != s for path, s in self._manifests_read.items()):
            self._resolver = None
            self._manifests_read = {}

    def resolver(self) -> "Resolver":
        if self._resolver is None or self._resolver_version != self._tree.version:
            from workbench.index.resolution.resolver import Resolver

            self._resolver = Resolver(self)
            self._resolver_version = self._tree.version
            self._manifests_read = {}
        return self._resolver

    def has_source(self, path: str) -> bool:
        return path in self._tree.files

    def sources_in(self, folder: str) -> Sequence[str]:
        return self._grouped("sources", 0, self._tree.files).get(folder, ())

    def folders_named(self, name: str) -> Sequence[str]:
        return self._grouped("folders", 2, self._tree.layout.folders).get(name, ())

    def files_named(self, name: str) -> Sequence[str]:
        manifests = self._grouped("manifests", 2, self._tree.layout.manifests).get(name)
        return manifests or self._grouped("files", 2, self._tree.files).get(name, ())

    def module(self, path: str) -> Module | None:
        if path in self._tree.pending:
            self._indexer.adopt([read_source(path)], perform_in_place)
        entry = self._tree.files.get(path)
        return (
            self._stored_module(self._tree.epoch, entry.content)
            if entry and entry.content
            else None
        )

    def read_manifest(self, path: str) -> bytes | None:
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            return None
        self._manifests_read[path] = ABSENT
        try:
            self._manifests_read[path] = lasting_signature(os.stat(path), time.time_ns())
            return read_regular(path, MAX_CONFIG_BYTES)
        except OSError:
            return None

    def _grouped(self, label: str, part: int, paths: Iterable[str]) -> dict[str, list[str]]:
        """Paths by their folder (part 0) or by their base name (part 2)."""
        if self._groups_version != self._tree.layout_version:
            self._groups, self._groups_version = {}, self._tree.layout_version
        if label not in self._groups:
            groups = self._groups[label] = defaultdict(list)
            for path in sorted(paths):
                groups[path.rpartition("/")[part]].append(path)
        return self._groups[label]
