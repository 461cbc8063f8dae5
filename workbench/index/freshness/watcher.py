"""Knowing, with no sweep, every path that changed before this moment."""

import errno
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# Other machines write to these behind the kernel's back.
_SHARED_FILE_SYSTEMS = re.compile(r"nfs|cifs|smb|9p|fuse|virtiofs|vboxsf|ceph|lustre|afs|drvfs")


class CannotWatchError(Exception):
    """Watching is not to be had here, so there is no use in trying again."""


class Watcher:
    """The kernel queues an event before the write returns, and says so when its queue overflows.

    So one read gives every earlier change or says that it cannot, and idling costs nothing.
    """

    def __init__(self, root: str) -> None:
        _require_local_events(root)
        from inotify_simple import INotify, flags

        try:
            self._inotify = INotify()
        except OSError as error:
            raise CannotWatchError(f"{error.strerror}; raise the fs.inotify limits") from None
        written = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
        renamed = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        self._mask = written | renamed | flags.ONLYDIR | flags.DONT_FOLLOW
        self._overflow = flags.Q_OVERFLOW
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}

    def add(self, folders: Iterable[str]) -> list[str]:
        """Watch folders, and return the new ones, in which anything may have changed unseen."""
        added = []
        for folder in folders:
            if folder in self._watches:
                continue
            try:
                watch = self._inotify.add_watch(folder, self._mask)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.ENOMEM):
                    raise CannotWatchError("out of watches; raise the fs.inotify limits") from None
                continue  # gone or unreadable, and its parent's watch tells when that changes
            # A folder that was moved keeps its watch.
            self._watches.pop(self._folders.get(watch, ""), None)
            self._folders[watch], self._watches[folder] = folder, watch
            added.append(folder)
        return added

    def remove(self, folders: Iterable[str]) -> None:
        for folder in folders:
            if (watch := self._watches.pop(folder, None)) is not None:
                del self._folders[watch]
                with suppress(OSError):
                    self._inotify.rm_watch(watch)

    def changes(self) -> set[str] | None:
        """What changed since the last call. None when events were lost: drop this watcher."""
        paths = set()
        for watch, mask, _, name in self._inotify.read(timeout=0):
            if mask & self._overflow:
                return None
            if folder := self._folders.get(watch):
                paths.add(os.path.join(folder, name) if name else folder)
        return paths

    def close(self) -> None:
        self._inotify.close()


def _require_local_events(root: str) -> None:
    if sys.platform != "linux" or not os.path.exists("/proc/self/mounts"):
        raise CannotWatchError("only Linux reports each change as it happens")
    mounts = (line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines())
    kinds = {Path(os.fsdecode(m[1].replace(b"\\040", b" "))): os.fsdecode(m[2]) for m in mounts}
    holder = next((each for each in (Path(root), *Path(root).parents) if each in kinds), None)
    for mount, kind in kinds.items():
        if _SHARED_FILE_SYSTEMS.match(kind) and (mount == holder or mount.is_relative_to(root)):
            raise CannotWatchError(f"{mount} is a {kind} mount, which does not report every change")
