"""Knowing, with no sweep, every path that changed before this moment."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

BARRIER_TIMEOUT_MS = 1000
# The kernel's queue overflows without a word to us, and only in a flood.
MAX_TRUSTED_CHANGES = 1000
# Other machines write to these behind the kernel's back.
_SHARED_FILE_SYSTEMS = re.compile(r"nfs|cifs|smb|9p|fuse|virtiofs|vboxsf|ceph|lustre|afs|drvfs")


class CannotWatchError(Exception):
    """Watching is not to be had here, so there is no use in trying again."""


class Watcher:
    """Events pile up in watchfiles' own thread until a query asks, so idling costs nothing.

    One anonymous file is watched along with the folders. Events arrive in order, so once a touch of
    that file has come through, so has every earlier change.
    """

    def __init__(self, root: str, folders: Iterable[str]) -> None:
        """FileNotFoundError and PermissionError mean that a folder changed meanwhile."""
        _require_ordered_local_events(root)
        try:
            self._barrier = tempfile.TemporaryFile()  # noqa: SIM115
        except OSError as error:
            raise CannotWatchError(str(error)) from None
        self._barrier_path = f"/proc/self/fd/{self._barrier.fileno()}"
        try:
            self._notify = RustNotify([*folders, self._barrier_path], False, False, 0, False, False)
        except (OSError, WatchfilesRustInternalError) as error:
            self._barrier.close()
            if isinstance(error, FileNotFoundError | PermissionError):
                raise
            cause = re.split(r" about | \(Error", str(error))[0].rstrip(".")
            raise CannotWatchError(f"{cause}; raise the fs.inotify limits") from None

    def changes(self) -> set[str] | None:
        """What changed since the last call. None when that is in doubt: drop this watcher."""
        paths: set[str] = set()
        try:
            os.utime(self._barrier.fileno())
            while self._barrier_path not in paths:
                events = self._notify.watch(1, 0, BARRIER_TIMEOUT_MS, None)
                if isinstance(events, str):
                    return None
                paths.update(path for _, path in events)
                if len(paths) > MAX_TRUSTED_CHANGES:
                    return None
        except (OSError, WatchfilesRustInternalError):
            return None
        return paths - {self._barrier_path}

    def close(self) -> None:
        self._notify.close()
        self._barrier.close()


def _require_ordered_local_events(root: str) -> None:
    if sys.platform != "linux" or not os.path.exists("/proc/self/mounts"):
        raise CannotWatchError("only Linux reports changes in a guaranteed order")
    mounts = (line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines())
    kinds = {Path(os.fsdecode(m[1].replace(b"\\040", b" "))): os.fsdecode(m[2]) for m in mounts}
    holder = next((each for each in (Path(root), *Path(root).parents) if each in kinds), None)
    for mount, kind in kinds.items():
        if _SHARED_FILE_SYSTEMS.match(kind) and (mount == holder or mount.is_relative_to(root)):
            raise CannotWatchError(f"{mount} is a {kind} mount, which does not report every change")
