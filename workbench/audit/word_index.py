"""Finding the few things that share rare words with another, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class WordIndex(Generic[Item]):
    def __init__(self, entries: Iterable[tuple[Item, Iterable[str]]]) -> None:
        self._holders: defaultdict[str, list[Item]] = defaultdict(list)
        for item, words in entries:
            for word in set(words):
                self._holders[word].append(item)

    def holding(self, word: str) -> list[Item]:
        return self._holders.get(word, [])

    def rarest_first(self, words: Iterable[str]) -> list[str]:
        return sorted(set(words), key=lambda word: (len(self.holding(word)), word))
