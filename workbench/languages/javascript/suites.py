"""Tests as Vitest, Jest and their likes declare them."""

import re
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.suites import (
    Assertion,
    DeclaredTest,
    ParsedTests,
    TestReader,
    arguments_of,
    field_text,
    found_in,
    line_of,
    text_of,
    tokens_of,
    unquoted,
)

_TESTS = ("test", "it", "xtest", "xit", "fit")
_GROUPS = ("describe", "suite", "xdescribe", "fdescribe")
_SKIPS = ("skip", "todo", "skipIf", "runIf", "fails", "failing", "fixme")
_MODIFIERS = frozenset({*_SKIPS, "only", "each", "for", "concurrent", "sequential", "shuffle"})
_FUNCTIONS = ("arrow_function", "function_expression", "function")
_EXISTS = ("toBeDefined", "toBeTruthy", "not.toBeNull", "not.toBeUndefined")
_EQUAL = ("toBe", "toEqual", "toStrictEqual", "equal", "strictEqual", "deepEqual")
_MAY_DECLARE = re.compile(
    rb"(?<![\w.])[xf]?(?:it|test|describe)(?:\(|\.\w| as \w)|= (?:it|test|describe)\b"
)
_FAILS_AGAIN = rb"\b(?:throw|expect|assert|fail|reject)\b|\bdone\(\w"


class _Callee(NamedTuple):
    """`test.skip.each(rows)` has the words test, skip and each, and the call `each(rows)`."""

    words: list[str]
    calls: list[Node]


class _Group(NamedTuple):
    parents: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()
    is_focused: bool = False
    uncollected: str | None = None


class ScriptTestReader(TestReader):
    test_path = r"(?:^|/)(?:__tests__|tests?|specs?)/|(?:^|[/._-])(?:tests?|specs?)\.\w+$"
    set_up_path = r"(?:^|/)(?:(?:jest|vitest|mocha|tests?)[._-]setup|setup-?[tT]ests?)\b[^/]*$"
    assertion_nodes = ("call_expression",)
    loosenings = (
        (rb"// ?@ts-nocheck\b", "silences the type checker for the whole file"),
        (
            rb"^/\* ?(?:es|ox)lint-disable(?![-\w])[^*]*\*/(?![\s\S]*lint-enable)"
            rb"|^// ?biome-ignore-all\b.*",
            "silences the linter for the whole file",
        ),
        (rb"^/\* ?eslint [^*]*: ?[\"']?(?:off|0)\b[^*]*\*/", "silences a rule for the whole file"),
        (rb"\bjest\.retryTimes\(.*", "retries failed tests"),
        (rb"(?<=['\"`], )\{ retry: [1-9]\d* \}(?=, (?:async )?\()", "retries failed tests"),
    )

    def collects(self, path: str) -> bool:
        return bool(re.search(r"(?:^|/)__tests__/|[./](?:test|spec)\.\w+$", path))

    def fill(self, parsed: ParsedTests) -> None:
        if not _MAY_DECLARE.search(parsed.root.text or b""):
            return
        aliases: dict[str, list[str]] = {}
        stack = [(parsed.root, _Group())]
        while stack:
            node, group = stack.pop()
            if node.type == "call_expression" and (declared := _declared(node, group, aliases)):
                test, is_group = declared
                if not is_group:
                    parsed.tests.append(test)
                elif test.body:
                    parents, skips = (*test.parents, test.name), tuple(test.skips)
                    stack.append(
                        (test.body, _Group(parents, skips, test.is_focused, group.uncollected))
                    )
                continue
            aliases.update(_alias(node))
            if body := _function_body(node):
                parsed.helpers[field_text(node, "name")] = body
            is_never = node.type == "if_statement" and field_text(node, "condition") in (
                "(false)",
                "(0)",
            )
            if is_never:
                group = group._replace(uncollected="is under an `if` that is never true")
            stack += ((child, group) for child in reversed(node.named_children))

    def assertion(self, node: Node) -> Assertion | None:
        if not (node.text or b"").startswith((b"expect", b"assert")):
            return None
        words, calls = _callee(node)
        given = [tokens_of(each) for each in arguments_of(node)]
        if words[:1] == ["assert"]:
            verb = ".".join(words[1:]) or "ok"
            if verb == "ok":
                return Assertion("true", [*given[:1]])
            return (
                Assertion("equal", [*given[:2]])
                if verb in _EQUAL
                else Assertion("other", [*given], verb)
            )
        if not calls:
            # A helper such as `assertCode(x)`. A bare `expect(x)` claims nothing.
            is_helper = len(words) == 1 and words != ["expect"]
            return Assertion("other", [*given], words[0]) if is_helper else None
        subject = [tokens_of(each) for each in arguments_of(calls[0])[:1]]
        verb = ".".join(words[1:])
        if verb in _EXISTS:
            return Assertion("exists", [*subject])
        if verb in _EQUAL:
            return Assertion("equal", [*subject, *given])
        return Assertion("other", [*subject, *given], verb)

    def swallows(self, node: Node) -> Node | None:
        handler = node.child_by_field_name("handler") if node.type == "try_statement" else None
        if handler and not any(found_in(handler, _FAILS_AGAIN)):
            return node.child_by_field_name("body")
        callee = node.child_by_field_name("function")
        if callee and field_text(callee, "property") == "catch":
            handlers = [each for each in arguments_of(node) if each.type in _FUNCTIONS]
            if handlers and not any(found_in(handlers[0], _FAILS_AGAIN)):
                return callee
        return None


