"""Deciding how much to look at before a query: what the watcher names, or else everything."""

import os
import time
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Diagnostic
from workbench.core.log import log
from workbench.core.text import is_utf8
from workbench.files.ignore_rules import IGNORE_FILES
from workbench.files.layout import are_unchanged
from workbench.files.manifests import is_manifest
from workbench.files.walk import ENVIRONMENT_MARK, lies_in
from workbench.index.freshness.disk_reader import DiskReader
from workbench.index.tree import Tree
from workbench.index.unsupported_files import may_hold_code
from workbench.languages.table import language_of

if TYPE_CHECKING:
    from workbench.index.freshness.watcher import Watcher

# A net under what no watcher reports, such as a write through mmap.
CHECK_FILES_EVERY_SECONDS = 60
MAX_SEPARATE_WALKS = 16
_RULE_NAMES = (*IGNORE_FILES, ".git", ENVIRONMENT_MARK)


class Reconciler:
    """Call it with the tree's lock held."""

    def __init__(self, tree: Tree, *, watch: bool) -> None:
        self.notices: list[Diagnostic] = []
        self.activity = 0
        """Rises whenever any file, source or not, may have changed."""
        self._tree = tree
        self._may_watch = watch
        self._watcher: Watcher | None = None
        self._watching_since: object = None
        self._check_files_at = 0.0

    @property
    def watching(self) -> bool:
        return self._watcher is not None

    def reconcile(self, cancel: CancelToken) -> None:
        disk = DiskReader(self._tree, cancel)
        # The watches follow the folder, so they are of no use once another stands in its place.
        state = (self._tree.epoch, os.stat(self._tree.root).st_ino)
        was_watching, self._watching_since = self._watching_since == state, None
        changes = self._watcher.changes() if self._watcher and was_watching else None
        if changes is None:
            self._sweep(disk, "events were lost" if was_watching else "no watcher vouches for it")
        elif not are_unchanged(self._tree.layout.outer_rules):
            self._sweep(disk, "an ignore rule outside the watched folders changed")
        else:
            self._apply(disk, changes)
        disk.follow_git()
        # Only now, since a request that is cancelled midway has used up its events.
        self._watching_since = state if self._watcher else None

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher = None

    def _sweep(self, disk: DiskReader, reason: str) -> None:
        log("sweeping %s: %s", self._tree.root, reason)
        self.activity += 1
        self.close()
        self._check_files_at = time.monotonic() + CHECK_FILES_EVERY_SECONDS
        layout = self._tree.layout
        if not layout.folders:
            disk.walk(self._tree.root)
            if not self._may_watch:
                return
        self._watch(self._tree.layout.folders)
        disk.sweep()
        self._walk(disk, self._watch(self._tree.layout.folders))

    def _apply(self, disk: DiskReader, changes: set[str]) -> None:
        tree = self._tree
        self.activity += bool(changes)
        written = [path for path in changes if path in tree.files or path in tree.unsupported]
        disk.look_at(written, were_written=True)
        scopes = set(filter(None, map(self._scope_to_walk, changes)))
        # A folder that was replaced has lost its watch, even if its name is back.
        if self._watcher and (replaced := _outermost(scopes & tree.layout.folders.keys())):
            folders = tree.layout.folders
            self._watcher.remove([f for top in replaced for f in folders if lies_in(top, f)])
        self._walk(disk, scopes)
        # A write through another name raises no event in this folder.
        disk.look_at(list(tree.hard_linked))
        if time.monotonic() > self._check_files_at:
            log("checking the files of %s: a minute has passed", tree.root)
            self._check_files_at = time.monotonic() + CHECK_FILES_EVERY_SECONDS
            disk.check_files()

    def _scope_to_walk(self, path: str) -> str | None:
        """What to list again for a changed path, if the change may have altered the list."""
        tree, layout = self._tree, self._tree.layout
        folder, name = os.path.split(path)
        if name in _RULE_NAMES or not is_utf8(name):
            return folder
        if path in tree.files or (path in tree.unsupported and not is_manifest(path)):
            return None
        is_listed = path in layout.folders or path in layout.symlinks or path in layout.unreadable
        if is_listed or is_manifest(path) or os.path.isdir(path) or os.path.islink(path):
            return path
        return path if os.path.isfile(path) and (language_of(path) or may_hold_code(path)) else None

    def _walk(self, disk: DiskReader, scopes: Collection[str]) -> None:
        """Walk a folder, and again once its watch is set, so that nothing slips between."""
        while scopes := _outermost(scopes):
            if len(scopes) > MAX_SEPARATE_WALKS:
                scopes = [os.path.commonpath(list(scopes))]
            log("walking %s: folders or files came or went", scopes)
            watched = self._watch(scopes)
            found = [folder for scope in scopes for folder in disk.walk(scope)]
            if self._watcher:
                self._watcher.remove(set(watched).difference(found))  # they are ignored
            scopes = self._watch(found)

    def _watch(self, folders: Iterable[str]) -> list[str]:
        """Watch folders, and return those that were not watched until now."""
        if not self._may_watch:
            return []
        from workbench.index.freshness.watcher import CannotWatchError, Watcher

        try:
            self._watcher = self._watcher or Watcher(self._tree.root)
            return self._watcher.add(folders)
        except CannotWatchError as error:
            self.close()
            self._may_watch = False
            message = (
                f"{self._tree.root} is not watched ({error}). Each query checks its files instead, "
                "so answers stay fresh but take longer."
            )
            self.notices.append(Diagnostic("WATCH_UNAVAILABLE", "info", message))
            return []


def _outermost(paths: Collection[str]) -> list[str]:
    kept: list[str] = []
    for path in sorted(paths, key=lambda path: path + "/"):
        if not (kept and lies_in(kept[-1], path)):
            kept.append(path)
    return kept
