"""Which of the assignments to a variable may have given it its value at some place."""

from collections.abc import Collection
from typing import NamedTuple

from tree_sitter import Node

MAX_ANCESTORS = 200


class FlowNodes(NamedTuple):
    """Node types, by what they do to the order of events."""

    assignments: Collection[str] = ()
    """Their value is worked out before their names are bound."""
    branches: Collection[str] = ()
    """What is in them may not run."""
    loops: Collection[str] = ()
    functions: Collection[str] = ()


class Write(NamedTuple):
    name: Node
    start: int
    """From here on it has happened."""
    certain_until: int
    """The end of its branch, up to which it has happened for sure."""
    loops: list[tuple[int, int]]
    function: tuple[int, int]


def write_at(root: Node, name: Node, kinds: FlowNodes) -> Write:
    start, until, function = name.end_byte, root.end_byte, (0, root.end_byte)
    loops: list[tuple[int, int]] = []
    node: Node | None = root
    for _ in range(MAX_ANCESTORS):
        if node is None or node == name:
            break
        kind = node.type
        if kind in kinds.assignments:
            start = node.end_byte
        elif kind in kinds.functions:
            start, until, loops, function = name.end_byte, node.end_byte, [], node.byte_range
        elif kind in kinds.loops:
            start, until = name.end_byte, node.end_byte
            loops.append(node.byte_range)
        elif kind in kinds.branches:
            until = node.end_byte
        node = node.child_with_descendant(name)
    return Write(name, start, until, loops, function)


def reaching(writes: list[Write], offset: int, function_start: int) -> list[Node]:
    """`function_start` is that of the innermost function around the offset."""
    certain = [each for each in writes if each.start <= offset < each.certain_until]
    last = max(certain, key=lambda each: each.start, default=None)
    since = last.start if last else 0

    def reaches(write: Write) -> bool:
        if last and write.function != last.function and last.function[0] < function_start:
            return True  # another closure may run at any time
        if write.start < since:
            return False
        # A closure may run after any later assignment, and a loop comes round again.
        is_closure = write.function[0] < function_start
        loops = (start for start, end in write.loops if start <= offset < end)
        return write.start <= offset or is_closure or any(start >= since for start in loops)

    return [each.name for each in writes if reaches(each)]
