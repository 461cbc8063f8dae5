"""What a tree looked like when it was last seen, as far as `stat` can vouch for it."""

import os

import msgspec

NEVER_EQUAL = 0
ABSENT = 1


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A source file. It is pending until it has a `content` or is `skipped`."""

    signature: int
    size: int
    hard_linked: bool
    content: int = 0
    skipped: str | None = None


class Layout(msgspec.Struct):
    """While these signatures hold, a walk would list the same files."""

    folders: dict[str, int] = {}
    ignore_files: dict[str, int] = {}
    outer_rules: dict[str, int] = {}
    """Files that bear on what is ignored, in places that are not watched."""
    manifests: set[str] = set()
    unreadable: dict[str, str] = {}


class Snapshot(msgspec.Struct):
    layout: Layout = msgspec.field(default_factory=Layout)
    files: dict[str, Entry] = {}


def signature_of(status: os.stat_result) -> int:
    """ctime is in it because no program can set that back."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def current_signature(path: str) -> int:
    try:
        return signature_of(os.stat(path))
    except OSError:
        return ABSENT


def lasting_signature(status: os.stat_result, read_at_ns: int) -> int:
    """A second write within one tick of the file system's clock would leave the same signature.

    So a file that changed just before it was read gets one that makes the next sweep look again.
    """
    tick_ns = 50_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_500_000_000
    return signature_of(status) if read_at_ns - status.st_ctime_ns > tick_ns else NEVER_EQUAL
