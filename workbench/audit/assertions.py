"""What a test claims, in a form that outlasts reformatting."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.suites import (
    Assertion,
    Suite,
    SuiteReader,
    Tokens,
    code_children,
    field_text,
    line_of,
    split_at,
    tokens_of,
)

MAX_HELPER_DEPTH = 3

ALWAYS_TRUE = "made always true"
SWALLOWED = "wrapped so that its failure is swallowed"
AFTER_RETURN = "put behind a return"
UNREACHED = "put where it never runs"

_BLOCKS = ("block", "statement_block", "statement_list")
_IFS = ("if_statement", "if_expression")
_CALLS = ("call", "call_expression")
_LAYOUT = frozenset("(),;")
_TRUE = ("True", "true", "1")
_FALSE = ("False", "false", "0", "None", "null", "nil", "undefined")
_LITERAL = re.compile(rf"""["'\d]|(?:{"|".join((*_TRUE, *_FALSE))})$""")
_REFLEXIVE = ("==", "===", "is", ">=", "<=")
_CHECKER_NAME = re.compile(
    r"(?i)_*(?:assert|check|expect|verify|ensure|should|compare|(?:run_?)?test)(?!_?client|ing).+"
)


class Claim(NamedTuple):
    words: tuple[str, ...]
    line: int
    is_vague: bool = False
    defeat: str | None = None
    """Why it cannot fail the test."""


class Claims(NamedTuple):
    made: list[Claim]
    checkers: set[str]
    """The functions called that are defined elsewhere, and may well assert."""
    helpers: dict[str, Node]
    """Those of its own file that it calls, whose claims count as its own."""


def claims_of(reader: SuiteReader, suite: Suite, body: Node | None) -> Claims:
    claims = Claims([], set(), {})
    stack: list[tuple[Node, str | None, tuple[str, ...]]] = [(body, None, ())] if body else []
    while stack:
        node, defeat, callers = stack.pop()
        name = _called_name(node)
        if name in suite.helpers and name not in callers and _is_outside(suite.helpers[name], body):
            claims.helpers[name] = suite.helpers[name]
            if len(callers) < MAX_HELPER_DEPTH:
                stack.append((suite.helpers[name], defeat, (*callers, name)))
        if node.type in reader.assertion_nodes and (assertion := reader.assertion(node)):
            defeat_here = defeat or (ALWAYS_TRUE if _cannot_fail(assertion) else None)
            words = plain([assertion.verb or assertion.kind, *_joined(assertion.operands)])
            claims.made.append(Claim(words, line_of(node), assertion.kind == "exists", defeat_here))
        elif name and name not in suite.helpers and _may_assert(name, node):
            claims.checkers.add(name)
        parts = [(child, defeat or own, callers) for child, own in _parts(reader, node)]
        stack += reversed(parts)
    return claims


def plain(tokens: Iterable[str]) -> tuple[str, ...]:
    """Without the tokens that formatters add and drop."""
    return tuple(token for token in tokens if token not in _LAYOUT)


def literals(tokens: Iterable[str]) -> Counter[str]:
    return Counter(token for token in tokens if _LITERAL.match(token))


def _joined(operands: list[Tokens]) -> Iterator[str]:
    return (token for operand in operands for token in operand)


def _is_outside(helper: Node, body: Node | None) -> bool:
    return not (body and body.start_byte <= helper.start_byte < body.end_byte)


def _called_name(node: Node) -> str:
    if node.type not in _CALLS:
        return ""
    return field_text(node, "function").replace("::", ".").rpartition(".")[2]


def _may_assert(name: str, call: Node) -> bool:
    return bool(_CHECKER_NAME.match(name)) or field_text(call, "arguments").startswith("(t,")


def _parts(reader: SuiteReader, node: Node) -> Iterator[tuple[Node, str | None]]:
    """Each child, with why an assertion in it would count for nothing."""
    if node.type in _BLOCKS:
        defeat = None
        for statement in node.named_children:
            yield statement, defeat
            defeat = defeat or (AFTER_RETURN if _returns(reader, statement) else None)
        return
    swallowed = reader.swallows(node)
    unreached = None
    if node.type in _IFS and _is_never(tokens_of(node.child_by_field_name("condition"))):
        unreached = node.child_by_field_name("consequence")
    for child in node.named_children:
        yield child, SWALLOWED if child == swallowed else UNREACHED if child == unreached else None


def _returns(reader: SuiteReader, statement: Node) -> bool:
    """Whether it may leave the test as passed: a return, or an `if` that does nothing else."""
    if statement.type in ("expression_statement", *_BLOCKS):
        return any(_returns(reader, first) for first in code_children(statement)[:1])
    if statement.type in _IFS:
        branch = statement.child_by_field_name("consequence")
        return branch is not None and _returns(reader, branch)
    if statement.type not in ("return_statement", "return_expression"):
        return False
    return not re.match(rb"return\s+(?:Err|err)\b", statement.text or b"")


def _cannot_fail(assertion: Assertion) -> bool:
    operands = [_unwrapped(each) for each in assertion.operands]
    if not operands:
        return False
    match assertion.kind:
        case "true" | "exists":
            return _is_certain(assertion.operands[0])
        case "false":
            return _is_never(operands[0])
        case "equal":
            return len(operands) == 2 and plain(operands[0]) == plain(operands[1])
    return all(_is_constant(operand) for operand in operands)


def _is_certain(tokens: Tokens) -> bool:
    inner = _unwrapped(tokens)
    is_tuple = len(inner) < len(tokens) and len(split_at(inner, (",",))) > 1
    if is_tuple or (len(inner) == 1 and _is_constant(inner) and inner[0] not in _FALSE):
        return True
    if len(alternatives := split_at(inner, ("or", "||"))) > 1:
        return any(map(_is_certain, alternatives))
    if len(conditions := split_at(inner, ("and", "&&"))) > 1:
        return all(map(_is_certain, conditions))
    if inner and inner[0] in ("not", "!"):
        return _is_never(inner[1:])
    return _compares_with_itself(inner, _REFLEXIVE)


def _is_never(tokens: Tokens) -> bool:
    inner = _unwrapped(tokens)
    if len(split_at(inner, ("or", "||"))) > 1:
        return False
    if len(conditions := split_at(inner, ("and", "&&"))) > 1:
        return any(map(_is_never, conditions))
    return (len(inner) == 1 and inner[0] in _FALSE) or _compares_with_itself(inner, ("!=", "!=="))


def _compares_with_itself(tokens: Tokens, operators: tuple[str, ...]) -> bool:
    sides = [plain(side) for side in split_at(tokens, operators)]
    return len(sides) == 2 and sides[0] == sides[1]


def _is_constant(tokens: Tokens) -> bool:
    return bool(tokens) and all(_LITERAL.match(token) for token in tokens)


def _unwrapped(tokens: Tokens) -> Tokens:
    """Without brackets around the whole."""
    while len(tokens) > 1 and tokens[0] == "(" and _closes_last(tokens):
        tokens = tokens[1:-1]
    return tokens


def _closes_last(tokens: Tokens) -> bool:
    depth = 0
    for position, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if depth == 0:
            return position == len(tokens) - 1
    return False
