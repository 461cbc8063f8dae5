"""A list of all that lies in some folders, ignored or not. It holds no file's content."""

import os
import stat
from collections.abc import Container, Iterable, Set
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.file_io import read_regular
from workbench.files.line_ends import LineEnds
from workbench.files.stamps import is_settled
from workbench.files.walk import ENVIRONMENT_MARK, VERSION_CONTROL_FOLDERS

MAX_ENTRIES_OF_IGNORED_FOLDER = 500
MAX_IGNORED_FILES = 20_000
"""Past this many, further ignored folders are not looked into."""
MAX_CHECKSUMS = 500
MAX_CHECKSUM_BYTES = 64 * 1024
_REPOSITORY_ENDINGS = tuple(f"/{name}" for name in VERSION_CONTROL_FOLDERS)
_CACHE_NAMES = ("__pycache__", "node_modules", ".DS_Store")
_CACHE_MARKS = ("CACHEDIR.TAG", ENVIRONMENT_MARK)


class Identity(NamedTuple):
    """What a file keeps when it is moved."""

    inode: int
    size: int
    modified_ns: int


class Inventory(msgspec.Struct):
    """By absolute path."""

    files: dict[str, Identity] = {}
    ignored: dict[str, int | None] = {}
    """Those of `files` that no turn keeps. A small one has a checksum, to know a copy by."""
    folders: dict[str, int] = {}
    """The mode of each that was looked into."""
    closed: dict[str, int] = {}
    """The inode of each that was not: a `.git`, a cache, or a large ignored folder."""
    line_ends: dict[str, LineEnds] = {}
    """For the tracked files whose bytes are not those of their blob."""


def identity_of(status: os.stat_result) -> Identity:
    return Identity(status.st_ino, status.st_size, status.st_mtime_ns)


def folder_mode(status: os.stat_result | None) -> int | None:
    """A folder's mode, and None for anything else."""
    return stat.S_IMODE(status.st_mode) if status and stat.S_ISDIR(status.st_mode) else None


def checksum(content: bytes) -> int:
    """Sum a file in sixteen bits, which tell a copy and give little of a secret away."""
    return crc32(content) & 0xFFFF


def is_cache(path: str) -> bool:
    """Whether a tool makes this again by itself, so that nobody misses it."""
    marks = (os.path.join(path, mark) for mark in _CACHE_MARKS)
    return os.path.basename(path) in _CACHE_NAMES or any(map(os.path.exists, marks))


def folders_above(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0] or "/") not in folders:
            folders.add(path)
    return folders


def take_inventory(
    roots: Iterable[str], watched: Set[str], skipped: Container[str], cancel: CancelToken
) -> Inventory:
    """List a tree around its `watched` files, less the `skipped` folders, each with its slash."""
    inventory, waiting = Inventory(), list(roots)
    in_use = folders_above(watched)
    while waiting:
        cancel.check()
        folder = waiting.pop()
        for path, status in _entries(folder):
            if f"{path}/" in skipped:
                continue
            if path.endswith(_REPOSITORY_ENDINGS):
                inventory.closed[path] = status.st_ino
            elif not stat.S_ISDIR(status.st_mode):
                inventory.files[path] = identity_of(status)
                if path not in watched:
                    inventory.ignored[path] = None
            elif path in in_use or (
                len(inventory.ignored) < MAX_IGNORED_FILES
                and (folder not in in_use or _is_small(path))
                and not (is_cache(path) or os.path.lexists(f"{path}/.git"))
            ):
                inventory.folders[path] = stat.S_IMODE(status.st_mode)
                waiting.append(path)
            else:
                inventory.closed[path] = status.st_ino
    for path in sorted(inventory.ignored, key=lambda path: path.count("/"))[:MAX_CHECKSUMS]:
        with suppress(OSError):
            if stat.S_ISREG(os.lstat(path).st_mode):
                inventory.ignored[path] = checksum(read_regular(path, MAX_CHECKSUM_BYTES))
    return inventory


def still_holds(inventory: Inventory, roots: Iterable[str], taken_ns: int) -> bool:
    """Whether nothing that it lists was touched since it was taken, and nothing came beside it."""
    found = 0
    for folder in (*roots, *inventory.folders):
        for path, status in _entries(folder):
            is_same = (
                inventory.files.get(path) == identity_of(status)
                or inventory.closed.get(path) == status.st_ino
                or path in inventory.folders
            )
            if not (is_same and is_settled(status, taken_ns)):
                return False
            found += 1
    return found == len(inventory.files) + len(inventory.folders) + len(inventory.closed)


def _entries(folder: str) -> Iterable[tuple[str, os.stat_result]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            try:
                yield entry.path, entry.stat(follow_symlinks=False)
            except OSError:
                continue


def _is_small(folder: str) -> bool:
    names = (name for _, folders, files in os.walk(folder) for name in (*folders, *files))
    return not is_cache(folder) and not any(islice(names, MAX_ENTRIES_OF_IGNORED_FOLDER, None))
