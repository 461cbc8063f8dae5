"""Everything that is kept for one root."""

from workbench.index.freshness.reconciler import Reconciler
from workbench.index.indexing.indexer import Indexer
from workbench.index.storage.store import Store
from workbench.index.tree import Tree
from workbench.index.tree_catalog import TreeCatalog


class RootIndex:
    def __init__(self, tree: Tree, store: Store, indexer: Indexer, *, watch: bool) -> None:
        self.tree = tree
        self.store = store
        self.indexer = indexer
        self.reconciler = Reconciler(tree, watch=watch)
        self.catalog = TreeCatalog(tree, store, indexer)
