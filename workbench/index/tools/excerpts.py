"""Pieces of source for answers."""

from workbench.core.text import LINE_WIDTH, around

# Enough bytes on either side of a name to fill a line's width with four-byte characters.
_REACH = LINE_WIDTH * 4 + 4


def line_at(source: bytes, offset: int, name: str) -> str:
    """The line that holds a byte offset, cut around the name when long."""
    low, high = max(0, offset - _REACH), offset + _REACH
    before = source[low:offset].rpartition(b"\n")[2].decode("utf-8-sig", "replace")
    after = source[offset:high].partition(b"\n")[0].decode(errors="replace").removesuffix("\r")
    return around(before + after, len(before) + 1, len(name))
