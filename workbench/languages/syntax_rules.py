"""Where a grammar rejects valid code, so that an error there proves nothing."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node


class Mistake(NamedTuple):
    message: str
    line: int
    column: int


class SyntaxRules:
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