is_test_file = ScriptTestReader.is_test_file


def _callee(call: Node) -> _Callee:
    callee = _Callee([], [])
    node = call.child_by_field_name("function")
    while node:
        if node.type == "member_expression":
            callee.words.insert(0, field_text(node, "property"))
            node = node.child_by_field_name("object")
        elif node.type == "call_expression":
            callee.calls.insert(0, node)
            node = node.child_by_field_name("function")
        else:
            callee.words.insert(0, text_of(node) if node.type == "identifier" else "")
            break
    return callee


def _alias(node: Node) -> dict[str, list[str]]:
    """The other name that a node gives to `test` or `describe`, with the words that it means."""
    if node.type == "import_specifier":
        name, meant = field_text(node, "alias"), field_text(node, "name")
        return {name: [meant]} if name and meant in (*_TESTS, *_GROUPS) else {}
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    if value is None or field_text(node, "name") in (*_TESTS, *_GROUPS):
        return {}
    if value.type == "call_expression" and field_text(value, "function").endswith(".extend"):
        value = value.named_children[0].named_children[0]
    choices = value.named_children[1:] if value.type == "ternary_expression" else [value]
    if any(each.type not in ("identifier", "member_expression") for each in choices):
        return {}
    words = max((text_of(each).split(".") for each in choices), key=len)
    return {field_text(node, "name"): words} if words[0] in (*_TESTS, *_GROUPS) else {}


def _declared(
    call: Node, group: _Group, aliases: dict[str, list[str]]
) -> tuple[DeclaredTest, bool] | None:
    """The test or group that a call declares, and whether it is a group."""
    words = _callee(call).words
    words[:1] = aliases.get(words[0], words[:1]) if words else []
    if words[:2] == ["test", "describe"]:
        words = words[1:]
    if not words or words[0] not in (*_TESTS, *_GROUPS) or not _MODIFIERS.issuperset(words[1:]):
        return None
    kind, *modifiers = words
    title, *rest = arguments_of(call) or [call]
    is_plain = title.type in ("string", "template_string") and "${" not in text_of(title)
    if not (rest or is_plain):
        return None
    function = next((each for each in rest if each.type in _FUNCTIONS), None)
    body = function.child_by_field_name("body") if function else next(iter(rest), None)
    options = "".join(text_of(each) for each in rest if each.type == "object")
    modifiers += re.findall(r"\b(skip|todo|fails|only):\s*(?!false)\S", options)
    skips = [*group.skips, *(f".{word}" for word in modifiers if word in _SKIPS)]
    if kind.startswith("x"):
        skips.append(kind)
    if not rest and not skips:
        skips.append(".todo")
    if body and kind in _TESTS:
        leaving = (
            rb"\b(?:(?:ctx|context|this|t|test)\.skip|process\.exit)(?=\()|(?<![\w.])skip(?=\(\))"
        )
        skips += (words for words, _ in found_in(body, leaving))
    test = DeclaredTest(
        unquoted(text_of(title)).replace("\\", "") if "string" in title.type else text_of(title),
        group.parents,
        line_of(call),
        call,
        body,
        group.uncollected,
        skips,
        is_focused=group.is_focused or "only" in modifiers or kind.startswith("f"),
        has_computed_name=not is_plain or "each" in modifiers or "for" in modifiers,
    )
    return test, kind in _GROUPS


def _function_body(node: Node) -> Node | None:
    if node.type == "function_declaration":
        return node.child_by_field_name("body")
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    return value.child_by_field_name("body") if value and value.type in _FUNCTIONS else None
