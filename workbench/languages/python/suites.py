"""Tests as pytest and unittest collect them."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.suites import (
    Assertion,
    DeclaredTest,
    ParsedTests,
    TestReader,
    arguments_of,
    code_children,
    descendants,
    field_text,
    found_in,
    line_of,
    text_of,
    tokens_of,
)

PYTESTS_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")

_DEFINITIONS = ("function_definition", "class_definition")
_SKIP_MARK = r"\b(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b"
_SKIP_CALL = (
    rb"\b(?:pytest\.(?:skip|xfail|importorskip|exit)|self\.skipTest|sys\.exit|os\._exit)(?=\()"
    rb"|\braise (?:\w+\.)*SkipTest\b|(?<![\w.])(?:skip|xfail)(?=\()"
)
_SKIPPING_PLUGIN = (
    rb"^(?:def pytest_(?:runtest_\w+|itemcollected)"
    rb"|@\S*fixture\(.*autouse=True.*\s+(?:async )?def \w+)"
    rb"(?=(?:(?!^[^\s)])[\s\S])*?\b(?:(?:skip|xfail)\(|mark\.(?:skip|xfail)\b))"  # Its body skips.
    rb"(?![\s\S]*\bdef test)"  # In a test file, the tests themselves are reported.
)
_DOUBTFUL_NAME = re.compile(
    r"(?!(?:.*/)?(?:tests?/|testing/|test_))(?:(?:.*/)?test|(?:.*[/_])?tests)\.py"
)
_SIGN_OF_TESTS = re.compile(
    rb"(?m)^[ \t]*(?:assert\b|class (?:Test|\w+\([^)]*Test)|(?:async )?def test\w*\((?:self\b|\))"
    rb"|(?:import|from) .*\b(?:pytest|unittest|doctest|django\.test)\b)|\.assert"
)
_UNSEARCHED_FOLDER = re.compile(r"(?:^|/)(?:\.[^/]+|build|dist|node_modules|venv|[^/]+\.egg)/")
_CATCHES_ASSERTIONS = re.compile(r"\b(?:AssertionError|Exception|BaseException)\b")
_FAILS_AGAIN = rb"\b(?:raise|assert|pytest\.fail|self\.fail|self\.assert\w+)\b"


class _Surroundings(NamedTuple):
    parents: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()
    uncollected: str | None = None
    is_unittest: bool = False


class PythonTestReader(TestReader):
    test_path = r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?|(?:tests?|testing)/.*)(?<!conftest)\.py$"
    set_up_path = r"(?:^|/)conftest\.py$"
    assertion_nodes = ("assert_statement", "call", "raise_statement")
    loosenings = (
        (rb"^# ?(?:ruff|flake8): ?noqa\b.*", "silences the linter for the whole file"),
        (rb"^# ?pylint: ?(?:skip-file|disable=).*", "silences the linter for the whole file"),
        (
            rb"^# ?(?:type: ?ignore|mypy: ?(?:ignore|disable|allow|no-)|pyright: ?(?:basic|.*=)).*",
            "silences the type checker for the whole file",
        ),
        (rb"^collect_ignore(?:_glob)?\b(?:[^\[\n]*\[[^\]]*\]|.*)", "keeps files from pytest"),
        (
            rb"^def pytest_(?:ignore_collect|collection_modifyitems)\b",
            "lets the project drop tests from a run",
        ),
        (
            rb"^def pytest_pyfunc_call\b|\b\w+\.(?:outcome = |exitstatus = |force_result\().*",
            "overrides what the tests report",
        ),
        (rb"^(?:sys\.exit|os\._exit)\(0\)", "ends the run as passed"),
        (_SKIPPING_PLUGIN, "may skip any test"),
        (rb"@pytest\.mark\.flaky\b.*", "retries failed tests"),
    )

    def __init__(self, grammar: str = "python", functions: Sequence[str] = ("test",)) -> None:
        """Read the functions that `functions` names, as pytest's `python_functions` does."""
        super().__init__(grammar)
        self._functions = functions

    def collects(self, path: str) -> bool:
        return bool(PYTESTS_FILE.search(path)) and not _UNSEARCHED_FOLDER.search(path)

    @classmethod
    def is_test_file(cls, path: str, read: Callable[[], bytes] = bytes) -> bool:
        return super().is_test_file(path) and not is_only_named_like_tests(path, read)

    def fill(self, parsed: ParsedTests) -> None:
        is_default = tuple(self._functions) == ("test",)
        if not is_default or re.search(rb"(?i)test|assert", parsed.root.text or b""):
            self._read_block(parsed, parsed.root, _Surroundings())

    def _read_block(self, parsed: ParsedTests, block: Node, around: _Surroundings) -> None:
        assigned = _assignments(block)
        skips = [*around.skips, *re.findall(_SKIP_MARK, assigned.get("pytestmark", ""))]
        for statement in code_children(block):
            if statement.type not in (*_DEFINITIONS, "decorated_definition"):
                skips += _skip_calls_outside_functions(statement)
        around = around._replace(skips=tuple(skips))
        if assigned.get("__test__") == "False":
            around = around._replace(uncollected="is switched off by `__test__ = False`")
        latest: dict[str, list[DeclaredTest]] = {}
        for definition in descendants(block, _DEFINITIONS):
            name, known = field_text(definition, "name"), len(parsed.tests)
            if definition.type == "class_definition":
                self._read_class(parsed, definition, around)
            else:
                self._read_function(parsed, definition, around)
            # Definitions in the branches of an `if` do not replace each other.
            if _decorated(definition).parent == block:
                for test in latest.get(name, ()):
                    test.uncollected = f"is replaced by the `{name}` at line {line_of(definition)}"
            latest[name] = parsed.tests[known:]
        deletions = (each for each in code_children(block) if each.type == "delete_statement")
        deleted = {word for each in deletions for word in re.findall(r"[\w.]+", text_of(each))}
        for name, tests in latest.items():
            is_replaced = re.match(r"None$|lambda\b", assigned.get(name, ""))
            for test in tests:
                if is_replaced or assigned.get(f"{name}.__test__") == "False":
                    test.uncollected = "is switched off by an assignment"
                elif name in deleted:
                    test.uncollected = "is taken away by `del`"

    def _read_class(self, parsed: ParsedTests, definition: Node, around: _Surroundings) -> None:
        name, body = field_text(definition, "name"), definition.child_by_field_name("body")
        if body is None:
            return
        bases = field_text(definition, "superclasses")
        # A base from elsewhere may well be a TestCase.
        is_unittest = bool(re.search(r"Test|Case|Base", bases))
        is_inherited = re.search(
            rb"class \w+\([^)]*\b%b\b" % re.escape(name.encode()), parsed.root.text or b""
        )
        members = {field_text(each, "name") for each in descendants(body, _DEFINITIONS)}
        uncollected = around.uncollected
        if not (is_unittest or is_inherited or name.startswith("Test")):
            uncollected = f"is in the class `{name}`, whose name is not that of a test class"
        elif "__init__" in members and not (is_unittest or is_inherited):
            uncollected = f"is in the class `{name}`, which has an `__init__`"
        skips = (*around.skips, *_skip_decorators(parsed, definition))
        inside = _Surroundings((*around.parents, name), skips, uncollected, is_unittest)
        self._read_block(parsed, body, inside)

    def _read_function(self, parsed: ParsedTests, definition: Node, around: _Surroundings) -> None:
        name, body = field_text(definition, "name"), definition.child_by_field_name("body")
        if body is None:
            return
        is_fixture = any(re.search(r"\bfixture$", each) for each in _decorator_names(definition))
        if is_fixture or not _matches(name, ("test",) if around.is_unittest else self._functions):
            parsed.helpers[name] = body
            return
        skips = [*around.skips, *_skip_decorators(parsed, definition)]
        skips += _skip_calls_outside_functions(body)
        node, line = _decorated(definition), line_of(definition)
        parsed.tests.append(
            DeclaredTest(name, around.parents, line, node, body, around.uncollected, skips)
        )
        if b"def " in (body.text or b""):
            parsed.tests += self._indented_tests(name, body, around)

    def _indented_tests(
        self, outer: str, body: Node, around: _Surroundings
    ) -> Iterator[DeclaredTest]:
        """Find tests indented into another. One that is decorated or used is meant so."""
        for inner in code_children(body):
            name = field_text(inner, "name")
            if inner.type != "function_definition" or not _matches(name, self._functions):
                continue
            if len(re.findall(rf"\b{re.escape(name)}\b", text_of(body))) == 1:
                inner_body, why = inner.child_by_field_name("body"), f"is indented into `{outer}`"
                yield DeclaredTest(name, around.parents, line_of(inner), inner, inner_body, why)

    def assertion(self, node: Node) -> Assertion | None:
        if node.type == "assert_statement":
            claim = tokens_of(next(iter(code_children(node)), None))
            if claim[-3:] in (["is", "not", "None"], ["!=", "None"]) and "or" not in claim:
                return Assertion("exists", [claim[:-3]])
            return Assertion("true", [claim])
        if node.type == "raise_statement":
            return Assertion("other", [], "fail") if "AssertionError" in text_of(node) else None
        verb = field_text(node, "function").rpartition(".")[2]
        if not re.match(r"_?assert|(?:raises|warns|deprecated_call|fail)$", verb):
            return None
        operands = [tokens_of(each) for each in arguments_of(node)]
        match verb:
            case "assertTrue":
                return Assertion("true", [*operands[:1]])
            case "assertFalse":
                return Assertion("false", [*operands[:1]])
            case "assertEqual" | "assertIs":
                return Assertion("equal", [*operands[:2]])
            case "assertIsNotNone":
                return Assertion("exists", [*operands[:1]])
        return Assertion("other", [] if verb == "fail" else [*operands], verb)

    def swallows(self, node: Node) -> Node | None:
        if node.type == "with_statement":
            managers = text_of(node.named_children[0])
            is_swallowed = re.search(r"suppress\(.*(?:AssertionError|Exception)\b", managers)
            is_expected = "raises(AssertionError" in managers
            return node.child_by_field_name("body") if is_swallowed or is_expected else None
        if node.type == "try_statement":
            for clause in node.named_children:
                caught = text_of(clause).partition(":")[0]
                catches = caught.strip() == "except" or _CATCHES_ASSERTIONS.search(caught)
                is_handler = clause.type == "except_clause" and catches
                if is_handler and not any(found_in(clause, _FAILS_AGAIN)):
                    return node.child_by_field_name("body")
        return None


