"""What keeps a test from running without being a mark on the test itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.audit.flow import BLOCKS, IFS, may_leave, scopes_around_tests
from workbench.languages.suites import DeclaredTest, ParsedTests, field_text, found_in, text_of

_SKIP_CALL = (
    rb"\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest|\w+\.(?:Skip|Skipf|SkipNow)"
    rb"|(?:ctx|context|this)\.skip)(?=\()|\braise (?:\w+\.)*SkipTest\b"
)
_SKIP_DECORATOR = rb"@(?!skip(?:[iI]f|Unless)?\b|xfail\b)(?:skip|xfail)\w+"
"""A mark of the project's own, such as `@skip_on_windows`."""
_SET_UP = re.compile(r"(?i)set_?up(?:_?(?:class|module|method|function|test|parsed))?")


class IndirectSkip(NamedTuple):
    how: str
    span: range
    """The bytes of the file in which it concerns the tests."""
    helper: str = ""
    """If given, it concerns only the tests that mention this name."""

    def concerns(self, test: DeclaredTest) -> bool:
        if test.node.start_byte not in self.span:
            return False
        return not self.helper or self.helper in re.findall(r"\w+", text_of(test.node))


def indirect_skips(parsed: ParsedTests) -> list[IndirectSkip]:
    skips = [skip for scope in scopes_around_tests(parsed) for skip in _conditions(scope)]
    for _, call in found_in(parsed.root, _SKIP_CALL):
        skips += _skipping_functions(parsed, call)
    own_marks = set(re.findall(r"(?m)^(\w+) =", text_of(parsed.root)))
    for mark, node in found_in(parsed.root, _SKIP_DECORATOR):
        decorated = node.parent and node.parent.parent
        # The language's reader knows the marks that this file defines.
        if decorated and mark[1:] not in own_marks:
            skips.append(IndirectSkip(mark, range(*decorated.byte_range)))
    return skips


def _conditions(scope: Node) -> Iterator[IndirectSkip]:
    if scope.type in (*IFS, "binary_expression", "ternary_expression"):
        yield IndirectSkip("it is declared under a condition", range(*scope.byte_range))
    elif scope.type in BLOCKS:
        for statement in filter(may_leave, scope.named_children):
            rest = range(statement.end_byte, scope.end_byte)
            yield IndirectSkip("it is declared behind a return", rest)


def _skipping_functions(parsed: ParsedTests, call: Node) -> Iterator[IndirectSkip]:
    """The set-up function, fixture or helper that holds a call which skips."""
    node = call
    while function := node.parent:
        name, callee = field_text(function, "name"), field_text(function, "function")
        if callee in ("beforeEach", "beforeAll"):
            yield IndirectSkip(f"a skip in {callee}", _block_around(function))
        elif name in parsed.helpers and node == function.child_by_field_name("body"):
            runs_unasked = _SET_UP.fullmatch(name) or _is_autouse(function)
            helper = "" if runs_unasked else name
            yield IndirectSkip(f"a skip in {name}", _block_around(function), helper)
        node = function


def _is_autouse(function: Node) -> bool:
    decorated = function.parent
    if decorated is None or decorated.type != "decorated_definition":
        return False
    return any("autouse=True" in text_of(each) for each in decorated.named_children[:-1])


def _block_around(node: Node) -> range:
    while node.parent and node.type not in BLOCKS:
        node = node.parent
    return range(*node.byte_range)
