"""The data that a test runs on: the values that it names, and the rows of its tables."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from workbench.audit.flow import CALLS, scopes_around_tests
from workbench.core.closure import nearest_first
from workbench.languages.suites import (
    DeclaredTest,
    ParsedTests,
    Tokens,
    arguments_of,
    code_children,
    field_text,
    split_at,
    text_of,
    tokens_of,
)

MAX_UNWRAPPINGS = 8

_NAME_AND_VALUE = {
    "assignment": ("left", "right"),
    "short_var_declaration": ("left", "right"),
    "variable_declarator": ("name", "value"),
    "var_spec": ("name", "value"),
    "const_spec": ("name", "value"),
    "const_item": ("name", "value"),
    "let_declaration": ("pattern", "value"),
}
_DECLARATIONS = (
    *("expression_statement", "export_statement", "lexical_declaration", "variable_declaration"),
    *("var_declaration", "var_spec_list", "const_declaration", "statement_list"),
)
_LOOPED_OVER = {
    "for_statement": "right",
    "for_in_statement": "right",
    "range_clause": "right",
    "for_expression": "value",
}
_LISTS = ("list", "tuple", "dictionary", "array", "object", "array_expression", "literal_value")
_WRAPS_FIRST_CHILD = ("parenthesized_expression", "as_expression", "expression_list")
_WRAPS_LAST_CHILD = ("reference_expression", "composite_literal", "macro_invocation")
_SKIPPED_ROW = re.compile(r"marks\s*=.*\b(?:skip|skipif|xfail)\b", re.DOTALL)
_CUT = re.compile(r"(?:\[-?\d*(?::|\.\.)-?\d*\]|\.(?:slice|filter|take|skip)\(.*\))$")

Values = Mapping[str, Node]


class Tables(NamedTuple):
    rows: list[Tokens]
    readable: int
    """How many tables gave the rows. An imported or computed one gives none."""
    cut: int
    """How many of the others are a slice or a filtered part of something."""


def shared_values(parsed: ParsedTests) -> Iterator[tuple[str, Node]]:
    """The values that are named beside the tests, or in a group or file around them."""
    return (pair for scope in scopes_around_tests(parsed) for pair in values_in(scope))


def values_in(scope: Node) -> Iterator[tuple[str, Node]]:
    for child in scope.named_children:
        if child.type in _DECLARATIONS:
            yield from values_in(child)
        elif fields := _NAME_AND_VALUE.get(child.type):
            value = child.child_by_field_name(fields[1])
            if value and "function" not in value.type:
                yield field_text(child, fields[0]), value


def tables_of(test: DeclaredTest, own_rows: list[Node], shared: dict[str, Node]) -> Tables:
    """Find a test's cases. `own_rows` are those that its language's reader found."""
    iterated = [*_iterated(test.node), *loops_around(test)]
    # Each group may have a table of the same name. The file's own are among the shared ones.
    scopes = filter(None, (test.body, *_around(test.node)[:-1]) if iterated else ())
    values = ChainMap(*(dict(values_in(scope)) for scope in scopes), shared)
    found = (_literal_list(each, values) for each in iterated)
    tables = {table.id: table for table in found if table}
    nodes = {row.id: row for row in own_rows}
    rows: list[Tokens] = []
    for table in tables.values():
        if table.type == "token_tree":  # The inside of Rust's `vec![]` is not parsed.
            rows += filter(None, split_at(tokens_of(table)[1:-1], (",",)))
        elif table.type == "template_string":  # Jest's table, below its heading.
            lines = text_of(table).strip("` \r\n").splitlines()[1:]
            rows += filter(None, map(str.split, lines))
        else:
            nodes |= {row.id: row for row in code_children(table)}
    rows += (tokens_of(row) for row in nodes.values() if not _SKIPPED_ROW.search(text_of(row)))
    return Tables(rows, len(tables), sum(bool(_CUT.search(text_of(each))) for each in iterated))


def loops_around(test: DeclaredTest) -> Iterator[Node]:
    """The expressions for whose items a test is declared, by a loop or by its group."""
    for node in _around(test.node):
        for each in (node, *node.children_by_field_name("function")):
            yield from _iterated_by(each)


def _around(node: Node) -> list[Node]:
    """Its ancestors, the nearest first."""
    return nearest_first([node], lambda each: filter(None, [each.parent]))[1:]


def _iterated(top: Node) -> Iterator[Node]:
    """The expressions that a test is repeated for, or loops over."""
    stack = [top]
    while stack:
        node = stack.pop()
        stack += node.named_children
        yield from _iterated_by(node)


def _iterated_by(node: Node) -> Iterator[Node]:
    if field := _LOOPED_OVER.get(node.type):
        yield from node.children_by_field_name(field)
    elif node.type in CALLS and (callee := node.child_by_field_name("function")):
        verb = field_text(callee, "attribute") or field_text(callee, "property")
        if verb == "parametrize":
            yield from arguments_of(node)[1:2]
        elif verb in ("each", "for"):
            is_tagged = field_text(node, "arguments").startswith("`")
            yield from node.named_children[-1:] if is_tagged else arguments_of(node)[:1]
        elif verb == "forEach":
            yield callee.named_children[0]


def _literal_list(node: Node | None, values: Values) -> Node | None:
    for _ in range(MAX_UNWRAPPINGS):
        if node is None or node.type in (*_LISTS, "token_tree", "template_string"):
            return node
        node = _unwrapped(node, values)
    return None


def _unwrapped(node: Node, values: Values) -> Node | None:
    if node.type == "identifier":
        return values.get(text_of(node))
    if node.type in (*_WRAPS_FIRST_CHILD, *_WRAPS_LAST_CHILD) and (inner := code_children(node)):
        return inner[0 if node.type in _WRAPS_FIRST_CHILD else -1]
    if node.type in CALLS and (callee := node.child_by_field_name("function")):
        if text_of(callee) in ("enumerate", "Object.entries"):
            return next(iter(arguments_of(node)), None)
        if text_of(callee).endswith((".items", ".iter", ".into_iter", ".enumerate")):
            return callee.named_children[0]
    return None
