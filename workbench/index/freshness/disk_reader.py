"""Bringing a tree's entries in line with the disk, a file, a folder or the whole at a time."""

import os
import stat
from collections.abc import Iterable

from workbench.core.cancel import CancelToken
from workbench.files.layout import are_unchanged, find_tracked_ignored, scan_tree
from workbench.files.manifests import is_manifest
from workbench.files.stamps import Status, signature_of
from workbench.index.stored_tree import SourceEntry
from workbench.index.tree import Tree
from workbench.index.unsupported_files import may_hold_code
from workbench.languages.table import language_of


class DiskReader:
    def __init__(self, tree: Tree, cancel: CancelToken) -> None:
        self._tree = tree
        self._cancel = cancel

    def sweep(self) -> None:
        """Check everything, and walk only if a folder or an ignore rule changed."""
        if self._tree.layout.holds():
            self.check_files()
        else:
            self.walk(self._tree.root)

    def check_files(self) -> None:
        self.look_at([*self._tree.files, *self._tree.unsupported])

    def walk(self, scope: str) -> list[str]:
        """Walk a part of the tree, and return the folders that it found."""
        tree = self._tree
        layout, files = scan_tree(tree.root, scope, self._cancel)
        for path in tree.files_in(scope) - files.keys() - tree.tracked_ignored.files:
            tree.remove(path)
        if scope == tree.root or layout.repositories or layout.ignore_files:
            tree.tracked_ignored.git_indexes = None
        tree.replace_layout(scope, layout)
        for path, status in files.items():
            self._record(path, status)
        return list(layout.folders)

    def follow_git(self) -> None:
        """Take in the files that are tracked though ignored, which no walk or watcher shows."""
        tree, known = self._tree, self._tree.tracked_ignored
        if known.git_indexes is None or not are_unchanged(known.git_indexes):
            found = find_tracked_ignored(tree.root, tree.layout, self._cancel)
            found.files = {
                path
                for path in found.files
                if language_of(path) or may_hold_code(path) or is_manifest(path)
            }
            tree.tracked_ignored, tree.unsaved = found, True
            if known.files - found.files:
                self.walk(tree.root)
        self.look_at(path for path in tree.tracked_ignored.files if not is_manifest(path))

    def look_at(self, paths: Iterable[str], *, were_written: bool = False) -> None:
        for path in paths:
            try:
                status = os.lstat(path)
            except OSError:
                self._tree.remove(path)
            else:
                self._record(path, status, was_written=were_written)

    def _record(self, path: str, status: Status, *, was_written: bool = False) -> None:
        tree, signature = self._tree, signature_of(status)
        entry = tree.files.get(path)
        known = entry.signature if entry else tree.unsupported.get(path)
        if known == signature and not was_written:
            return
        if stat.S_ISREG(status.st_mode) and language_of(path):
            # This signature only tells a later change. Reading the file gives the lasting one.
            tree.put(path, SourceEntry(signature, status.st_size, status.st_nlink > 1))
        elif stat.S_ISREG(status.st_mode) and may_hold_code(path):
            tree.put_unsupported(path, status)
        else:
            tree.remove(path)
