"""A tree as the resolver sees it, with the caches that make warm queries quick."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.file_io import MAX_CONFIG_BYTES, read_regular
from workbench.files.manifests import is_manifest
from workbench.files.stamps import ABSENT, current_signature, lasting_signature
from workbench.files.walk import lies_in
from workbench.index.indexing.indexer import Indexer, perform_in_place
from workbench.index.indexing.reading import read_source
from workbench.index.path_groups import name_of
from workbench.index.selections import FileSelection, mentioning
from workbench.index.storage.store import Store
from workbench.index.tree import Tree
from workbench.languages.catalog import MAX_CACHED_MODULES
from workbench.languages.facts import Module, Topic

if TYPE_CHECKING:
    from workbench.index.resolution.resolver import Resolver


class TreeCatalog:
    """Call it with the tree's lock held."""

    def __init__(self, tree: Tree, store: Store, indexer: Indexer) -> None:
        self.root = tree.root
        self._tree = tree
        self._indexer = indexer
        self._store = store
        self.require: Callable[[FileSelection | None], None] = lambda selection: None
        """The `require` of the question in hand, for lookups that must see every file."""
        self._stored_module = lru_cache(MAX_CACHED_MODULES)(lambda epoch, id_: store.module(id_))
        self._resolver: Resolver | None = None
        self._resolver_version = -1
        self._manifests_read: dict[str, int] = {}
        self._ignored_manifests: set[str] = set()
        """Those that git tracks although an ignore rule matches them."""

    def check_manifests(self) -> None:
        ignored = set(filter(is_manifest, self._tree.tracked_ignored.files))
        if ignored != self._ignored_manifests:
            self._resolver, self._ignored_manifests = None, ignored
        if any(current_signature(path) != s for path, s in self._manifests_read.items()):
            self._resolver = None
            self._manifests_read = {}

    @property
    def has_resolver(self) -> bool:
        return self._resolver is not None and self._resolver_version == self._tree.version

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
        return self._tree.files_by_folder.get(folder)

    def folders_named(self, name: str) -> Sequence[str]:
        return self._tree.folders_by_name.get(name)

    def files_named(self, name: str) -> Sequence[str]:
        if is_manifest(name):
            manifests = self._tree.layout.manifests | self._ignored_manifests
            return sorted(path for path in manifests if name_of(path) == name)
        return self._tree.files_by_name.get(name)

    def files_mentioning(self, name: str) -> list[str]:
        """The indexed files that may hold a name, be it in a comment or in another case."""
        contents = self._store.mentioning(name)
        return self._holding(self._tree.holders if contents is None else contents)

    def files_with(self, topic: Topic, name: str) -> Sequence[str]:
        self.require(mentioning(name))
        return self._holding(self._store.on_topic(topic, name))

    def _holding(self, contents: Iterable[int]) -> list[str]:
        return sorted(path for content in contents for path in self._tree.holders.get(content, ()))

    def aliases_of(self, name: str) -> Sequence[str]:
        self.require(mentioning(name))
        found = self._store.facts("aliases", name, self._tree.holders).values()
        return sorted({alias for data in found for alias in self._store.decoded("aliases", data)})

    def sources(self) -> Iterable[str]:
        self.require(None)
        return self._tree.files

    def real_path(self, path: str) -> str:
        link = next((each for each in self._tree.layout.symlinks if lies_in(each, path)), None)
        return self._tree.layout.symlinks[link] + path[len(link) :] if link else path

    def module(self, path: str) -> Module | None:
        if path in self._tree.pending:
            self._indexer.adopt([read_source(path)], perform_in_place)
        if (entry := self._tree.files.get(path)) and entry.content:
            return self._stored_module(self._tree.epoch, entry.content)
        return None

    def read_manifest(self, path: str) -> bytes | None:
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            return None
        self._manifests_read[path] = ABSENT
        try:
            self._manifests_read[path] = lasting_signature(os.stat(path), time.time_ns())
            return read_regular(path, MAX_CONFIG_BYTES)
        except OSError:
            return None
