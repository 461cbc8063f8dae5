"""The indexing step of a request: all that changes the index on a question's behalf."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from workbench.core.tool import Context
from workbench.files.stamps import NEVER_EQUAL
from workbench.files.walk import lies_in
from workbench.index.indexing.indexer import Batch, Perform, perform_in_place
from workbench.index.indexing.jobs import ParseJob
from workbench.index.indexing.reading import Source, read_source
from workbench.index.root_index import RootIndex
from workbench.index.selections import Selection
from workbench.index.stored_tree import SourceEntry
from workbench.languages.facts import Use

UsesByDigest = dict[bytes, list[Use] | str]
"""A string says why that content could not be parsed."""


class Need(NamedTuple):
    scope: str
    selection: Selection | None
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
        """Files changed under the question. Holding their bytes keeps them from doing so again."""
        for source in sources:
            self._held[source.path] = source
            if source.path in self._tree.files:
                self._indexer.adopt([source], perform_in_place)
                self._tree.put(source.path, self._tree.files[source.path])

    def release(self) -> None:
        """Held bytes may be older than an event that another request has used up."""
        for path, source in self._held.items():
            if path in self._tree.files:
                self._tree.put(
                    path, SourceEntry(NEVER_EQUAL, source.entry.size, source.entry.hard_linked)
                )

    def find_uses(self, name: str, paths: Collection[str], found: UsesByDigest) -> None:
        """Uses are too many to store, so the files are parsed."""
        changed: list[Source] = []

        def parse(batch: Batch, perform: Perform) -> None:
            sources = [self.read(path) for path, _ in batch]
            results = perform(
                [ParseJob(source.language.name, source.text, name) for source in sources]
            )
            found.update(zip(map(Source.digest, sources), results, strict=True))
            changed.extend(each for each in sources if each.entry.signature == NEVER_EQUAL)

        self._indexer.spread(paths, parse, self._context, "Searching")
        # A file that is being written would otherwise be parsed again and again.
        self.hold(changed)
