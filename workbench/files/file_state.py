"""A file's content at one moment, and a name for it."""

import os
from pathlib import Path
from typing import NamedTuple

from workbench.core.file_io import read_regular
from workbench.files.digests import TURN_DIGITS, digest_of
from workbench.files.stamps import signature_of

MAX_FILE_BYTES = 1024 * 1024


class FileState(NamedTuple):
    digest: str
    content: bytes | None = None
    """None for a file that is absent, too large or unreadable, or whose content was not kept."""


ABSENT = FileState("absent")
UNKNOWN = FileState("unknown")


def state_of(content: bytes) -> FileState:
    return FileState(digest_of(content, TURN_DIGITS), content)


def read_state(path: str | Path) -> FileState:
    try:
        return state_of(read_regular(path, MAX_FILE_BYTES))
    except OSError:
        try:
            return unread_state(os.stat(path))
        except OSError:
            return ABSENT


def unread_state(status: os.stat_result) -> FileState:
    return FileState(f"stat {signature_of(status)}")
