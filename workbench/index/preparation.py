"""The indexing step of a request: all that changes the index on a question's behalf."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from workbench.core.tool import Context
from workbench.files.stamps import NEVER_EQUAL
from workbench.files.walk import lies_in
from workbench.index.indexing.indexer import Batch, Perform, perform_in_place
from workbench.index.indexing.jobs import ParseJob
from workbench.index.indexing.reading import Source, read_source
from workbench.index.root_index import RootIndex
from workbench.index.selections import FileSelection
from workbench.index.stored_tree import SourceEntry
from workbench.languages.facts import Use

# Each selection reads every pending file, so after this many, parsing them all is quicker.
MAX_SELECTIONS = 8

UsesByContent = dict[int, list[Use] | str]
"""A string says why that content was not parsed."""


class Need(NamedTuple):
    scope: str
    selection: FileSelection | None
    """None is every file."""


class IndexFirst(Exception):
    """A question cannot be answered until this indexing step has run."""

    def __init__(self, step: Callable[["Preparation"], None]) -> None:
        self.step = step


class Preparation:
    """Call it with the tree's lock held. Waiting for workers lets other requests run."""

    def __init__(self, index: RootIndex, context: Context) -> None:
        self._tree = index.tree
        self._indexer = index.indexer
        self._store = index.store
        self._context = context
        self._met_at_version: dict[Need, int] = {}
        self._passed_over: dict[Need, dict[str, SourceEntry]] = {}
        self._held: dict[str, Source] = {}

    def has_met(self, need: Need) -> bool:
        versions = (self._met_at_version.get(each) for each in (need, Need(need.scope, None)))
        return not self._tree.pending or self._tree.version in versions

    def meet(self, need: Need) -> None:
        """Index the scope's pending files; if they are many, only the selected ones."""
        tree, indexer = self._tree, self._indexer
        if len(self._passed_over) >= MAX_SELECTIONS:
            need = Need(need.scope, None)
        passed_over = self._passed_over.setdefault(need, {})
        while paths := [
            path
            for path in tree.pending
            if lies_in(need.scope, path) and passed_over.get(path) is not tree.files[path]
        ]:
            self._context.cancel.check()
            if need.selection and not indexer.is_small(paths):
                passed_over |= {path: tree.files[path] for path in paths}
                paths = indexer.screen(paths, need.selection.wants)
                for path in paths:
                    del passed_over[path]
            indexer.index(paths, self._context)
        self._met_at_version[need] = tree.version

    def read(self, path: str) -> Source:
        return self._held.get(path) or read_source(path)

    def hold(self, sources: Iterable[Source]) -> None:
        """Keep the bytes of files that changed under the question, so that they cannot again."""
        for source in sources:
            self._held[source.path] = source
            if source.path in self._tree.files:
                self._indexer.adopt([source], perform_in_place)
                self._tree.put(source.path, self._tree.files[source.path])

    def release(self) -> None:
        """Let go of held bytes, which may be older than an event that another request used."""
        for path, source in self._held.items():
            if path in self._tree.files:
                self._tree.put(
                    path, SourceEntry(NEVER_EQUAL, source.entry.size, source.entry.hard_linked)
                )

    def find_uses(self, name: str, paths: Iterable[str], found: UsesByContent) -> None:
        changed: list[Source] = []

        def parse(batch: Batch, perform: Perform) -> None:
            sources = [self.read(path) for path, _ in batch]
            contents = self._store.find(map(Source.digest, sources))
            results = perform([ParseJob(each.language.name, each.text, name) for each in sources])
            for (_, entry), source, uses in zip(batch, sources, results, strict=True):
                if contents.get(source.digest()) == entry.content:
                    found[entry.content] = uses
                else:
                    changed.append(source)

        present = [path for path in paths if path in self._tree.files]
        self._indexer.spread(present, parse, self._context, "Searching")
        self.hold(changed)
