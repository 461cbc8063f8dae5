"""Bringing a tree's entries in line with the disk: by its watcher's word, else by a sweep."""

import os
import stat
import time
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core import suspension
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Diagnostic
from workbench.core.log import log
from workbench.files.layout import scan_tree
from workbench.files.manifests import is_manifest
from workbench.files.stamps import current_signature, signature_of
from workbench.files.walk import IGNORE_FILES, walk
from workbench.index.stored_tree import SourceEntry
from workbench.index.tree import Tree
from workbench.languages.table import language_of

if TYPE_CHECKING:
    from workbench.index.freshness.watcher import Watcher

# A net under what no watcher reports, such as a write through mmap.
SWEEP_EVERY_SECONDS = 60
MAX_NEW_FILES_WITHOUT_SWEEP = 8
_RULE_NAMES = (*IGNORE_FILES, ".git")


class Reconciler:
    """Call it with the tree's lock held."""

    def __init__(self, tree: Tree, *, watch: bool) -> None:
        self.notices: list[Diagnostic] = []
        self.activity = 0
        """Rises whenever any file, source or not, may have changed."""
        self._tree = tree
        self._may_watch = watch
        self._watcher: Watcher | None = None
        self._watched: set[str] = set()
        self._trusted_until = 0.0
        self._trusted_while: object = None

    @property
    def watching(self) -> bool:
        return self._watcher is not None

    def reconcile(self, cancel: CancelToken) -> None:
        trusted = time.monotonic() < self._trusted_until
        until, self._trusted_until = self._trusted_until, 0.0  # unless this call completes
        circumstances = self._circumstances()
        changes = self._watcher.changes() if self._watcher else None
        self.activity += changes != set() or not trusted
        if changes is None or circumstances != self._trusted_while or changes & self._watched:
            # A folder that was replaced has lost its watch, even if its name is back.
            self.close()
            reason = "no watcher vouches for it"
        elif not trusted:
            reason = "a sweep is due"
        elif not self._apply(changes):
            reason = "a folder, a manifest, an ignore rule or many files changed"
        else:
            self._trusted_until = until
            return
        log("sweeping %s: %s", self._tree.root, reason)
        self._sweep(cancel)
        for path in (changes or set()) & self._tree.files.keys():
            self._restat(path, force=True)
        if self._may_watch and self._watch(cancel):
            self._trusted_while = circumstances
            self._trusted_until = time.monotonic() + SWEEP_EVERY_SECONDS

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None
        self._watched = set()

    def _circumstances(self) -> object:
        """Events are lost while the process is stopped, and when a parent of the root moves."""
        return (suspension.resumptions(), self._tree.epoch, os.stat(self._tree.root).st_ino)

    def _apply(self, changes: set[str]) -> bool:
        """False when the changes call for a sweep."""
        tree = self._tree
        if not _unchanged(tree.layout.outer_rules):
            return False
        new_files = []
        for path in changes:
            if os.path.basename(path) in _RULE_NAMES or os.path.isdir(path):
                return False
            if path in tree.files:
                self._restat(path, force=True)
            elif is_manifest(path):
                return False
            elif language_of(path) and os.path.isfile(path):
                new_files.append(path)
        if len(new_files) > MAX_NEW_FILES_WITHOUT_SWEEP:
            return False
        for path in new_files:
            if status := walk(Path(tree.root), Path(path)).files.get(path):
                tree.put(path, _pending(status))
        # A write through another name raises no event in this folder.
        for path in list(tree.hard_linked):
            self._restat(path)
        return True

    def _sweep(self, cancel: CancelToken) -> None:
        tree, layout = self._tree, self._tree.layout
        signatures = (layout.folders, layout.ignore_files, layout.outer_rules)
        if layout.folders and all(map(_unchanged, signatures)):
            for path in list(tree.files):
                self._restat(path)
            return
        layout, sources = scan_tree(tree.root, language_of, cancel)
        tree.set_layout(layout)
        for path in tree.files.keys() - sources.keys():
            tree.remove(path)
        for path, status in sources.items():
            entry = tree.files.get(path)
            if entry is None or entry.signature != signature_of(status):
                tree.put(path, _pending(status))

    def _restat(self, path: str, *, force: bool = False) -> None:
        try:
            status = os.lstat(path)
        except OSError:
            self._tree.remove(path)
            return
        if force or signature_of(status) != self._tree.files[path].signature:
            if stat.S_ISREG(status.st_mode):
                self._tree.put(path, _pending(status))
            else:
                self._tree.remove(path)

    def _watch(self, cancel: CancelToken) -> bool:
        """Whether every folder was being watched before the last sweep began."""
        from workbench.index.freshness.watcher import CannotWatchError, Watcher

        folders = self._readable_folders()
        if folders == self._watched:
            return True
        self.close()
        try:
            self._watcher = Watcher(self._tree.root, folders)
        except (FileNotFoundError, PermissionError):
            return False
        except CannotWatchError as error:
            self._may_watch = False
            message = (
                f"{self._tree.root} is not watched ({error}). Each query checks its files instead, "
                "so answers stay fresh but take longer."
            )
            self.notices.append(Diagnostic("WATCH_UNAVAILABLE", "info", message))
            return False
        self._watched = folders
        self._sweep(cancel)
        return folders == self._readable_folders()

    def _readable_folders(self) -> set[str]:
        return self._tree.layout.folders.keys() - self._tree.layout.unreadable.keys()


def _unchanged(signatures: dict[str, int]) -> bool:
    return all(current_signature(path) == signature for path, signature in signatures.items())


def _pending(status: os.stat_result) -> SourceEntry:
    """Its signature is only to tell a later change; reading the file gives the lasting one."""
    return SourceEntry(signature_of(status), status.st_size, status.st_nlink > 1)
