"""Calls and definitions in syntax that the grammar could not read, told by their looks."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from typing import NamedTuple

from tree_sitter import Node, Tree

from workbench.index.parsing.named_calls import KEYWORDS, NamedCall
from workbench.languages.reading.source_text import readable

_WORD = r"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
_CANDIDATE = re.compile(
    r"(?<![\w$\x80-\xff])(?:(?:def|fn|fun|func|function|class|interface|trait|object)[ \t]++"
    rf"(?P<defined>{_WORD})(?!\.)|(?P<applied>{_WORD})(?=!?(?:(?:::)?<[^\n]{{0,120}}>)?[ \t]*+\())",
    re.A,
)
# What stands before the name in `static int *f(`, or nothing at all.
_TYPE_BEFORE = re.compile(
    r"(?![ \t]*(?:return|new|await|else|throw|yield|case|if|while|not)\b)"
    r"(?:[ \t]*\w[\w \t*&:<>,\[\]?]*[ \t*&:])?"
)
MAX_TYPE_LENGTH = 160


class Unread(NamedTuple):
    word: NamedCall
    may_be_call: bool
    may_be_definition: bool


def unread_names(trees: list[Tree], raw: str, known: Container[int]) -> list[Unread]:
    """Find the names that the query missed, given the offsets of the `known` ones."""
    unread = {}
    for root in (tree.root_node for tree in trees):
        candidates = {
            found.start(found.lastgroup): found
            for start, end in _damaged_lines(root, raw)
            for found in _CANDIDATE.finditer(raw, start, end)
            if found.lastgroup and found.start(found.lastgroup) not in known
        }
        for node in _leaves_at(root, sorted(candidates)):
            offset, (row, column) = node.start_byte, node.start_point
            found = candidates[offset]
            name = raw[offset : node.end_byte]
            is_name = node.type.endswith(("identifier", "name", "constant"))
            if is_name and node.end_byte == found.end() and name not in KEYWORDS:
                is_applied = found.lastgroup == "applied"
                is_typed = column < MAX_TYPE_LENGTH and _TYPE_BEFORE.fullmatch(
                    raw, offset - column, offset
                )
                defines = not is_applied or bool(is_typed)
                word = NamedCall(readable(name), offset, row, column)
                unread[offset] = Unread(word, is_applied, defines)
    return [unread[offset] for offset in sorted(unread)]


def _damaged_lines(root: Node, raw: str) -> Iterator[tuple[int, int]]:
    """The lines that an error touches, in order and each once."""
    reached = 0
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if not (node.is_error or node.is_missing):
            pending += [child for child in reversed(node.children) if child.has_error]
        elif node.end_byte >= reached:
            start = max(reached, node.start_byte - node.start_point[1])
            reached = raw.find("\n", node.end_byte) + 1 or len(raw) + 1
            yield start, reached


def _leaves_at(root: Node, offsets: list[int]) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        first = bisect_left(offsets, node.start_byte)
        if first < len(offsets) and offsets[first] < node.end_byte:
            if node.child_count:
                pending += node.children
            elif offsets[first] == node.start_byte:
                yield node
