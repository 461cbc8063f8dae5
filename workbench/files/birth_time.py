"""When a file was made, which neither a move nor an edit changes."""

import os
import struct
import sys
from collections.abc import Callable
from functools import cache

# From statx(2), which Python does not offer.
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_MASK_AND_BTIME = struct.Struct("=I76xqI164x")


def birth_time(path: str) -> float | None:
    """When a file was made, in seconds since the epoch. None where that is not kept."""
    if sys.platform == "darwin":
        return os.lstat(path).st_birthtime
    import ctypes

    answer, statx = ctypes.create_string_buffer(_MASK_AND_BTIME.size), _statx()
    if not statx or statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
        return None
    mask, seconds, nanoseconds = _MASK_AND_BTIME.unpack(answer.raw)
    return seconds + nanoseconds / 1e9 if mask & _STATX_BTIME and seconds else None


@cache
def _statx() -> Callable[..., int] | None:
    import ctypes

    return getattr(ctypes.CDLL(None), "statx", None)
