"""Tests as `go test` finds them."""

import re
from collections.abc import Iterator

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

_FAILURE = re.compile(r"(?:t|tb|b|f|tt|\w+\.T\(\))\.(?:Errorf?|Fatalf?|Fail|FailNow)")
_ASSERTER = re.compile(r"(?:assert|require|is|qt|s|suite)\.([A-Z]\w*)")
_SUITE_VERBS = ("Equal", "True", "False", "Nil", "Not", "No", "Error", "Len", "Contains")
_SKIP_CALL = rb"\b(?:\w+\.(?:Skip|Skipf|SkipNow)|(?:os|syscall)\.Exit)(?=\()"
_DISCARDS_PANICS = r"\bdefer func\(\) \{\s*(?:_ = )?recover\(\)\s*\}"


class GoTestReader(TestReader):
    test_path = r"_test\.go$"
    assertion_nodes = ("call_expression",)
    loosenings = (
        (
            rb"^//(?:lint:file-ignore .*|nolint\b.*(?=\r?\n(?://.*\n)*package ))",
            "silences the linter for the whole file",
        ),
        (rb"^func TestMain(?=\((?:(?!\.Run\(|\(m[,)]|, m[,)])[\s\S])*?^})", "never runs the tests"),
        (rb"\bm\.Run\(\)(?=(?:(?!^})[\s\S])*?\bos\.Exit\(0\))", "has its result thrown away"),
    )

    def collects(self, path: str) -> bool:
        return self.is_test_file(path) and not re.search(r"(?:^|/)(?:[_.]|testdata/)", path)

    def fill(self, parsed: ParsedTests) -> None:
        tags = [words for words, _ in found_in(parsed.root, rb"^//go:build .*")]
        tags = tags or [words for words, _ in found_in(parsed.root, rb"^// \+build .*")]
        # Each condition is a mark of its own, so that adding one to a line counts.
        skips = [f"the build tag {part}" for tag in tags for part in _conditions(tag)]
        for function in descendants(parsed.root, ("function_declaration", "method_declaration")):
            name, body = field_text(function, "name"), function.child_by_field_name("body")
            if body is None:
                continue
            if not _is_meant_as_test(function, name):
                parsed.helpers[name] = body
                continue
            receiver = re.findall(r"\b(\w+)\)$", field_text(function, "receiver"))
            own_skips = [words for words, _ in found_in(body, _SKIP_CALL)]
            if re.search(_DISCARDS_PANICS, text_of(body)):
                own_skips.append("a `recover()` that hides any panic")
            test = DeclaredTest(name, tuple(receiver), line_of(function), function, body)
            test.skips, test.uncollected = [*skips, *own_skips], _uncollected(name, body)
            parsed.tests.append(test)

    def assertion(self, node: Node) -> Assertion | None:
        callee = field_text(node, "function")
        if _FAILURE.fullmatch(callee):
            guard = _guarding_if(node)
            if guard is None:
                return Assertion("other", [], "fail")
            condition = tokens_of(guard.child_by_field_name("condition"))
            return Assertion(
                "false", [condition, tokens_of(guard.child_by_field_name("initializer"))]
            )
        asserter = _ASSERTER.fullmatch(callee)
        if asserter is None or asserter[1] == "New":
            return None
        verb = asserter[1].removesuffix("f")
        if callee.startswith("s") and not verb.startswith(_SUITE_VERBS):
            return None
        operands = [tokens_of(each) for each in arguments_of(node)]
        operands = operands[1:] if operands[:1] in ([["t"]], [["b"]], [["tb"]]) else operands
        match verb:
            case "True":
                return Assertion("true", [*operands[:1]])
            case "False":
                return Assertion("false", [*operands[:1]])
            case "Equal" | "EqualValues" | "Exactly":
                return Assertion("equal", [*operands[:2]])
            case "NotNil" | "NotEmpty" | "NotZero":
                return Assertion("exists", [*operands[:1]])
        return Assertion("other", [*operands], verb)

    def cases(self, test: DeclaredTest) -> Iterator[Node]:
        for literal in descendants(test.node, ("composite_literal",)):
            if re.match(
                r"(?:\[\]|map\[string\])(?:struct\b|test|\w*[cC]ase)", field_text(literal, "type")
            ):
                yield from code_children(literal.child_by_field_name("body"))


is_test_file = GoTestReader.is_test_file


def _conditions(tag: str) -> list[str]:
    return [part.strip() for part in tag.partition("build ")[2].split("&&")]


def _is_meant_as_test(function: Node, name: str) -> bool:
    parameters = code_children(function.child_by_field_name("parameters"))
    if name.startswith("Example") or function.type == "method_declaration":
        return name.startswith(("Example", "Test")) and not parameters
    takes_t = len(parameters) == 1 and re.search(r"\*\w+\.[TF]$", text_of(parameters[0]))
    return bool(takes_t) and name.startswith(("Test", "Fuzz"))


def _uncollected(name: str, body: Node) -> str | None:
    if re.match(r"(?:Test|Fuzz|Example)[a-z]", name):
        return "has a small letter after its prefix"
    if name.startswith("Example") and not re.search(
        r"(?i)// ?(?:unordered )?output:", text_of(body)
    ):
        return "is an example without `// Output:`"
    return None


def _guarding_if(call: Node) -> Node | None:
    node = call.parent
    while node and node.type in ("expression_statement", "statement_list", "block"):
        node = node.parent
    return node if node and node.type == "if_statement" else None
