"""The answering step of a request: one scope of the index, to read and never to change."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeVar

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.files.stamps import NEVER_EQUAL
from workbench.files.walk import lies_in
from workbench.index.indexing.reading import GONE, Source
from workbench.index.preparation import IndexFirst, Need, Preparation
from workbench.index.root_index import RootIndex
from workbench.index.selections import FileSelection, mentioning
from workbench.index.storage.rows import FactKind
from workbench.languages.catalog import Located
from workbench.languages.facts import Definition
from workbench.languages.sides import is_test_file, is_test_side
from workbench.languages.table import LANGUAGES, language_of

T = TypeVar("T")


class View:
    """The tree's lock is held throughout, so all that a question reads is of one moment.

    Where the index lacks something, a method raises IndexFirst. The engine then runs that step,
    and asks the question anew.
    """

    def __init__(
        self, index: RootIndex, scope: str, context: Context, preparation: Preparation
    ) -> None:
        self.index = index
        self.tree = index.tree
        self.catalog = index.catalog
        self.context = context
        self.scope = scope
        self._preparation = preparation
        self._remembered: dict[Hashable, Any] = {}

    def widened(self) -> "View":
        """The same moment, with the whole root as its scope."""
        return self.narrowed(self.tree.root)

    def narrowed(self, scope: str) -> "View":
        view = View(self.index, scope, self.context, self._preparation)
        view._remembered = self._remembered
        return view

    def holds(self, path: str) -> bool:
        return lies_in(self.scope, path)

    def paths(self) -> list[str]:
        return sorted(filter(self.holds, self.tree.files))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once what does not rest on the index, though a question may be asked anew."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        result: T = self._remembered[key]
        return result

    def is_test_file(self, path: str) -> bool:
        return self._fits(is_test_file, path)

    def is_test_side(self, path: str) -> bool:
        return self._fits(is_test_side, path)

    def _fits(self, rule: Callable[[str, Callable[[], bytes]], bool], path: str) -> bool:
        relative = path[len(self.tree.root) :].lstrip("/")
        return self.once((rule, path), lambda: rule(relative, lambda: self.read(path).text))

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

    def require(self, selection: FileSelection | None = None) -> None:
        """Go on only if these files of the scope are indexed. None is all of them."""
        need = Need(self.scope, selection)
        if not self._preparation.has_met(need):
            raise IndexFirst(lambda preparation: preparation.meet(need))

    def definitions(self, name: str) -> list[Located]:
        self.require(mentioning(name))
        return list(map(Located._make, self.stored("definitions", name)))

    def definitions_in(self, path: str) -> list[Definition]:
        """A file's definitions, of which one that is absent or skipped has none."""
        module = self.catalog.module(path)
        return module.definitions if module else []

    def stored(self, kind: FactKind, name: str) -> Iterator[tuple[str, Any]]:
        """Facts of the files that are indexed already, by path and then in source order."""
        store, holders = self.index.store, self.tree.holders
        found = store.facts(kind, name, holders)
        self.index.indexer.check_epoch()
        files = sorted((path, content) for content in found for path in holders[content])
        return (
            (path, fact)
            for path, content in files
            if self.holds(path)
            for fact in store.decoded(kind, found[content])
        )

    def contents(self, paths: Iterable[str]) -> set[int]:
        return {self.tree.files[path].content for path in paths} - {0}

    def read(self, path: str) -> Source:
        return self._preparation.read(path)

    def text(self, path: str) -> bytes:
        """The very bytes that the file's facts came from."""
        ((_, text),) = self.with_texts([path], str)
        return text

    def with_texts(
        self, items: Iterable[T], path_of: Callable[[T], str]
    ) -> Iterator[tuple[T, bytes]]:
        """Each item with its file's `text`. All the files that changed are indexed in one step."""
        changed = []
        for path, group in groupby(items, path_of):
            source = self.read(path)
            if self._is_indexed(source):
                yield from ((item, source.text) for item in group)
            else:
                changed.append(source)
        if changed:
            raise IndexFirst(lambda preparation: preparation.hold(changed))

    def _is_indexed(self, source: Source) -> bool:
        entry = self.tree.files[source.path]
        if source.entry.skipped or entry.skipped:
            return bool(entry.skipped)
        if entry.content and NEVER_EQUAL != entry.signature == source.entry.signature:
            return True
        return entry.content in self.index.store.find([source.digest()]).values()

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
