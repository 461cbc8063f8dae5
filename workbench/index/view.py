"""What a query sees of the index: one scope, reconciled, and indexed as far as it needs."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeVar

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.files.stamps import NEVER_EQUAL
from workbench.index.freshness.reconciler import Reconciler
from workbench.index.freshness.snapshot import Entry
from workbench.index.indexing.indexer import Indexer, perform_in_place
from workbench.index.indexing.reading import GONE, Source, read_source
from workbench.index.storage.database import StartOver
from workbench.index.storage.rows import FactKind
from workbench.index.storage.store import Store
from workbench.index.tree import Tree
from workbench.index.tree_catalog import TreeCatalog
from workbench.languages.facts import Definition
from workbench.languages.table import LANGUAGES, language_of

T = TypeVar("T")
Wanted = Callable[[Source], bool]


class RootIndex:
    """Everything that is kept for one root."""

    def __init__(self, tree: Tree, store: Store, indexer: Indexer, *, watch: bool) -> None:
        self.tree = tree
        self.store = store
        self.indexer = indexer
        self.reconciler = Reconciler(tree, watch=watch)
        self.catalog = TreeCatalog(tree, store, indexer)


def mentions(word: str) -> Wanted:
    needle = word.encode()
    # The boundary before the word is left out: starting with a literal keeps the search fast.
    whole = re.compile(re.escape(needle) + (rb"(?!\w)" if word[-1:].isalnum() else b""))
    return lambda source: bool(whole.search(source.text))


class View:
    """Used with the tree's lock held. A query that meets StartOver is simply asked again."""

    def __init__(self, index: RootIndex, scope: str, context: Context) -> None:
        self.index = index
        self.tree = index.tree
        self.catalog = index.catalog
        self.context = context
        self.scope = scope
        self._prefix = os.path.join(scope, "")
        self._held: dict[str, Source] = {}

    def widened(self) -> "View":
        """The same moment, with the whole root as its scope."""
        view = View(self.index, self.tree.root, self.context)
        view._held = self._held
        return view

    def holds(self, path: str) -> bool:
        return path.startswith(self._prefix) or path == self.scope

    def paths(self) -> list[str]:
        return sorted(filter(self.holds, self.tree.files))

    def check_scope(self) -> None:
        if self.scope in self.tree.files:
            self.catalog.module(self.scope)
        reason = self.tree.skipped.get(self.scope) or self.tree.layout.unreadable.get(self.scope)
        if reason:
            problem = f"was skipped ({reason}). Use ripgrep for it."
        elif self.scope in self.tree.files or self.scope in self.tree.layout.folders:
            return
        elif os.path.isdir(self.scope) or language_of(self.scope):
            problem = "is ignored. Change the ignore rule, or make its folder the root."
        else:
            known = ", ".join(sorted(language.name for language in LANGUAGES))
            problem = f"is not in a supported language ({known}). Use ripgrep or ast_grep for it."
        raise ToolError(Fault.NOT_INDEXED, f"{self.scope} {problem}", path=self.scope)

    def require(self, wanted: Wanted | None = None, *, everywhere: bool = False) -> None:
        """Index the scope's pending files; if they are many, only the wanted ones."""
        tree, indexer = self.tree, self.index.indexer
        passed_over: dict[str, object] = {}
        while paths := [
            path
            for path in tree.pending
            if (everywhere or self.holds(path)) and passed_over.get(path) is not tree.files[path]
        ]:
            self.context.cancel.check()
            if wanted and not indexer.is_small(paths):
                passed_over |= {path: tree.files[path] for path in paths}
                paths = indexer.screen(paths, wanted)
                for path in paths:
                    del passed_over[path]
            indexer.index(paths, self.context)

    def definitions(self, name: str, *, everywhere: bool = False) -> list[tuple[str, Definition]]:
        self.require(mentions(name), everywhere=everywhere)
        return list(self.stored("definitions", name, everywhere=everywhere))

    def stored(
        self, kind: FactKind, name: str, *, everywhere: bool = False
    ) -> Iterator[tuple[str, Any]]:
        """Facts of the files that are indexed already, by path and then in source order."""
        store, holders = self.index.store, self.tree.holders
        found = store.facts(kind, name, holders)
        self.check_epoch()
        files = sorted((path, content) for content in found for path in holders[content])
        return (
            (path, fact)
            for path, content in files
            if everywhere or self.holds(path)
            for fact in store.decoded(kind, found[content])
        )

    def contents(self, paths: Iterable[str]) -> set[int]:
        return {self.tree.files[path].content for path in paths} - {0}

    def text(self, path: str) -> bytes:
        """The very bytes that the file's facts came from."""
        entry = self.tree.files.get(path)
        if entry is None:
            raise StartOver
        source = self.read(path)
        if entry.content and NEVER_EQUAL != entry.signature == source.entry.signature:
            return source.text
        self.index.indexer.adopt([source], perform_in_place)
        if self.tree.files[path].content != entry.content:
            self.tree.put(path, self.tree.files[path])
            self.hold(source)
            raise StartOver
        return source.text

    def with_texts(
        self, items: Iterable[T], path_of: Callable[[T], str]
    ) -> Iterator[tuple[T, bytes]]:
        """Each item with its file's `text`. However many files changed, it starts over once."""
        changed = False
        for path, group in groupby(items, path_of):
            try:
                text = self.text(path)
            except StartOver:
                changed = True
            else:
                yield from ((item, text) for item in group)
        if changed:
            raise StartOver

    def read(self, path: str) -> Source:
        return self._held.get(path) or read_source(path)

    def hold(self, source: Source) -> None:
        """A file changed under the query. Holding on to its bytes keeps it from doing so again."""
        self._held[source.path] = source

    def release(self) -> None:
        """Held bytes may be older than an event that another query has used up."""
        for path, source in self._held.items():
            if path in self.tree.files:
                self.tree.put(path, Entry(NEVER_EQUAL, source.entry.size, source.entry.hard_linked))

    def skipped(self) -> dict[str, str]:
        everything = self.tree.layout.unreadable | self.tree.skipped
        return {p: why for p, why in sorted(everything.items()) if self.holds(p) and why != GONE}

    def skip_warnings(self) -> list[Diagnostic]:
        if not (skipped := self.skipped()):
            return []
        path, reason = next(iter(skipped.items()))
        message = (
            f"This answer leaves out {count(len(skipped), 'skipped file')}, such as "
            f"{os.path.relpath(path, self.tree.root)} ({reason}). `status` lists them."
        )
        return [Diagnostic("FILES_SKIPPED", "warning", message)]

    def check_epoch(self) -> None:
        if self.tree.epoch != self.index.store.epoch:
            raise StartOver
