"""Small per-project caches. Losing one costs only time."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from workbench import __version__
from workbench.core.file_io import write_atomically
from workbench.core.project_cache import PRUNE_INTERVAL_SECONDS, cache_of, make_cache_of

T = TypeVar("T")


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
        make_cache_of(root)
        write_atomically(_path(root, name), msgspec.msgpack.encode(entries))


def _path(root: Path, name: str) -> Path:
    return cache_of(root) / f"{__version__}.{name}"
