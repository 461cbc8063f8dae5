"""A file's `stat` in one number, to tell a change without reading it."""

import os

NEVER_EQUAL = 0
ABSENT = 1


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
