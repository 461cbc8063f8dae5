"""The source files of one root, and how far each has been indexed."""

import threading

from workbench.files.layout import TreeLayout
from workbench.index.stored_tree import SourceEntry, StoredTree


class Tree:
    """Hold `lock` to read or change it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.lock = threading.Condition()
        self.version = 0
        """Rises whenever a file may have changed, come or gone."""
        self.layout_version = 0
        """Rises whenever a file or folder may have come or gone."""
        self.load(StoredTree(), epoch=0)

    def load(self, snapshot: StoredTree, epoch: int) -> None:
        self.epoch = epoch
        self.layout = snapshot.layout
        self.files = snapshot.files
        self.pending: set[str] = set()
        self.skipped: dict[str, str] = {}
        self.hard_linked: set[str] = set()
        self.holders: dict[int, list[str]] = {}
        """The files that have each stored content."""
        for path, entry in self.files.items():
            self._file(path, entry)
        self._changed(layout=True)
        self.unsaved = False

    def snapshot(self) -> StoredTree:
        return StoredTree(self.layout, self.files)

    def set_layout(self, layout: TreeLayout) -> None:
        known = self.layout
        if layout.folders.keys() != known.folders.keys() or layout.manifests != known.manifests:
            self._changed(layout=True)
        self.layout = layout
        self.unsaved = True

    def put(self, path: str, entry: SourceEntry) -> None:
        """Record a file that is new or may have changed."""
        self._changed(layout=path not in self.files)
        self.settle(path, entry)

    def settle(self, path: str, entry: SourceEntry) -> None:
        """Record what became of a pending file."""
        self._unfile(path)
        self.files[path] = entry
        self._file(path, entry)
        self.unsaved = True

    def remove(self, path: str) -> None:
        self._unfile(path)
        del self.files[path]
        self._changed(layout=True)

    def _changed(self, *, layout: bool) -> None:
        self.version += 1
        self.layout_version += layout
        self.unsaved = True

    def _file(self, path: str, entry: SourceEntry) -> None:
        if entry.content:
            self.holders.setdefault(entry.content, []).append(path)
        elif entry.skipped:
            self.skipped[path] = entry.skipped
        else:
            self.pending.add(path)
        if entry.hard_linked:
            self.hard_linked.add(path)

    def _unfile(self, path: str) -> None:
        self.pending.discard(path)
        self.hard_linked.discard(path)
        self.skipped.pop(path, None)
        if (entry := self.files.get(path)) and entry.content:
            self.holders[entry.content].remove(path)
            if not self.holders[entry.content]:
                del self.holders[entry.content]
