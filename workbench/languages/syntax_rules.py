"""Where a grammar rejects valid code, so that an error there proves nothing."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node


class Mistake(NamedTuple):
    message: str
    line: int
    column: int


class SyntaxRules:
    EVERYWHERE = "^"
    """As `gaps`: most errors are false, so that only unpaired brackets count."""

    def __init__(
        self,
        gaps: str | None = None,
        misread: bytes | None = None,
        checkers: Sequence[list[str]] = (),
    ) -> None:
        self.gaps = gaps
        """Matches a line that the grammar may reject though it is valid."""
        self.misread = misread
        """Matches a statement that the grammar ends too early, which spoils those after it."""
        self.checkers = checkers
        """Commands that accept valid source on stdin, and run none of it."""

    def settled(self, before: bytes | None, after: bytes) -> list[Mistake] | None:
        """The errors that an edit introduced, where that can be told without the grammar."""
        return None

    def respelt(self, source: bytes) -> bytes:
        """Put forms that the grammar rejects as ones that it knows, each at its offset."""
        return source

    def brackets_pair(self, root: "Node", source: bytes) -> bool:
        """Whether the brackets pair, as in all valid code, whatever a grammar makes of it."""
        tally: Counter[str] = Counter()
        stack = [root]
        while stack:
            node = stack.pop()
            stack += node.children
            if not (node.is_named or node.is_missing):
                tally.update(node.type)
        return is_balanced(tally)


def is_balanced(tally: Counter[str]) -> bool:
    return all(tally[opening] == tally[closing] for opening, closing in ("()", "[]", "{}"))
