"""Small per-project caches. Losing one costs only time."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from workbench import __version__
from workbench.core.file_io import write_atomically
from workbench.core.folders import cache_folder, make_private
from workbench.files.digests import digest_of

T = TypeVar("T")


def load(root: Path, name: str, value: type[T]) -> dict[str, T]:
    try:
        content = _path(root, name).read_bytes()
        return msgspec.msgpack.decode(content, type=dict[str, value])  # type: ignore[valid-type]
    except (OSError, msgspec.DecodeError):
        return {}


def save(root: Path, name: str, entries: dict[str, T]) -> None:
    with suppress(OSError, UnicodeEncodeError):
        make_private(make_private(cache_folder()) / "projects")
        write_atomically(_path(root, name), msgspec.msgpack.encode(entries))


def _path(root: Path, name: str) -> Path:
    key = digest_of(os.fsencode(f"{__version__} {root}"))
    return cache_folder() / "projects" / f"{key}.{name}"
