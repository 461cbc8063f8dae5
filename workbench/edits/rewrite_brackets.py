"""Bracketing what a rewrite inserts, where the code around it would otherwise take it apart.

The result is parsed. `1 + 2` is no node of `1 + 2 * 2`, so it is tried in brackets, and they stay
if they make it one. No table of operators is needed, and so this holds in every language.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from workbench.edits.plan import Splice
from workbench.languages.lax_nestings import is_lax_nesting

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_ROUNDS = 4

LITERAL = re.compile(r"string|heredoc|nowdoc|text_block")
_STATEMENT = re.compile(r"(?:statement|block|declaration|definition)$")
_JAVASCRIPT = ("javascript", "typescript", "tsx")
_COMMA_OPERATORS = ("sequence_expression", "comma_expression")


@dataclass(eq=False)
class Piece:
    """A part of the new text: a capture, the text between two, or a whole replacement."""

    text: bytes = b""
    parts: list["Piece"] = field(default_factory=list)
    kind: str | None = None
    """The type of the one node that it was, or that it replaces."""
    is_bracketed: bool = False
    span: tuple[int, int] = (0, 0)
    """Where it was last written, with its brackets and without the space around it."""

    def write(self, output: bytearray) -> None:
        start = len(output)
        output += self.text
        for part in self.parts:
            part.write(output)
        written = output[start:]
        first, last = len(output) - len(written.lstrip()), start + len(written.rstrip())
        if self.is_bracketed:
            output.insert(last, ord(")"))
            output.insert(start, ord("("))
            first, last = start, last + 2
            for part in self.parts:
                part.span = (part.span[0] + 1, part.span[1] + 1)
        self.span = (first, last)


@dataclass(eq=False)
class Replacement:
    """What is to stand between two offsets of a file."""

    start: int
    end: int
    whole: Piece

    @property
    def captures(self) -> list[Piece]:
        """Those that were one node."""
        return [part for part in self.whole.parts if part.kind]

    def splice(self) -> Splice:
        self.whole.write(text := bytearray())
        return Splice(self.start, self.end, bytes(text))


class Bracketing:
    """Fits the replacements of one file, with a few parses however many they are."""

    def __init__(self, source: bytes, parse: Callable[[bytes], "Node"], language: str) -> None:
        self._source, self._parse, self._language = source, parse, language
        self._replacements: Sequence[Replacement] = ()
        self._text = b""

    def fit(self, replacements: Sequence[Replacement]) -> list[Replacement]:
        """Add the brackets that are needed, and return the replacements that none can mend."""
        self._replacements = replacements
        self._read()
        # A shell's brackets start another shell.
        if self._language != "bash":
            self._bracket([piece for each in replacements for piece in each.captures])
            self._bracket([each.whole for each in replacements])
            # Brackets around the whole may have made those inside it needless.
            inside = [p for each in replacements if each.whole.is_bracketed for p in each.captures]
            self._set([piece for piece in inside if piece.is_bracketed], False)
            self._bracket(inside)
        return [
            each for each in replacements if any(map(self._is_torn, (each.whole, *each.captures)))
        ]

    def _bracket(self, pieces: list[Piece]) -> None:
        for _ in range(MAX_ROUNDS):
            doubtful = list(filter(self._is_doubtful, pieces))
            self._set(doubtful, True)
            in_vain = [piece for piece in doubtful if not self._is_mended(piece)]
            self._set(in_vain, False)
            if len(in_vain) == len(doubtful):
                return
            pieces = [piece for piece in pieces if not piece.is_bracketed]

    def _set(self, pieces: list[Piece], is_bracketed: bool) -> None:
        for piece in pieces:
            piece.is_bracketed = is_bracketed
        if pieces:
            self._read()

    def _read(self) -> None:
        output, position = bytearray(), 0
        for each in self._replacements:
            output += self._source[position : each.start]
            each.whole.write(output)
            position = each.end
        self._text = bytes(output) + self._source[position:]
        self._root = self._parse(self._text)

    def _cover(self, piece: Piece) -> "Node":
        return self._root.descendant_for_byte_range(*piece.span) or self._root

    def _is_doubtful(self, piece: Piece) -> bool:
        cover = self._cover(piece)
        if piece.span[0] >= piece.span[1] or _STATEMENT.search(piece.kind or ""):
            return False
        if _is_beside_error(cover) or self._opens_like_something_else(piece):
            return True
        if cover.byte_range == piece.span:
            return is_lax_nesting(self._language, cover)
        if _is_text(cover):
            # `1` is lost in the number `1.`, but a name may be meant as a part of another.
            return not (piece.text.isalpha() or LITERAL.search(cover.type))
        run = self._siblings(piece)
        return run is None or not (_are_statements(run) or _is_macro_argument(run))

    def _opens_like_something_else(self, piece: Piece) -> bool:
        """Whether a language sees a comment or a block begin, where its grammar does not."""
        start, node = piece.span[0], self._cover(piece)
        if not (piece.kind and self._language in _JAVASCRIPT and self._text[start] == ord("{")):
            return self._text[start - 1 : start + 1] == b"/*"
        while node.type != "expression_statement" and node.parent:
            node = node.parent
        is_first = node.type == "expression_statement" and node.start_byte == start
        return is_first or self._text[max(0, start - 200) : start].rstrip().endswith(b"=>")

    def _is_mended(self, piece: Piece) -> bool:
        node = self._cover(piece)
        if node.byte_range != piece.span or _is_beside_error(node):
            return False
        # A replacement `a, b` means two items. And the brackets of a call do not group.
        is_list = piece.parts and any(each.type in _COMMA_OPERATORS for each in node.children)
        return not (is_list or re.search("argument|parameter", node.type))

    def _is_torn(self, piece: Piece) -> bool:
        """Whether a node holds a part of it and code beside it. Syntax errors are told later."""
        cover = self._cover(piece)
        if piece.span[0] >= piece.span[1] or cover.byte_range == piece.span or _is_text(cover):
            return False
        return not (cover.has_error or self._siblings(piece))

    def _siblings(self, piece: Piece) -> "list[Node] | None":
        """The nodes of one parent that make it up, if there are such."""
        start, end = piece.span
        leaves = [self._root.descendant_for_byte_range(at, at + 1) for at in (start, end - 1)]
        if not (leaves[0] and leaves[1]) or leaves[1].end_byte > end:
            return None
        # A comment at its end may hang anywhere in the tree.
        while "comment" in leaves[1].type and leaves[1].start_byte > start:
            end = start + len(self._text[start : leaves[1].start_byte].rstrip())
            leaves[1] = self._root.descendant_for_byte_range(end - 1, end) or self._root
        cover = self._root.descendant_for_byte_range(start, end) or self._root
        if cover.byte_range == (start, end):
            return [cover]
        run = list(_children_between(cover, start, end))
        if not run or run[0].start_byte < start:
            return None
        return None if self._text[end : run[-1].end_byte].strip(b"; \t\r\n") else run


def _children_between(parent: "Node", start: int, end: int) -> Iterator["Node"]:
    child = parent.first_child_for_byte(start)
    while child and child.start_byte < end:
        yield child
        child = child.next_sibling


def _is_text(node: "Node") -> bool:
    """Whether what lies inside it is a part of a word, a string or a comment."""
    return not node.child_count or bool(LITERAL.search(node.type)) or "comment" in node.type


def _is_beside_error(node: "Node") -> bool:
    around = (node.parent, node.prev_sibling, node.next_sibling)
    return node.has_error or any(each and each.is_error for each in around)


def _are_statements(run: Sequence["Node"]) -> bool:
    """Whether each stands on its own line, unlike the parts of the chain `a < b < c`."""
    code = [node for node in run if node.type.strip() and not node.is_extra]
    return all(
        one.is_named and other.is_named and one.end_point[0] < other.start_point[0]
        for one, other in pairwise(code)
    )


def _is_macro_argument(run: Sequence["Node"]) -> bool:
    """Whether tokens that the grammar leaves unparsed fill all the room between two commas."""
    before, after = run[0].prev_sibling, run[-1].next_sibling
    is_alone = all(node and node.type in "([{,;}])" for node in (before, after))
    return is_alone and all(node.type != "," for node in run)
