"""Which words of a changed line differ from the line that it replaces."""

import os
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from rich.cells import cell_len

from workbench.service.diffs import DiffLine

MAX_COMPARED_LENGTH = 500
MIN_LIKENESS = 0.4
MIN_SHOWN_CHANGE = 4

_WORD = re.compile(r"\w+|\s+|.")


def counterparts(lines: Sequence[DiffLine]) -> dict[int, int]:
    """By position: the nth line of a removed block is set against the nth of the added one."""
    blocks = [(sign, list(at)) for sign, at in groupby(range(len(lines)), lambda n: lines[n].sign)]
    pairs: dict[int, int] = {}
    for (sign, removed), (next_sign, added) in pairwise(blocks):
        if (sign, next_sign) == ("-", "+"):
            pairs |= zip(removed, added, strict=False)
            pairs |= zip(added, removed, strict=False)
    return pairs


@lru_cache(256)
def start_showing_change(line: str, other: str, room: int) -> int:
    """Where to begin drawing a line so that its first difference is in view."""
    same = os.path.commonprefix([line, other])  # noqa: RUF071
    fits = cell_len(same[:room].expandtabs(4)) + MIN_SHOWN_CHANGE < room
    return 0 if fits or line == other else max(0, len(same) - room // 3)


def changed_stretches(line: str, other: str) -> list[tuple[int, int]]:
    """None where the two have so little in common that all would be marked."""
    if max(len(line), len(other)) > MAX_COMPARED_LENGTH:
        return []
    words, other_words = _WORD.findall(line), _WORD.findall(other)
    starts = list(accumulate(map(len, words), initial=0))
    opcodes = SequenceMatcher(None, words, other_words, autojunk=False).get_opcodes()
    same = sum(len("".join(words[a:b]).strip()) for kind, a, b, _, _ in opcodes if kind == "equal")
    if same < MIN_LIKENESS * min(len(line.strip()), len(other.strip())) / 2:
        return []
    return [(starts[a], starts[b]) for kind, a, b, _, _ in opcodes if kind != "equal" and b > a]
