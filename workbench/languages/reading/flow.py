"""What holds of a variable at some place: which assignments reach it, and which tests passed."""

import re
from collections.abc import Collection
from typing import NamedTuple

from tree_sitter import Node, Tree

MAX_ANCESTORS = 200
MAX_NAME = 60

_LAST_WORD = re.compile(r"(?<![\w$.])([\w$]++)\Z")


class FlowNodes(NamedTuple):
    """Node types, by what they do to the order of events."""

    assignments: Collection[str] = ()
    """Their value is worked out before their names are bound."""
    branches: Collection[str] = ()
    """What is in them may not run."""
    loops: Collection[str] = ()
    functions: Collection[str] = ()
    class_test: tuple[str, str] = ("", "")
    """The node type of a test of a variable's class, and its text, with `{}` for the variable."""


class Assignment(NamedTuple):
    name: Node
    start: int
    """From here on it has happened."""
    certain_until: int
    """The end of its branch, up to which it has happened for sure."""
    loops: list[tuple[int, int]]
    function: tuple[int, int]


def assignment_at(root: Node, name: Node, kinds: FlowNodes) -> Assignment:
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
    return Assignment(name, start, until, loops, function)


def reaching(writes: list[Assignment], offset: int, function_start: int) -> list[Node]:
    """Find the assignments that may hold at an offset in the function at `function_start`."""
    certain = [each for each in writes if each.start <= offset < each.certain_until]
    last = max(certain, key=lambda each: each.start, default=None)
    since = last.start if last else 0

    def reaches(write: Assignment) -> bool:
        if last and write.function != last.function and last.function[0] < function_start:
            return True  # another closure may run at any time
        if write.start < since:
            return False
        # A closure may run after any later assignment, and a loop comes round again.
        is_closure = write.function[0] < function_start
        loops = (start for start, end in write.loops if start <= offset < end)
        return write.start <= offset or is_closure or any(start >= since for start in loops)

    return [each.name for each in writes if reaches(each)]


def class_tests(raw: str, kinds: FlowNodes) -> dict[str, list[int]]:
    """Find the offsets at which each variable's class seems to be tested."""
    tests: dict[str, list[int]] = {}
    before, _, after = map(re.escape, kinds.class_test[1].partition("{}"))
    # A pattern that starts with a literal is many times faster, so one may be read backwards.
    for found in re.finditer(rf"{before}([\w$]+){after}" if before else after, raw):
        start = found.start()
        name = found if before else _LAST_WORD.search(raw, max(0, start - MAX_NAME), start)
        if name:
            tests.setdefault(name[1], []).append(name.start(1))
    return tests


def passed_test(
    trees: list[Tree], offset: int, kinds: FlowNodes
) -> tuple[Node | None, list[tuple[int, int]]]:
    """The test at an offset, and the ranges that run only if it has passed."""
    leaf = trees[0].root_node.descendant_for_byte_range(offset, offset + 1)
    test = leaf.parent if leaf and leaf.type == "identifier" else None
    if test and test.type != kinds.class_test[0]:
        test = test.parent
    if test is None or test.type != kinds.class_test[0]:
        return None, []
    ranges: list[tuple[int, int]] = []
    node, has_passed = test, True  # when `node` is true, or else when it is false
    while (parent := node.parent) and parent.child_count > 1 and len(ranges) < MAX_ANCESTORS:
        marks = {each.type for each in parent.children if not each.is_named}
        if marks & {"not", "!"}:
            has_passed = not has_passed
        elif marks & ({"and", "&&"} if has_passed else {"or", "||"}):
            ranges.append((node.end_byte, parent.end_byte))
        elif parent.type != "parenthesized_expression":
            return test, ranges + _guarded(parent, node, has_passed)
        node = parent
    return test, ranges


def _guarded(statement: Node, condition: Node, if_true: bool) -> list[tuple[int, int]]:
    field = statement.child_by_field_name
    body = (field("consequence") or field("body")) if field("condition") == condition else None
    rest = [(statement.end_byte, statement.parent.end_byte)] if statement.parent else []
    if not if_true:
        return rest if body and statement.type == "if_statement" and _leaves(body) else []
    if body:
        return [body.byte_range]
    if statement.type == "conditional_expression" and condition == statement.named_children[1]:
        return [statement.children[0].byte_range]
    return rest if statement.type == "assert_statement" else []


def _leaves(body: Node) -> bool:
    is_block = body.type.endswith("block") and body.named_child_count
    last = body.named_children[-1] if is_block else body
    return last.type.startswith(("return", "raise", "throw", "continue"))
