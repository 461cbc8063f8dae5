"""The index of a process: its store, its roots and its workers. Every query comes through `ask`."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.response import R, Response
from workbench.core.tool import Context
from workbench.index.indexing.indexer import Indexer
from workbench.index.preparation import IndexFirst, Preparation
from workbench.index.root_choice import index_root
from workbench.index.root_index import RootIndex
from workbench.index.storage.database import IndexReplaced
from workbench.index.storage.pruning import prune_if_due
from workbench.index.storage.store import Store
from workbench.index.tree import Tree
from workbench.index.view import View

if TYPE_CHECKING:
    from workbench.index.indexing.workers import Pool

MAX_OPEN_ROOTS = 32
MAX_ATTEMPTS = 1000
SAVE_EVERY_SECONDS = 30


def ask(context: Context, path: str | None, question: Callable[[View], Response[R]]) -> Response[R]:
    """Reconcile the root that holds `path`, then answer a question about that scope."""
    scope = context.roots.resolve(path)
    engine = context.resources.get(Engine)
    return engine.ask(context, index_root(context.roots, scope), scope.path, question)


class Engine:
    def __init__(self) -> None:
        self._store = Store()
        self._lock = threading.Lock()
        self._roots: dict[Path, RootIndex] = {}
        self._pool: Pool | None = None
        self._saved_at = time.monotonic()

    def ask(
        self, context: Context, root: Path, scope: Path, question: Callable[[View], Response[R]]
    ) -> Response[R]:
        index = self._open(root, context)
        preparation = Preparation(index, context)
        view = View(index, str(scope), context, preparation)
        with index.tree.lock:
            try:
                response = self._answer(view, preparation, question)
            finally:
                preparation.release()
            for notices in (self._store.notices, index.reconciler.notices):
                response.diagnostics += notices
                notices.clear()
            if context.long_lived and (rest := list(filter(view.holds, index.tree.pending))):
                index.indexer.index_in_background(rest)
        if time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS:
            self._saved_at = time.monotonic()
            self._save(index)
        return response

    def expect_parsing(self) -> None:
        """Lets the workers start while the tree is walked."""
        self._workers().start_workers()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        for index in self._roots.values():
            self._put_away(index)
        with suppress(IndexReplaced):
            prune_if_due(self._store)
        self._store.close()

    def _answer(
        self, view: View, preparation: Preparation, question: Callable[[View], Response[R]]
    ) -> Response[R]:
        """Index, then answer. A question that finds it needs more is asked again after that."""
        is_reconciled = False
        step: Callable[[Preparation], None] | None = None
        for _ in range(MAX_ATTEMPTS):
            view.context.cancel.check()
            try:
                if self._follow_store(view.tree) or not is_reconciled:
                    step = None
                    view.index.reconciler.reconcile(view.context.cancel)
                    view.catalog.check_manifests()
                    is_reconciled = True
                if step:
                    step(preparation)
                view.catalog.require = view.widened().require
                view.check_scope()
                response = question(view)
                view.index.indexer.check_epoch()
                return response
            except IndexFirst as lack:
                step = lack.step
            except IndexReplaced:
                step = None
        raise RuntimeError("the index kept changing under the query")

    def _follow_store(self, tree: Tree) -> bool:
        """Whether the tree had to be loaded anew, as after a rebuild by another process."""
        self._store.follow()
        epoch = self._store.epoch
        if epoch and tree.epoch == epoch:
            return False
        tree.load(self._store.load_snapshot(tree.root), epoch)
        return True

    def _open(self, root: Path, context: Context) -> RootIndex:
        with self._lock:
            index = self._roots.pop(root, None)
            if index is None:
                tree = Tree(os.fspath(root))
                indexer = Indexer(tree, self._store, self._workers)
                index = RootIndex(tree, self._store, indexer, watch=context.long_lived)
            self._roots[root] = index
            crowded = len(self._roots) > MAX_OPEN_ROOTS
            least_used = self._roots.pop(next(iter(self._roots))) if crowded else None
        if least_used:
            self._put_away(least_used)
        return index

    def _workers(self) -> "Pool":
        from workbench.index.indexing.workers import Pool

        with self._lock:
            self._pool = self._pool or Pool()
            return self._pool

    def _put_away(self, index: RootIndex) -> None:
        self._save(index)
        with index.tree.lock:
            index.reconciler.close()

    def _save(self, index: RootIndex) -> None:
        """Store the tree. Losing it costs the next process a read of the files, no parsing."""
        tree = index.tree
        with tree.lock, suppress(IndexReplaced):
            if tree.unsaved:
                self._store.save_snapshot(tree.root, tree.epoch, tree.snapshot())
                tree.unsaved = False
