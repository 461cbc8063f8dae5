"""Getting a tree's pending files into the store. Only content that it lacks is parsed."""

import os
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from workbench.core.file_io import exclusive_lock
from workbench.core.folders import cache_folder, make_private
from workbench.core.log import log
from workbench.core.tool import Context, Progress
from workbench.index.indexing import jobs
from workbench.index.indexing.jobs import ParseJob
from workbench.index.indexing.reading import MAX_SOURCE_BYTES, Source, read_source
from workbench.index.storage.database import IndexReplaced
from workbench.index.storage.store import Store
from workbench.index.stored_tree import SourceEntry
from workbench.index.tree import Tree

if TYPE_CHECKING:
    from workbench.index.indexing.workers import Pool, Task, Worker

# Below this much source, starting workers takes longer than parsing it here.
MAX_IN_PLACE_BYTES = 512 * 1024
MAX_BATCH_BYTES = 384 * 1024
BYTES_PER_FILE = 1024
LARGEST_BATCHES_FIRST = 2
QUIET_SECONDS = 0.3
PROGRESS_EVERY_SECONDS = 0.1
# Roots share this many lock files, so that none ever has to be removed.
BACKGROUND_LOCKS = 64

Perform = Callable[[Sequence[ParseJob]], list[Any]]
Batch = list[tuple[str, SourceEntry]]


def perform_in_place(batch: Sequence[ParseJob]) -> list[Any]:
    return [jobs.perform(job) for job in batch]


