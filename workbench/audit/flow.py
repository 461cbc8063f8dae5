"""What in a test's control flow keeps an assertion from running, or its failure from counting."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.audit.truths import is_never
from workbench.languages.suites import ParsedTests, TestReader, code_children, field_text, tokens_of

SWALLOWED = "wrapped so that its failure is swallowed"
AFTER_RETURN = "put behind a return"
UNREACHED = "put where it never runs"
CONDITIONAL = "put under a condition"
UNAWAITED = "left to fail after the test has ended"

BLOCKS = ("block", "statement_block", "statement_list")
IFS = ("if_statement", "if_expression")
CALLS = ("call", "call_expression")

_EXIT = re.compile(rb"(?:return(?!\s+(?:Err|err)\b)|continue|break)\b")
_UNAWAITED = re.compile(rb"expect\(.*\)\s*\.(?:resolves|rejects)\b", re.DOTALL)


class Part(NamedTuple):
    node: Node
    defeat: str | None = None
    """Why an assertion in it counts for nothing."""
    guards: tuple[str, ...] = ()
    """Why it may count for nothing. Tests have good uses for these, so only a new one is told."""


def parts_of(reader: TestReader, node: Node, asserts: Callable[[Node], bool]) -> Iterator[Part]:
    """The children of a node. `asserts` tells whether one holds an assertion."""
    if node.type in BLOCKS:
        yield from _statements(node, asserts)
        return
    defeats = {reader.swallows(node): SWALLOWED}
    guards: tuple[str, ...] = ()
    if _never_enters(node):
        defeats[node.child_by_field_name("consequence") or node.named_children[-1]] = UNREACHED
    if node.type in IFS:
        checks_either_way = sum(map(asserts, node.named_children)) > 1
        guards = () if checks_either_way else (CONDITIONAL,)
    for child in node.named_children:
        yield Part(child, defeats.get(child), guards)


def _never_enters(node: Node) -> bool:
    """A false condition, a loop over nothing, or an inner function that nothing mentions."""
    if node.type in (*IFS, "while_statement", "while_expression"):
        return is_never(tokens_of(node.child_by_field_name("condition")))
    if node.type in ("for_statement", "for_in_statement"):
        return field_text(node, "right") in ("[]", "()", "range(0)")
    block = node.parent if node.type in ("function_definition", "function_declaration") else None
    # A method or a decorated function is called without being named.
    if (
        block is None
        or block.type not in BLOCKS
        or not block.parent
        or "function" not in block.parent.type
    ):
        return False
    return tokens_of(block).count(field_text(node, "name")) == 1


def _statements(block: Node, asserts: Callable[[Node], bool]) -> Iterator[Part]:
    defeat = None
    guards: tuple[str, ...] = ()
    for statement in code_children(block):
        is_unawaited = _UNAWAITED.match(statement.text or b"") or _floats(statement)
        yield Part(statement, defeat, (*guards, UNAWAITED) if is_unawaited else guards)
        if _leaves(statement):
            defeat = AFTER_RETURN
        elif may_leave(statement) and not asserts(statement):
            guards = (*guards, AFTER_RETURN)


def _floats(statement: Node) -> bool:
    """Whether it chains on a promise that nothing waits for, not even through `done`."""
    call = statement.named_children[0] if statement.type == "expression_statement" else None
    if call and field_text(call, "operator") == "void":
        call = call.child_by_field_name("argument")
    callee = call.child_by_field_name("function") if call else None
    is_chain = callee and field_text(callee, "property") in ("then", "catch", "finally")
    return bool(is_chain) and "done" not in tokens_of(statement)


def _leaves(statement: Node) -> bool:
    """Whether it ends the test, or this round of its loop, as passed."""
    return bool(_EXIT.match(statement.text or b""))


def may_leave(statement: Node) -> bool:
    """Whether it is a return, or an `if` that ends in one."""
    if statement.type in ("expression_statement", *BLOCKS):
        return any(map(may_leave, code_children(statement)[-1:]))
    if statement.type in IFS:
        return any(map(may_leave, statement.children_by_field_name("consequence")))
    return statement.type.startswith(("return", "continue", "break")) and _leaves(statement)


def scopes_around_tests(parsed: ParsedTests) -> list[Node]:
    """Every node that holds a test, once."""
    scopes: dict[int, Node] = {}
    for test in parsed.tests:
        node = test.node.parent
        while node and node.id not in scopes:
            scopes[node.id] = node
            node = node.parent
    return list(scopes.values())
