"""A file's content and mode at one moment, and a name for that content."""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workbench.core.file_io import read_regular
from workbench.files.digests import TURN_DIGITS, digest_of
from workbench.files.stamps import Status, signature_of

MAX_FILE_BYTES = 2 * 1024 * 1024


class FileState(NamedTuple):
    digest: str
    content: bytes | None = None
    """None for a file that is absent, too large or unreadable, or whose content was not kept."""
    mode: int | None = None
    """As `stat` gives it. The content of a symlink is its target."""
    guessed: bool = False
    """The content is a commit's, standing in for a file that nobody saw at the time."""

    @property
    def is_absent(self) -> bool:
        return self.digest == ABSENT.digest

    @property
    def is_symlink(self) -> bool:
        return self.mode is not None and stat.S_ISLNK(self.mode)

    @property
    def is_unread(self) -> bool:
        return self.digest.startswith(_UNREAD)

    def same_as(self, other: "FileState") -> bool:
        """Whether two states are alike. A mode that is not known makes no difference."""
        modes_agree = self.mode is None or other.mode is None or self.mode == other.mode
        return self.digest == other.digest != UNKNOWN.digest and modes_agree


ABSENT = FileState("absent")
UNKNOWN = FileState("unknown")
_UNREAD = "stat "


def state_of(content: bytes, mode: int | None = None) -> FileState:
    return FileState(digest_of(content, TURN_DIGITS), content, mode)


def own_status(
    path: str | Path, resolve: Callable[[str], str] = os.path.realpath
) -> os.stat_result | None:
    """`lstat` a path, following no symlink on the way. For many paths, cache `resolve`."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    parent = os.path.dirname(path)
    return status if resolve(parent) == parent else None


def read_state(path: str | Path) -> FileState:
    """Read a file's state. A folder, or a file behind a symlinked one, counts as absent."""
    status = own_status(path)
    if status is None or stat.S_ISDIR(status.st_mode):
        return ABSENT
    try:
        if stat.S_ISLNK(status.st_mode):
            return state_of(os.fsencode(os.readlink(path)), stat.S_IFLNK)
        return state_of(read_regular(path, MAX_FILE_BYTES), status.st_mode)
    except OSError:
        return unread_state(status)


def unread_state(status: Status) -> FileState:
    return FileState(f"{_UNREAD}{signature_of(status)}", None, status.st_mode)