class Indexer:
    """Call it with the tree's lock held. Whatever waits for workers lets go of it meanwhile."""

    def __init__(self, tree: Tree, store: Store, pool: Callable[[], "Pool"]) -> None:
        self.parsed = 0
        self._tree = tree
        self._store = store
        self._pool = pool
        self._background: list[Task] = []

    def is_small(self, paths: Collection[str]) -> bool:
        if len(paths) * BYTES_PER_FILE > MAX_IN_PLACE_BYTES:
            return False
        return sum(_weight(self._tree.files[path]) for path in paths) <= MAX_IN_PLACE_BYTES

    def index(self, paths: Collection[str], context: Context) -> None:
        """Index files. Other queries may find changes meanwhile, so check what is pending."""
        self.spread(paths, self._index_batch, context, "Indexing")

    def index_in_background(self, paths: Collection[str]) -> None:
        """Index the root in the background, in one process for all that work in it."""
        from workbench.index.indexing.workers import Task

        if not all(task.done for task in self._background):
            return
        turn = ExitStack()
        name = f"background-{zlib.crc32(os.fsencode(self._tree.root)) % BACKGROUND_LOCKS}.lock"
        try:
            turn.enter_context(exclusive_lock(make_private(cache_folder()) / name, 0))
        except TimeoutError:
            return
        except OSError:
            pass  # without a lock, the work may merely be done twice
        self._background = self._tasks(self._batches(paths), self._index_batch)
        self._background.append(Task(lambda worker: turn.close()))
        self._pool().submit(self._background, urgent=False)

    def screen(self, paths: Iterable[str], wanted: Callable[[Source], bool]) -> list[str]:
        """The wanted files that need parsing. Known content is settled on the way."""
        chosen = []
        for batch in self._batches(paths):
            sources = [read_source(path) for path, _ in batch]
            unknown = self.adopt(sources, None)
            chosen += [source.path for source in unknown if wanted(source)]
        return chosen

    def adopt(self, sources: Sequence[Source], perform: Perform | None) -> list[Source]:
        """Settle files from bytes in hand. Without `perform`, return those that need parsing."""
        entries = self._entries_for(sources, perform)
        self.check_epoch()
        for path, entry in entries.items():
            self._tree.settle(path, entry)
        return [source for source in sources if source.path not in entries]

    def spread(
        self,
        paths: Collection[str],
        work: Callable[[Batch, Perform], None],
        context: Context,
        activity: str,
    ) -> None:
        """Do some work for each batch of files, on every core if there is enough of it."""
        files = self._tree.files
        if self.is_small(paths):
            work([(path, files[path]) for path in paths], perform_in_place)
            return
        batches = list(self._batches(sorted(paths, key=lambda path: -files[path].size)))
        # Processes that need the same files start at different places, and so share the work.
        start = min(len(batches), LARGEST_BATCHES_FIRST)
        turn = start + os.getpid() * 7919 % max(1, len(batches) - start)
        batches[start:] = batches[turn:] + batches[start:turn]
        tasks = self._tasks(batches, work)
        self._pool().submit(tasks, urgent=True)
        report_at = time.monotonic() + QUIET_SECONDS
        try:
            while not all(task.done for task in tasks):
                self._tree.lock.wait(0.01)
                context.cancel.check()
                self.check_epoch()
                if time.monotonic() > report_at:
                    report_at = time.monotonic() + PROGRESS_EVERY_SECONDS
                    done = sum(len(b) for b, task in zip(batches, tasks, strict=True) if task.done)
                    context.progress(Progress(activity, done, len(paths)))
        finally:
            self._pool().withdraw(tasks)
        if error := next((task.error for task in tasks if task.error), None):
            raise error

    def _tasks(
        self, batches: Iterable[Batch], work: Callable[[Batch, Perform], None]
    ) -> list["Task"]:
        from workbench.index.indexing.workers import Task

        def on_worker(batch: Batch, worker: "Worker") -> None:
            work(batch, worker.perform)

        return [Task(partial(on_worker, batch)) for batch in batches]

    def _batches(self, paths: Iterable[str]) -> Iterator[Batch]:
        batch: Batch = []
        weight = 0
        for path in paths:
            batch.append((path, entry := self._tree.files[path]))
            if (weight := weight + _weight(entry)) >= MAX_BATCH_BYTES:
                yield batch
                batch, weight = [], 0
        if batch:
            yield batch

    def _index_batch(self, batch: Batch, perform: Perform) -> None:
        """Index a batch, perhaps unlocked, so results count only for entries still in place."""
        tree, epoch = self._tree, self._store.epoch
        waiting = {path: entry for path, entry in batch if tree.files.get(path) is entry}
        entries = self._entries_for([read_source(path) for path in waiting], perform)
        with tree.lock:
            if not tree.epoch == self._store.epoch == epoch:
                raise IndexReplaced
            for path, entry in entries.items():
                if tree.files.get(path) is waiting[path]:
                    tree.settle(path, entry)

    def _entries_for(
        self, sources: Sequence[Source], perform: Perform | None
    ) -> dict[str, SourceEntry]:
        entries = {source.path: source.entry for source in sources if source.entry.skipped}
        readable = [(source, source.digest()) for source in sources if not source.entry.skipped]
        contents = self._store.find(digest for _, digest in readable)
        unknown = {digest: source for source, digest in readable if digest not in contents}
        failures = {}
        if unknown and perform:
            batch = [ParseJob(source.language.name, source.text) for source in unknown.values()]
            results = dict(zip(unknown, perform(batch), strict=True))
            failures = {digest: why for digest, why in results.items() if isinstance(why, str)}
            parsed = [digest for digest in results if digest not in failures]
            contents |= self._store.add({d: (results[d], unknown[d].text) for d in parsed})
            with self._tree.lock:
                self.parsed += len(batch)
        for source, digest in readable:
            if digest in contents:
                entries[source.path] = replace(source.entry, content=contents[digest])
            elif digest in failures:
                entries[source.path] = replace(source.entry, skipped=failures[digest])
        for path, entry in entries.items():
            if entry.skipped:
                log("skipped %s: %s", path, entry.skipped)
        return entries

    def check_epoch(self) -> None:
        if self._tree.epoch != self._store.epoch:
            raise IndexReplaced


def _weight(entry: SourceEntry) -> int:
    return BYTES_PER_FILE + (entry.size if entry.size <= MAX_SOURCE_BYTES else 0)
