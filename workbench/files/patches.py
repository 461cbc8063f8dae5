"""The one maker of unified diffs."""

from collections.abc import Iterator
from itertools import islice

CONTEXT_LINES = 3
# difflib's time grows with the square of this. Beyond it, the stretch shows as replaced whole.
MAX_COMPARED_LINES = 5000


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
