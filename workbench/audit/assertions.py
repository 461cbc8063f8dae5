"""What a test claims, in a form that outlasts reformatting."""

import re
from functools import partial
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from workbench.audit.flow import CALLS, Part, parts_of
from workbench.audit.truths import cannot_fail, plain
from workbench.languages.suites import (
    Assertion,
    ParsedTests,
    TestReader,
    arguments_of,
    field_text,
    line_of,
    tokens_of,
)

MAX_HELPER_DEPTH = 3

ALWAYS_TRUE = "made always true"

_CHECKER_NAME = re.compile(
    r"(?i)_*(?:assert|check|expect|verify|ensure|should|must|compare|(?:run_?)?test)(?!_?client|ing).+"
)

Words = tuple[str, ...]


class Claim(NamedTuple):
    words: Words
    line: int
    assertion: Assertion
    defeat: str | None = None
    """Why it cannot fail the test."""
    guards: tuple[str, ...] = ()
    """Why it may not fail the test."""

    @property
    def is_vague(self) -> bool:
        return self.assertion.kind == "exists"


class Claims(NamedTuple):
    made: list[Claim]
    checkers: set[str]
    """The functions called that are defined elsewhere, and may well assert."""
    other_calls: set[str]
    helpers: dict[str, Node]
    """Those of its own file that it calls, whose claims count as its own."""


def claims_of(reader: TestReader, parsed: ParsedTests, body: Node | None) -> Claims:
    claims = Claims([], set(), set(), {})
    asserts = partial(holds_assertion, reader)
    stack: list[tuple[Part, tuple[str, ...]]] = [(Part(body), ())] if body else []
    while stack:
        part, callers = stack.pop()
        node, defeat, guards = part
        name = _called_name(node)
        helper = parsed.helpers.get(name)
        if helper and name not in callers and _is_outside(helper, body):
            claims.helpers[name] = helper
            if len(callers) < MAX_HELPER_DEPTH:
                stack.append((Part(helper, defeat, guards), (*callers, name)))
        assertion = reader.assertion(node) if node.type in reader.assertion_nodes else None
        if name and not (helper or assertion):
            (claims.checkers if _may_assert(name, node) else claims.other_calls).add(name)
            assertion = _checker_call(name, node)
        if assertion:
            own = defeat or (ALWAYS_TRUE if cannot_fail(assertion) else None)
            words = plain([assertion.verb or assertion.kind, *chain(*assertion.operands)])
            claims.made.append(Claim(words, line_of(node), assertion, own, guards))
        inner = [
            (Part(each.node, defeat or each.defeat, guards + each.guards), callers)
            for each in parts_of(reader, node, asserts)
        ]
        stack += reversed(inner)
    return claims


def holds_assertion(reader: TestReader, top: Node) -> bool:
    """Or a call that may well make one."""
    stack = [top]
    while stack:
        node = stack.pop()
        if node.type in reader.assertion_nodes and reader.assertion(node):
            return True
        if (name := _called_name(node)) and _may_assert(name, node):
            return True
        stack += node.named_children
    return False


def _is_outside(helper: Node, body: Node | None) -> bool:
    return not (body and body.start_byte <= helper.start_byte < body.end_byte)


def _called_name(node: Node) -> str:
    if node.type not in CALLS:
        return ""
    return field_text(node, "function").replace("::", ".").rpartition(".")[2]


def _checker_call(name: str, call: Node) -> Assertion | None:
    """A function in another file that surely asserts, by its name and by taking Go's `t`."""
    takes_t = field_text(call, "arguments").startswith("(t,")
    if re.match(r"assert[_A-Z]", name) or (takes_t and re.match("check|expect|verify", name)):
        return Assertion("other", [tokens_of(each) for each in arguments_of(call)], name)
    return None


def _may_assert(name: str, call: Node) -> bool:
    return bool(_CHECKER_NAME.match(name)) or field_text(call, "arguments").startswith("(t,")
