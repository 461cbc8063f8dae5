"""A file's change as numbered lines, for a person to read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class DiffLine(NamedTuple):
    sign: str
    """`+`, `-` or a space; `@` for the gap before a hunk, and `\\` for a remark."""
    text: str
    old: int
    new: int
    """Its number on each side, or that of the next line where the side lacks it."""


class FileChange(NamedTuple):
    path: str
    change: str
    """added, modified or deleted."""
    lines: list[DiffLine]
    before: Sequence[str]
    after: Sequence[str]
    """Each side's whole text, in which the lines that are not known are empty."""
    added: int
    removed: int
    note: str = ""


def file_change(
    path: str, change: str, patch: str, before: Sequence[str] = (), note: str = ""
) -> FileChange:
    """Prepare a diff for display. The text `before` it gets colours right inside a string."""
    lines = _numbered(patch)
    old = list(before)
    for line in lines:
        if line.sign in "- ":
            old += [""] * (line.old - len(old))
            old[line.old - 1] = line.text
    new: list[str] = []
    copied = 0
    for line in lines:
        if line.sign in "+- ":
            new += old[copied : line.old - 1]
            copied = max(copied, line.old - 1 if line.sign == "+" else line.old)
            new += [] if line.sign == "-" else [line.text]
    added, removed = (sum(line.sign == sign for line in lines) for sign in "+-")
    if not note and _has_lookalikes(patch):
        note = "Line ends or a BOM changed."
    return FileChange(path, change, lines, old, new + old[copied:], added, removed, note)


def _has_lookalikes(patch: str) -> bool:
    """Whether a removed line and an added one are drawn alike, though their bytes differ."""
    removed, added = (set(re.findall(f"(?m)^[{sign}](.*)", patch)) for sign in "-+")
    return not {*map(_drawn, removed - added)}.isdisjoint(map(_drawn, added - removed))


def _drawn(text: str) -> str:
    return text.removeprefix("\ufeff").removesuffix("\r")


def _numbered(patch: str) -> list[DiffLine]:
    lines: list[DiffLine] = []
    old = new = 0
    for text in patch.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        if hunk := _HUNK.match(text):
            # An empty side is numbered by the line before it.
            old, new = int(hunk[1]) + (hunk[2] == "0"), int(hunk[3]) + (hunk[4] == "0")
            lines.append(DiffLine("@", "", old, new))
        elif lines and text[:1] in ("+", "-", " "):
            lines.append(DiffLine(text[0], _drawn(text[1:]), old, new))
            old, new = old + (text[0] != "+"), new + (text[0] != "-")
        elif lines:
            lines.append(DiffLine("\\", text.removeprefix("\\ "), old, new))
    return lines[1:] if lines and lines[0].old <= 1 else lines
