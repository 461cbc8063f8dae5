"""Pieces of source for answers."""

import re

from workbench.core.text import LINE_WIDTH, around

# Enough bytes on either side of a name to fill a line's width with four-byte characters.
_CONTEXT_BYTES = LINE_WIDTH * 4 + 4
MAX_CONTINUATION_CHARACTERS = 100
_BRACKET_OR_TEXT = re.compile(r"""[()\[\]{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")


def line_at(source: bytes, offset: int, name: str) -> str:
    """The line that holds a byte offset, cut around the name when long."""
    low, high = max(0, offset - _CONTEXT_BYTES), offset + _CONTEXT_BYTES
    before = source[low:offset].rpartition(b"\n")[2].decode("utf-8-sig", "replace")
    after = source[offset:high].partition(b"\n")[0].decode(errors="replace").removesuffix("\r")
    return around(before + after, len(before) + 1, len(name))


def rest_of_call(source: bytes, name_end: int) -> str | None:
    """The arguments that stand below a call's first line, as far as brackets tell."""
    if not source.startswith((b"(", b"!("), name_end):
        return None
    text = source[name_end : name_end + _CONTEXT_BYTES].decode(errors="replace")
    depth, end = 0, len(text)
    for token in _BRACKET_OR_TEXT.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0:
            end = token.end()
            break
    _, *below = text[:end].split("\n")
    joined = " ".join(" ".join(below).split()).replace("( ", "(").replace(", )", ")")
    if len(joined) > MAX_CONTINUATION_CHARACTERS:
        return joined[:MAX_CONTINUATION_CHARACTERS] + "…"
    return joined or None
