"""Ranking names against a query whose letters appear in them in order."""

import re
from collections.abc import Iterator
from enum import IntEnum

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")


class Tier(IntEnum):
    EXACT = 0
    SAME_LETTERS = 1
    PREFIX = 2
    AT_A_WORD = 3
    WORD_STARTS = 4
    INSIDE_A_WORD = 5
    SCATTERED = 6


class FuzzyQuery:
    def __init__(self, query: str) -> None:
        self._query = query.strip().replace("::", ".")
        self.is_qualified = "." in self._query or " " in self._query
        self._letters = _fold(self._query) or self._query
        # Each step takes the next such letter and never backtracks, so the search is linear.
        steps = "".join(f"[^\\n{letter}]*+{letter}" for letter in map(re.escape, self._letters))
        self._line = re.compile(f"^{steps}.*", re.IGNORECASE | re.MULTILINE)
        self._tiers: dict[str, Tier] = {}

    def matches(self, names: str) -> Iterator[tuple[Tier, int, int]]:
        """The tier, the length and the line number (from 0) of each line that matches."""
        number = counted_to = 0
        for match in self._line.finditer(names if self._letters else ""):
            number += names.count("\n", counted_to, match.start())
            counted_to = match.start()
            if name := match.group():
                if name not in self._tiers:
                    self._tiers[name] = self._tier(name)
                yield self._tiers[name], len(name), number

    def _tier(self, name: str) -> Tier:
        if name.replace("::", ".") == self._query:
            return Tier.EXACT
        folded = _fold(name)
        if folded.startswith(self._letters):
            return Tier.SAME_LETTERS if folded == self._letters else Tier.PREFIX
        words = [word.lower() for word in _WORD.findall(name)]
        if any("".join(words[start:]).startswith(self._letters) for start in range(len(words))):
            return Tier.AT_A_WORD
        if self._spells_word_starts(words):
            return Tier.WORD_STARTS
        return Tier.INSIDE_A_WORD if self._letters in folded else Tier.SCATTERED

    def _spells_word_starts(self, words: list[str]) -> bool:
        """Whether the letters start its words, as `gqs` and `getqs` do for `get_query_set`."""
        reached = {0}
        for word in words:
            for start in list(reached):
                for length, letter in enumerate(word):
                    if self._letters[start + length : start + length + 1] != letter:
                        break
                    reached.add(start + length + 1)
        return len(self._letters) in reached


def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace(".", "").replace(":", "").replace(" ", "")