def declares_tests(source: bytes) -> bool:
    """Guess without a parse whether a source holds a test."""
    return bool(re.search(rb"def test|class Test", source))


def is_only_named_like_tests(path: str, read: Callable[[], bytes]) -> bool:
    """Whether a `tests.py` outside a test folder is product code, as Jinja's is."""
    source = read() if _DOUBTFUL_NAME.fullmatch(path) else b""
    return bool(source) and not _SIGN_OF_TESTS.search(source)


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(each) or fnmatchcase(name, each) for each in patterns)


def _decorated(definition: Node) -> Node:
    parent = definition.parent
    return parent if parent and parent.type == "decorated_definition" else definition


def _decorator_names(definition: Node) -> list[str]:
    decorators = (n for n in _decorated(definition).named_children if n.type == "decorator")
    return [re.split(r"[(#]", text_of(each))[0].strip("@ \r\n") for each in decorators]


def _skip_decorators(parsed: ParsedTests, definition: Node) -> Iterator[str]:
    for name in _decorator_names(definition):
        if name.isidentifier():
            alias = rb"^%b = (.*)" % re.escape(name.encode())
            if assigned := re.search(alias, parsed.root.text or b"", re.MULTILINE):
                name = assigned[1].decode(errors="replace").partition("(")[0]
        for mark in re.findall(_SKIP_MARK, name):
            is_always = re.search(rf"{mark}\(\s*(?:True|1)\b", text_of(_decorated(definition)))
            yield "skip" if is_always and mark.lower() == "skipif" else mark


def _skip_calls_outside_functions(top: Node) -> Iterator[str]:
    if top.type == "if_statement" and "__main__" in field_text(top, "condition"):
        return
    for words, found in found_in(top, _SKIP_CALL):
        node: Node | None = found
        while node and node != top and node.type != "function_definition":
            node = node.parent
        if node == top:
            yield words


def _assignments(block: Node) -> dict[str, str]:
    statements = code_children(block)
    inner = (s.named_children[0] if s.type == "expression_statement" else s for s in statements)
    return {field_text(n, "left"): field_text(n, "right") for n in inner if n.type == "assignment"}
