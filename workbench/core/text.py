"""Small helpers for showing code and counts."""

import codecs
import re
from collections.abc import Iterable

LINE_WIDTH = 240

# C0 and C1 controls but tab and newline, bidi overrides, and what a non-UTF-8 name decodes to.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal. Each character keeps its position."""
    return _UNPRINTABLE.sub(_stand_in, text)


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match.group())
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def is_utf8(name: str) -> bool:
    """Whether a file name's bytes were UTF-8. If not, it holds lone surrogates."""
    return name.encode(errors="replace").decode() == name


def around(line: str, column: int, length: int = 0, width: int = LINE_WIDTH) -> str:
    """A line, cut around the `length` characters at `column` (from 1) when it is long."""
    if len(line) <= width:
        return line
    start = max(0, min(column - 1 - max(0, width - length) // 2, len(line) - width))
    end = start + width
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def source_lines(source: bytes) -> list[str]:
    """Split only where tree-sitter and ripgrep count a line, unlike `splitlines`."""
    text = source.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
    return text.replace("\r\n", "\n").split("\n")


def count(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some(names: Iterable[str], shown: int = 5) -> str:
    """A list for a sentence: "a, b and 12 more"."""
    listed = list(names)
    rest = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + rest
