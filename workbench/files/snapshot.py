"""The digests of a project's files, by their paths relative to its root."""

import os
import stat
import threading
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from workbench.core.file_io import read_regular
from workbench.core.folders import state_prefixes
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.files import cache
from workbench.files.changes import files_beside_walk
from workbench.files.digests import combined, digest_of
from workbench.files.stamps import Stamp, Status, is_settled, stamp_of
from workbench.files.walk import Listing, walk

MAX_HASHED_BYTES = 32 * 1024 * 1024
NO_DIGEST = ""


class SeenFile(msgspec.Struct, frozen=True, array_like=True):
    stamp: Stamp
    digest: str
    mentions: tuple[str, ...] = ()


class _KnownDigests:
    """What was hashed before, kept while the service lives and on disk between processes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[tuple[Path, str], dict[str, SeenFile]] = {}

    def of(self, root: Path, kind: str) -> dict[str, SeenFile]:
        with self._lock:
            if (root, kind) not in self._known:
                self._known[root, kind] = cache.load(root, kind, SeenFile)
            return self._known[root, kind]


class TreeSnapshot:
    """The files that git or the walk lists. `digest` takes any other file in when asked for it.

    A subclass says what is particular to a kind of project, and gets a cache of its own.
    """

    def __init__(self, context: Context, root: Path) -> None:
        self.root = root
        self._known = context.resources.get(_KnownDigests).of(root, type(self).__name__)
        self._learned = False
        self._seen: dict[str, SeenFile | None] = {}
        listing = walk(root, cancel=context.cancel)
        if git := Git.enclosing(root, context.cancel):
            listing.files |= files_beside_walk(git, root, listing.files)
        inside = os.path.join(root, "")
        skipped = (*self.build_folders(listing), *state_prefixes())
        skipped = tuple(folder for folder in skipped if not inside.startswith(folder))
        for path, status in listing.files.items():
            if not path.startswith(skipped):
                context.cancel.check()
                relative = path.removeprefix(inside)
                self._seen[relative] = self._look(relative, status)
        for setting in self.settings():
            self.seen(os.path.relpath(setting, root))
        self.files = {path: seen for path, seen in self._seen.items() if seen}
        self.hashes = {path: seen.digest for path, seen in self.files.items()}

    def build_folders(self, listing: Listing) -> Iterable[str]:
        """Folders to leave out even where nothing ignores them: absolute, with a final slash."""
        return ()

    def settings(self) -> Iterable[Path]:
        """Files that steer every run, though they may be ignored or lie above the root."""
        return ()

    def mentions(self, path: str, content: bytes) -> tuple[str, ...]:
        """Names of other files that this one may read. They are cached with its digest."""
        return ()

    def seen(self, path: str) -> SeenFile | None:
        if path not in self._seen:
            try:
                self._seen[path] = self._look(path, os.stat(self.root / path))
            except (OSError, ValueError):
                self._seen[path] = None
        return self._seen[path]

    def digest(self, path: str) -> str:
        seen = self.seen(path)
        return seen.digest if seen else NO_DIGEST

    def has_moved_on(self, path: str) -> bool:
        """Whether a file was written since it was hashed."""
        seen = self.seen(path)
        try:
            return seen is None or seen.stamp != stamp_of(os.stat(self.root / path))
        except OSError:
            return True

    def saw(self, path: str, content: bytes) -> bool:
        return self.digest(path) == digest_of(content)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def remember(self) -> None:
        if self._learned:
            known = dict(self._known)
            kept = {path: known[path] for path in self._seen if path in known}
            cache.save(self.root, type(self).__name__, kept)

    def _look(self, path: str, status: Status) -> SeenFile | None:
        stamp = stamp_of(status)
        if (known := self._known.get(path)) and known.stamp == stamp:
            return known
        if not stat.S_ISREG(status.st_mode):
            return None
        read_at_ns = time.time_ns()
        try:
            content = read_regular(self.root / path, MAX_HASHED_BYTES)
        except OSError:
            # Too large or unreadable: any write still changes its size or times.
            return SeenFile(stamp, combined(map(str, stamp)))
        seen = SeenFile(stamp, digest_of(content), self.mentions(path, content))
        if is_settled(status, read_at_ns):
            self._known[path] = seen
            self._learned = True
        return seen
