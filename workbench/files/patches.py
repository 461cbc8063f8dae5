"""The bounded patch that the journal keeps of each file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.journal.records import Change, Origin, TurnFile
from workbench.turns.file_state import ABSENT, FileState

MOST_PATCH_CHARACTERS = 16_000
CONTEXT_LINES = 3
# difflib's time grows with the square of this. Beyond it, the stretch shows as replaced whole.
MOST_COMPARED_LINES = 5000


def describe(path: Path, origin: Origin, before: FileState, after: FileState) -> TurnFile:
    change: Change = "deleted" if after == ABSENT else "added" if before == ABSENT else "modified"
    old, new = (b"" if state == ABSENT else state.content for state in (before, after))
    if old is None or new is None or b"\0" in old or b"\0" in new:
        return TurnFile(str(path), change, origin, None)
    patch = "\n".join(_hunks(_lines(old), _lines(new)))
    if len(patch) > MOST_PATCH_CHARACTERS:
        left_out = patch.count("\n", MOST_PATCH_CHARACTERS)
        patch = f"{patch[:MOST_PATCH_CHARACTERS]}\n[... patch cut, {left_out:,} lines left out]"
    return TurnFile(str(path), change, origin, patch)


def _lines(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    from difflib import SequenceMatcher

    same_start = _shared(old, new)
    same_end = _shared(old[same_start:][::-1], new[same_start:][::-1])
    skip, tail = max(0, same_start - CONTEXT_LINES), max(0, same_end - CONTEXT_LINES)
    old, new = old[skip : len(old) - tail], new[skip : len(new) - tail]
    if old == new:
        return
    groups: Iterable[Sequence[tuple[str, int, int, int, int]]]
    if min(len(old), len(new)) > MOST_COMPARED_LINES:
        groups = [[("replace", 0, len(old), 0, len(new))]]
    else:
        groups = SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES)
    for group in groups:
        removed = _span(skip + group[0][1], skip + group[-1][2])
        yield f"@@ -{removed} +{_span(skip + group[0][3], skip + group[-1][4])} @@"
        for action, old_start, old_end, new_start, new_end in group:
            sign = " " if action == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_end])
            if action != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _shared(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
