"""The journal as a file: private to its owner, and replaced when it is damaged or goes missing.

A note beside it says that there has been a journal, and when one was last lost. Without it, a
deleted journal would look like a first run.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.core.file_io import exclusive_lock

_SIDE_FILES = ("-wal", "-shm")


class Loss(NamedTuple):
    noticed: float
    cause: str


def inode_of(path: Path) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def prepare_file(path: Path) -> None:
    """Make sure that the file exists, and that only its owner can read it."""
    if not (path.exists() and _note(path).exists()):
        with exclusive_lock(_lock(path)):
            if not path.exists():
                if _note(path).exists():
                    _move_away(path)
                    _note(path).write_text("was moved or deleted")
                path.touch(0o600)
            if not _note(path).exists():
                _note(path).touch()
    if path.is_file() and path.stat().st_mode & 0o077:
        for ending in ("", *_SIDE_FILES):
            with suppress(FileNotFoundError):
                os.chmod(f"{path}{ending}", 0o600)


def set_aside(path: Path, inode: int | None) -> str:
    """Rename a damaged journal, unless another process already has. Gives where it is now."""
    with exclusive_lock(_lock(path)):
        if inode_of(path) != inode:
            return "set aside"
        aside = _move_away(path)
        _note(path).write_bytes(os.fsencode(f"was damaged, and set aside as {aside}"))
        path.touch(0o600)
    return aside


def latest_loss(path: Path) -> Loss | None:
    with suppress(OSError):
        if cause := _note(path).read_text(errors="replace"):
            return Loss(_note(path).stat().st_mtime, cause)
    return None


def lost_files(path: Path) -> list[Path]:
    """The journals that were set aside, with their side files."""
    return list(path.parent.glob(f"{path.name}.lost-*"))


def _move_away(path: Path) -> str:
    """Set a journal aside with its side files, which SQLite would take for the new one's."""
    aside = f"{path}.lost-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    for ending in ("", *_SIDE_FILES):
        with suppress(FileNotFoundError):
            os.rename(f"{path}{ending}", f"{aside}{ending}")
    return aside


def _note(path: Path) -> Path:
    return path.with_name(".journal-note")


def _lock(path: Path) -> Path:
    return path.with_name(".journal-lock")
