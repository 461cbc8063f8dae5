"""Telling from `stat` alone that a file has not changed."""

import os
from typing import NamedTuple

NEVER_EQUAL = 0
ABSENT = 1

FINE_CLOCK_TICK_SECONDS = 0.05
COARSE_CLOCK_TICK_SECONDS = 2.5


class KeptStatus(NamedTuple):
    """What we read of a `stat` result, in a third of its memory. A walk keeps one for each file."""

    st_mode: int
    st_ino: int
    st_nlink: int
    st_size: int
    st_mtime_ns: int
    st_ctime_ns: int


Status = os.stat_result | KeptStatus


def kept(status: os.stat_result) -> KeptStatus:
    times = status.st_mtime_ns, status.st_ctime_ns
    return KeptStatus(status.st_mode, status.st_ino, status.st_nlink, status.st_size, *times)


class Stamp(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int
    """ctime, which no program can set back."""


def stamp_of(status: Status) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def signature_of(status: Status) -> int:
    """The stamp and the inode in one number."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def current_signature(path: str) -> int:
    try:
        return signature_of(os.stat(path))
    except OSError:
        return ABSENT


def is_settled(status: Status, read_at_ns: int) -> bool:
    """Whether any write after the read will show in `stat`.

    A second write within one tick of the file system's clock leaves the same times.
    """
    has_fractions = status.st_ctime_ns % 1_000_000_000
    tick = FINE_CLOCK_TICK_SECONDS if has_fractions else COARSE_CLOCK_TICK_SECONDS
    return read_at_ns - status.st_ctime_ns > tick * 1e9


def lasting_signature(status: Status, read_at_ns: int) -> int:
    """Sign a file. One that had not settled is signed so that the next sweep looks again."""
    return signature_of(status) if is_settled(status, read_at_ns) else NEVER_EQUAL
