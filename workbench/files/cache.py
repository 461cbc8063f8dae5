"""Small per-project caches. Losing one costs only time."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from workbench import __version__
from workbench.core.file_io import write_atomically
from workbench.core.folders import cache_folder, make_private
from workbench.files.digests import digest_of

T = TypeVar("T")

PRUNE_INTERVAL_SECONDS = 86_400
MAX_UNUSED_SECONDS = 30 * 86_400


def load(root: Path, name: str, value: type[T]) -> dict[str, T]:
    try:
        path = _path(root, name)
        content = path.read_bytes()
        if time.time() - path.stat().st_mtime > PRUNE_INTERVAL_SECONDS:
            path.touch()
        return msgspec.msgpack.decode(content, type=dict[str, value])  # type: ignore[valid-type]
    except (OSError, msgspec.DecodeError):
        return {}


def save(root: Path, name: str, entries: dict[str, T]) -> None:
    with suppress(OSError, UnicodeEncodeError):
        make_private(make_private(cache_folder()) / "projects")
        write_atomically(_path(root, name), msgspec.msgpack.encode(entries))
        _prune()


def _prune() -> None:
    """Remove what no project has used for a while, also in the folder of earlier releases."""
    marker, now = cache_folder() / "projects" / "pruned", time.time()
    if marker.exists() and now - marker.stat().st_mtime < PRUNE_INTERVAL_SECONDS:
        return
    marker.touch()
    for folder in (marker.parent, cache_folder() / "cargo"):
        for path in folder.glob("*"):
            with suppress(OSError):
                if now - path.stat().st_mtime > MAX_UNUSED_SECONDS:
                    path.unlink()


def _path(root: Path, name: str) -> Path:
    key = digest_of(os.fsencode(f"{__version__} {root}"))
    return cache_folder() / "projects" / f"{key}.{name}"
