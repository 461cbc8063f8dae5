"""The source files of one root, and how far each has been indexed."""

import os
import threading
import time

from workbench.files.layout import TreeLayout
from workbench.files.stamps import Status, lasting_signature
from workbench.files.walk import lies_in
from workbench.index.path_groups import PathGroups, folder_of, name_of
from workbench.index.stored_tree import SourceEntry, StoredTree


class Tree:
    """Hold `lock` to read or change it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.lock = threading.Condition()
        self.version = 0
        """Rises whenever a file may have changed, come or gone."""
        self.load(StoredTree(), epoch=0)

    def load(self, snapshot: StoredTree, epoch: int) -> None:
        self.epoch = epoch
        self.layout = snapshot.layout
        self.files = snapshot.files
        self.unsupported = snapshot.unsupported
        self.tracked_ignored = snapshot.tracked_ignored
        self.files_by_folder = PathGroups(folder_of, self.files)
        self.files_by_name = PathGroups(name_of, self.files)
        self.folders_by_name = PathGroups(name_of, self.layout.folders)
        self.pending: set[str] = set()
        self.skipped: dict[str, str] = {}
        self.hard_linked: set[str] = set()
        self.holders: dict[int, list[str]] = {}
        """The files that have each stored content."""
        for path, entry in self.files.items():
            self._file(path, entry)
        self._changed()
        self.unsaved = False

    def snapshot(self) -> StoredTree:
        return StoredTree(self.layout, self.files, self.unsupported, self.tracked_ignored)

    def files_in(self, scope: str) -> set[str]:
        if scope not in self.layout.folders:
            return {scope}
        inside = os.path.join(scope, "")
        return {path for path in (*self.files, *self.unsupported) if path.startswith(inside)}

    def replace_layout(self, scope: str, part: TreeLayout) -> None:
        folders = self.layout.folders
        before = {each for each in folders if lies_in(scope, each)} if scope in folders else set()
        was_listed = scope in self.layout.manifests or scope in self.layout.symlinks
        self.layout.drop(scope)
        if scope == self.root:
            self.layout.outer_rules.clear()
        self.layout.add(part)
        for folder in before - part.folders.keys():
            self.folders_by_name.remove(folder)
        for folder in part.folders.keys() - before:
            self.folders_by_name.add(folder)
        if before or was_listed or part.folders or part.manifests or part.symlinks:
            self._changed()

    def put(self, path: str, entry: SourceEntry) -> None:
        """Record a source file that is new or may have changed."""
        self.unsupported.pop(path, None)
        if path not in self.files:
            self.files_by_folder.add(path)
            self.files_by_name.add(path)
        self.settle(path, entry)
        self._changed()

    def put_unsupported(self, path: str, status: Status) -> None:
        self.remove(path)
        self.unsupported[path] = lasting_signature(status, time.time_ns())
        self.unsaved = True

    def settle(self, path: str, entry: SourceEntry) -> None:
        """Record what became of a pending file."""
        self._unfile(path)
        self.files[path] = entry
        self._file(path, entry)
        self.unsaved = True

    def remove(self, path: str) -> None:
        self.unsupported.pop(path, None)
        if path in self.files:
            self._unfile(path)
            del self.files[path]
            self.files_by_folder.remove(path)
            self.files_by_name.remove(path)
            self._changed()

    def _changed(self) -> None:
        self.version += 1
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
