"""Which of the files that are not indexed yet a question needs. Equal selections are met once."""

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import Protocol

import msgspec

from workbench.index.indexing.reading import Source


class FileSelection(Hashable, Protocol):
    def wants(self, source: Source) -> bool: ...


class Mentioning(msgspec.Struct, frozen=True):
    """The files that hold one of the words. With no word, only the files to skip are found."""

    words: tuple[str, ...] = ()

    def wants(self, source: Source) -> bool:
        return any(_word_pattern(word).search(source.text) for word in self.words)


def mentioning(word: str) -> Mentioning:
    return Mentioning((word,))


@lru_cache(maxsize=256)
def _word_pattern(word: str) -> re.Pattern[bytes]:
    if word.startswith("operator") and not word.isidentifier():
        word = "operator"  # C++ allows spaces before the sign
    # The boundary before the word is left out: starting with a literal keeps the search fast.
    return re.compile(re.escape(word.encode()) + (rb"(?!\w)" if word[-1:].isalnum() else b""))
