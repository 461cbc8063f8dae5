"""A file's change as numbered lines, for a person to read."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from workbench.core.text import source_lines
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.file_rows import change_of, patch_of

MAX_REMEMBERED_CHANGES = 1000
NO_TEXT = "The journal does not have its text."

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
    note: str
    marks: dict[int, str]
    """For each changed line's position, a name that outlasts edits elsewhere in the file."""
    hunks: list[range]
    """The positions from each hunk's first changed line to its last."""

    def changed(self, hunk: range | None = None) -> list[DiffLine]:
        return [self.lines[n] for n in hunk or self.marks if n in self.marks]


# While an agent works, the same diffs are asked for after each of its steps.
@lru_cache(MAX_REMEMBERED_CHANGES)
def change_between(versions: FileVersions) -> FileChange:
    path, before, after = str(versions.path), versions.before, versions.after
    change, old, new = change_of(versions), before.content or b"", after.content or b""
    if (patch := patch_of(versions)) is None:
        note = "It is a binary file." if versions.is_known else NO_TEXT
        return file_change(path, change, "", note=note)
    note = ""
    if before.mode and after.mode and before.mode != after.mode:
        note = f"Its mode went from {before.mode & 0o777:o} to {after.mode & 0o777:o}."
    elif old and new and (b"\r\n" in old) != (b"\r\n" in new):
        note = "Its line ends changed."
    return file_change(path, change, patch.text, source_lines(old), note)


def without_hunk(before: bytes, after: bytes, lines: Sequence[DiffLine]) -> bytes:
    """Give `after` with one hunk as it was `before`. `lines` are that hunk's changed ones."""
    # The diff shows neither a BOM nor a missing last line end that both sides share.
    bom = codecs.BOM_UTF8 * all(each.startswith(codecs.BOM_UTF8) for each in (before, after))
    end = b"\r\n" if b"\r\n" in after else b"\n"
    end *= not any(each.endswith(b"\n") or not each for each in (before, after))
    old, new = (io.BytesIO(each.removeprefix(bom) + end).readlines() for each in (before, after))
    first, last = lines[0], lines[-1]
    restored = old[first.old - 1 : last.old - (last.sign == "+")]
    new[first.new - 1 : last.new - (last.sign == "-")] = restored
    return bom + b"".join(new).removesuffix(end)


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
    if _has_lookalikes(patch):
        note = f"Line ends or a BOM changed. {note}".strip()
    new += old[copied:]
    hunks = list(_hunks(lines))
    return FileChange(path, change, lines, old, new, added, removed, note, _marks(lines), hunks)


def _marks(lines: Sequence[DiffLine]) -> dict[int, str]:
    """Name each changed line by its place in the old file, its text and the line above it."""
    marks, above = {}, ""
    repeats: Counter[str] = Counter()
    for position, line in enumerate(lines):
        if line.sign in "+-":
            words = f"{line.old}{line.sign}{line.text}\n{above}"
            repeats[words] += 1
            numbered = f"{repeats[words]} {words}".encode()
            marks[position] = blake2b(numbered, digest_size=6).hexdigest()
        above = line.text
    return marks


def _hunks(lines: Sequence[DiffLine]) -> Iterator[range]:
    changed: list[int] = []
    for position, sign in enumerate([*(line.sign for line in lines), "@"]):
        if sign in "+-":
            changed.append(position)
        elif sign == "@" and changed:
            yield range(changed[0], changed[-1] + 1)
            changed = []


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
