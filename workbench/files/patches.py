"""The one maker of unified diffs."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

CONTEXT_LINES = 3
MAX_UNSPLIT_LINES = 500
# difflib's time grows with the square of this. A longer stretch that cannot be parted is replaced.
MAX_COMPARED_LINES = 5000
_NO_FINAL_NEWLINE = "\n\\ No newline at end of file"


class Patch(NamedTuple):
    text: str
    """Unified hunks without a file header."""
    added: int
    removed: int


def patch_between(old: bytes, new: bytes) -> Patch | None:
    """Diff two texts, or give None for binary. A BOM and line ends show only if changed."""
    if b"\0" in old or b"\0" in new:
        return None
    texts = [content.decode(errors="surrogateescape") for content in (old, new)]
    sides = [text for text in texts if text]
    if all(text.startswith("\ufeff") for text in sides):
        texts = [text.removeprefix("\ufeff") for text in texts]
    if all(text.count("\n") == text.count("\r\n") for text in sides):
        texts = [text.replace("\r\n", "\n") for text in texts]
    old_lines, new_lines = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
    if old and new and old.endswith(b"\n") != new.endswith(b"\n"):
        unfinished = new_lines if old.endswith(b"\n") else old_lines
        unfinished[-1:] = ["".join(unfinished[-1:]) + _NO_FINAL_NEWLINE]
    lines = list(unified_hunks(old_lines, new_lines))
    text = "\n".join(lines).encode(errors="surrogateescape").decode(errors="replace")
    return Patch(text, sum(line[0] == "+" for line in lines), sum(line[0] == "-" for line in lines))


def unified_hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """The lines of a unified diff, without its file header."""
    return (line.rstrip("\0") for line in _hunks(old, new, 0, 0))


def _hunks(old: list[str], new: list[str], old_offset: int, new_offset: int) -> Iterator[str]:
    """Find the hunks. difflib sees only short stretches, so a long file is quick."""
    from difflib import unified_diff

    same_start = _shared_start(old, new)
    same_end = _shared_start(old[same_start:][::-1], new[same_start:][::-1])
    skipped, tail = max(0, same_start - CONTEXT_LINES), max(0, same_end - CONTEXT_LINES)
    old, new = old[skipped : len(old) - tail], new[skipped : len(new) - tail]
    old_offset, new_offset = old_offset + skipped, new_offset + skipped
    shorter = min(len(old), len(new))
    if shorter > MAX_UNSPLIT_LINES and (cut := _common_point(old, new)):
        at_old, at_new = cut
        first_old, first_new = (
            _pinned(half, 0, CONTEXT_LINES) for half in (old[:at_old], new[:at_new])
        )
        yield from _hunks(first_old, first_new, old_offset, new_offset)
        yield from _hunks(old[at_old:], new[at_new:], old_offset + at_old, new_offset + at_new)
    elif shorter > MAX_COMPARED_LINES:
        yield f"@@ -{old_offset + 1},{len(old)} +{new_offset + 1},{len(new)} @@"
        yield from ("-" + line for line in old)
        yield from ("+" + line for line in new)
    else:
        ends = (same_start - skipped, same_end - tail)
        lines = unified_diff(_pinned(old, *ends), _pinned(new, *ends), n=CONTEXT_LINES, lineterm="")
        for line in islice(lines, 2, None):
            is_header = line.startswith("@@")
            yield _shifted(line, old_offset, new_offset) if is_header else line


def _pinned(lines: list[str], first: int, last: int) -> list[str]:
    """Make the context at both ends unique with NULs, so that no change slides into it."""
    middle = lines[first : len(lines) - last]
    context = [*lines[:first], *lines[len(lines) - last :]]
    marked = [line + "\0" * (number + 1) for number, line in enumerate(context)]
    return [*marked[:first], *middle, *marked[first:]]


def _common_point(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """A place in each, amid lines that stand just once in both, where the diff can be parted."""
    in_old, in_new = _unique_runs(old), _unique_runs(new)
    pairs = [(place, in_new[run]) for run, place in in_old.items() if run in in_new]
    # The pair whose shift is the median lies in no moved block, unless most of the file moved.
    central = pairs[len(pairs) // 4 : len(pairs) - len(pairs) // 4]
    central.sort(key=lambda pair: pair[1] - pair[0])
    return central[len(central) // 2] if central else None


def _unique_runs(lines: list[str]) -> dict[tuple[str, ...], int]:
    """Runs long enough to be the context on both sides of their middle, each with that middle."""
    runs = list(zip(*(lines[start:] for start in range(2 * CONTEXT_LINES)), strict=False))
    counts = Counter(runs)
    return {run: start + CONTEXT_LINES for start, run in enumerate(runs) if counts[run] == 1}


def _shifted(header: str, old_offset: int, new_offset: int) -> str:
    spans = []
    for span, offset in zip(header.split()[1:3], (old_offset, new_offset), strict=True):
        start, _, length = span[1:].partition(",")
        spans.append(f"{span[0]}{int(start) + offset},{length or 1}")
    return f"@@ {' '.join(spans)} @@"


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))
