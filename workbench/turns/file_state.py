"""A file's content at one moment, and a name for it."""

import os
from pathlib import Path
from typing import NamedTuple

from workbench.core.files import read_regular

MOST_FILE_BYTES = 1024 * 1024


class FileState(NamedTuple):
    digest: str
    content: bytes | None = None
    """None for a file that is absent, too large or unreadable, or whose content was not kept."""


ABSENT = FileState("absent")
UNKNOWN = FileState("unknown")


def state_of(content: bytes) -> FileState:
    from hashlib import sha256

    return FileState(sha256(content).hexdigest()[:32], content)


def read_state(path: str | Path) -> FileState:
    try:
        return state_of(read_regular(path, MOST_FILE_BYTES))
    except OSError:
        try:
            return unread_state(os.stat(path))
        except OSError:
            return ABSENT


def unread_state(status: os.stat_result) -> FileState:
    return FileState(f"stat {signature_of(status)}")


def signature_of(status: os.stat_result) -> int:
    """ctime is in it because no program can set that back."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
