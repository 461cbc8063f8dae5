"""The one maker of unified diffs."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

CONTEXT_LINES = 3
# difflib's time grows with the square of this. Beyond it, the stretch shows as replaced whole.
MAX_COMPARED_LINES = 5000
_NO_FINAL_NEWLINE = "\n\\ No newline at end of file"


class Patch(NamedTuple):
    text: str
    """Unified hunks without a file header."""
    added: int
    removed: int


def patch_between(old: bytes, new: bytes) -> Patch | None:
    """None for a binary file. A BOM and line ends show only where they are part of the change."""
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


def unified_hunks(old: list[str], new: list[str], context: int = CONTEXT_LINES) -> Iterator[str]:
    """The lines of a unified diff, without its file header."""
    from difflib import unified_diff

    # difflib sees only the stretch that differs, so one edit in a long file is quick.
    same_start = _shared_start(old, new)
    same_end = _shared_start(old[same_start:][::-1], new[same_start:][::-1])
    skipped, tail = max(0, same_start - context), max(0, same_end - context)
    old, new = old[skipped : len(old) - tail], new[skipped : len(new) - tail]
    if min(len(old), len(new)) > MAX_COMPARED_LINES:
        yield f"@@ -{skipped + 1},{len(old)} +{skipped + 1},{len(new)} @@"
        yield from ("-" + line for line in old)
        yield from ("+" + line for line in new)
        return
    for line in islice(unified_diff(old, new, n=context, lineterm=""), 2, None):
        yield _shifted(line, skipped) if line.startswith("@@") else line


def _shifted(header: str, lines: int) -> str:
    spans = []
    for span in header.split()[1:3]:
        start, _, length = span[1:].partition(",")
        spans.append(f"{span[0]}{int(start) + lines},{length or 1}")
    return f"@@ {' '.join(spans)} @@"


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))
