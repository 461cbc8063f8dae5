"""Rust's tests and the modules that lead to them, for the cargo census and the audit alike."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.rust.attributes import (
    BUILT_IN,
    ONLY_IN_TESTS,
    TEST_ATTRIBUTE,
    applied,
    conditions_of,
    may_mark_test,
    module_paths,
)
from workbench.languages.rust.crate_files import possible_files
from workbench.languages.rust.declarations import Declarations, ModuleLink, TestItem
from workbench.languages.suites import (
    Assertion,
    DeclaredTest,
    Inclusion,
    ParsedTests,
    TestReader,
    code_children,
    descendants,
    field_text,
    line_of,
    split_at,
    text_of,
    tokens_of,
)

MAX_NESTING = 100

_FOR_TESTS = re.compile(r"(\w+::)*test\b|cfg\(\s*(all\(\s*)?test\b")
_WORTH_PARSING = re.compile(rb"\bmod\s|test|include|automod|quickcheck|(?m:^\w+!)")
_WORTH_READING = re.compile(rb"\bmod\s|#\[")
_STRING = re.compile(r'"([^"]*)"')
_MOD_IN_MACRO = re.compile(
    r'(?:#\[path\s*=\s*"([^"]*)"\]\s*)?(?:pub\S{0,200}\s+)?\bmod\s+(\w+)\s*;'
)
_WRITES_TESTS = re.compile(r"^(?:(?!//).)*#\[(\w+::)*test[\](]", re.M)
_FIRST_ARGUMENT = re.compile(r"[\w:]+!\s*[({[]\s*([a-z_]\w*)\s*[,:)}\]]")
_DOC_LINE = re.compile(r"\s*(?://[/!]|\*(?!/))(.*)")
_FENCE = re.compile(r"\s*(?:```+|~~~+)(.*)")
_RUNNABLE = re.compile(r"rust|should_panic|no_run|compile_fail|test_harness|edition\d+|E\d+")


class RustTestReader(TestReader):
    test_path = r"(?:^|/)(?:tests|benches)/|(?:^|[/_])tests?\.rs$"
    assertion_nodes = ("macro_invocation",)
    loosenings = ((rb"^#!\[allow\([^\]]*\]", "silences lints for the whole module"),)

    def fill(self, parsed: ParsedTests) -> None:
        _Walk(parsed, Declarations()).read_items(parsed.root, _Scope())
        source = b" " * parsed.root.start_byte + (parsed.root.text or b"")
        for test in parsed.tests:
            # In a macro, the grammar left the body as bare tokens.
            if test.body and test.body.type == "token_tree":
                test.body = next(descendants(self.parse(source, test.body), ("block",)), test.body)

    def assertion(self, node: Node) -> Assertion | None:
        verb = re.sub(r"^(?:.*::)?(?:debug_|prop_)?", "", field_text(node, "macro"))
        if verb in ("panic", "unreachable"):
            return Assertion("other", [], "fail")
        if "assert" not in verb:
            return None
        operands = split_at(tokens_of(node.named_children[-1])[1:-1], (",",))
        if verb == "assert" and list(operands[0][-3:-2]) in (["is_some"], ["is_ok"]):
            return Assertion("exists", operands[:1])
        if verb == "assert":
            return Assertion("true", operands[:1])
        if verb == "assert_eq":
            return Assertion("equal", operands[:2])
        return Assertion("other", operands[:2] if verb == "assert_ne" else operands, verb)

    def swallows(self, node: Node) -> Node | None:
        is_dropped = node.type == "expression_statement" or (
            node.type == "let_declaration" and field_text(node, "pattern") == "_"
        )
        call = node.named_children[-1] if is_dropped and node.named_children else None
        return call if call and field_text(call, "function").endswith("catch_unwind") else None

    def split(self, source: bytes) -> tuple[bytes, bytes]:
        code, tests, start = b"", b"", 0
        for item, attributes in items_in(self.parse(source)) if b"test" in source else ():
            if any(_FOR_TESTS.match(_inside(each)) for each in attributes):
                code += source[start : attributes[0].start_byte]
                tests += b"\n" + source[attributes[0].start_byte : (start := item.end_byte)]
        return code + source[start:], tests

    def cases(self, test: DeclaredTest) -> Iterator[Node]:
        return (each for each in test.attributes if re.match(r"(test_)?case\b", _inside(each)))


def scan(source: bytes) -> Declarations:
    """What a file declares, in the form that the census caches."""
    facts = Declarations(doc_example=_first_example(source))
    if _WORTH_PARSING.search(source):
        root = RustTestReader("rust").parse(source)
        _Walk(ParsedTests(root), facts).read_items(root, _Scope())
    return facts


def items_in(body: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each item, field or statement of a body, with the attributes in front of it."""
    attributes: list[Node] = []
    for child in code_children(body):
        if child.type == "attribute_item":
            attributes.append(child)
        else:
            yield child, attributes
            attributes = []


def conditions_on(attributes: Sequence[Node]) -> tuple[str, ...]:
    return conditions_of([_inside(each) for each in attributes])


def inner_conditions(body: Node) -> tuple[str, ...]:
    """Those of the `#![cfg(…)]` in a body, which hold for all of it."""
    return conditions_on([c for c in body.named_children if c.type == "inner_attribute_item"])


def _inside(attribute: Node) -> str:
    return text_of(attribute).partition("[")[2][:-1].strip()


class _Scope(NamedTuple):
    modules: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    plain: bool = True
    is_in_function: bool = False
    depth: int = 0

    def under(self, conditions: tuple[str, ...]) -> "_Scope":
        return self._replace(conditions=self.conditions + conditions, depth=self.depth + 1)

    def in_module(self, name: str, folder: str) -> "_Scope":
        return self._replace(modules=(*self.modules, name), folders=(*self.folders, folder))


class _Walk(NamedTuple):
    """One pass over a file, which notes each find with its nodes and again without them."""

    parsed: ParsedTests
    facts: Declarations

    def read_items(self, body: Node, scope: _Scope) -> None:
        if scope.depth > MAX_NESTING:
            return
        inner = inner_conditions(body)
        if any(map(ONLY_IN_TESTS.match, inner)):
            self.facts.test_spans.append(body.byte_range)
        for item, attributes in items_in(body):
            own, start = conditions_on(attributes), [*attributes, item][0].start_byte
            here, tests_before = scope.under(inner + own), len(self.facts.tests)
            if item.type == "expression_statement" and item.named_child_count:
                item = item.named_children[0]
            name, block = item.child_by_field_name("name"), item.child_by_field_name("body")
            if item.type == "function_item" and name:
                self._read_function(name, item, block, attributes, here)
            elif item.type == "mod_item":
                self._read_module(item, [_inside(each) for each in attributes], here)
            elif item.type in ("macro_invocation", "macro_definition"):
                self._read_macro(item, here._replace(plain=False))
            elif item.type == "ERROR":
                self.read_items(item, here._replace(plain=False))
            is_test = item.type != "mod_item" and len(self.facts.tests) > tests_before
            if item.type in ("function_item", "impl_item", "trait_item", "const_item"):
                self._read_nested(item, here._replace(is_in_function=True))
            if is_test or any(map(ONLY_IN_TESTS.match, own)):
                self.facts.test_spans.append((start, item.end_byte))

    def _read_function(
        self, name: Node, node: Node, body: Node | None, attributes: list[Node], scope: _Scope
    ) -> None:
        texts, title, line = [_inside(each) for each in attributes], text_of(name), line_of(name)
        if not may_mark_test(texts):
            if body and body.type == "block" and not scope.is_in_function:
                self.parsed.helpers[title] = body
            return
        conditions = scope.conditions
        if marks := [when for text, when in applied(texts) if TEST_ATTRIBUTE.match(text)]:
            if all(marks):
                conditions += (f"any({', '.join(when[0] for when in marks)})",)
            if any(text.endswith("wasm_bindgen_test") for text in texts) and len(marks) == 1:
                conditions += ('target_family = "wasm"',)
            plain = scope.plain and all(BUILT_IN.match(text) for text, _ in applied(texts))
            path = "::".join((*scope.modules, title))
            self.facts.tests.append(TestItem(path, line, conditions, plain, scope.is_in_function))
        test = DeclaredTest(title, scope.modules, line, node, body, attributes=attributes)
        test.skips = list(_skips(conditions, texts))
        test.uncollected = "is declared inside another item" if scope.is_in_function else None
        self.parsed.tests.append(test)

    def _read_nested(self, node: Node, scope: _Scope) -> None:
        if scope.depth > MAX_NESTING or node.type == "token_tree" or "test]" not in text_of(node):
            return
        for item, attributes in items_in(node):
            if item.type == "function_item" and (name := item.child_by_field_name("name")):
                self._read_function(name, item, item.child_by_field_name("body"), attributes, scope)
            self._read_nested(item, scope.under(()))

    def _read_module(self, item: Node, attributes: list[str], scope: _Scope) -> None:
        name, paths = field_text(item, "name"), module_paths(attributes)
        if body := item.child_by_field_name("body"):
            inside = scope.in_module(name, paths[0][0] if paths else name.removeprefix("r#"))
            plain = scope.plain and all(BUILT_IN.match(each) for each in attributes)
            self.read_items(body, inside._replace(plain=plain))
            return
        for path, when in paths:
            self._link(item, name, path, scope.under(when))
        if all(when for _, when in paths):
            self._link(item, name, None, scope.under(tuple(f"not({w[0]})" for _, w in paths)))

    def _link(self, node: Node, name: str | None, path: str | None, scope: _Scope) -> None:
        in_macro = node.type not in ("mod_item", "macro_invocation")
        link = ModuleLink(name, path, scope.modules, scope.folders, scope.conditions, in_macro)
        self.facts.links.append(link)
        title, skips = "/".join((*scope.modules, name or path or "")), _skips(scope.conditions, [])
        files = partial(possible_files, link)
        self.parsed.inclusions.append(Inclusion(title, line_of(node), list(skips), files))

    def _read_macro(self, item: Node, scope: _Scope) -> None:
        """Guess what a macro declares, since its tokens mean whatever it makes of them."""
        macro, text = field_text(item, "macro"), text_of(item)
        if macro.split("::")[-1] == "include" or macro == "automod::dir":
            if (path := _STRING.search(text)) and "concat!" not in text:
                self._link(item, "*" if macro == "automod::dir" else None, path[1], scope)
        elif item.type == "macro_definition":
            for path, name in _MOD_IN_MACRO.findall(text):
                self._link(item, name, path or None, scope)
            if _WRITES_TESTS.search(text):
                self.facts.test_macros.append(field_text(item, "name"))
        else:
            tests_before = len(self.facts.tests)
            for tokens in (child for child in item.named_children if child.type == "token_tree"):
                self._read_tokens(tokens, scope)
            if len(self.facts.tests) == tests_before:
                first = _FIRST_ARGUMENT.match(text)
                name = "::".join((*scope.modules, first[1] if first else f"{macro}!"))
                test = TestItem(name, line_of(item), scope.conditions, False)
                self.facts.invocations.append((macro.split("::")[-1], test))

    def _read_tokens(self, tokens: Node, scope: _Scope) -> None:
        """Read items as macros mostly take them, and the `if #[cfg(…)] {…} else` of `cfg_if!`."""
        if scope.depth > MAX_NESTING or not _WORTH_READING.search(tokens.text or b""):
            return
        attributes: list[Node] = []
        passed_over: tuple[str, ...] = ()
        keyword, name = "", tokens
        for before, child in pairwise(c for c in tokens.children if "comment" not in c.type):
            is_group = child.type == "token_tree"
            is_block = is_group and child.children[0].type == "{" and before.type != "!"
            if before.type == "#" and is_group:
                attributes.append(child)
            elif before.type in ("fn", "mod") and not is_group:
                keyword, name = before.type, child
            elif is_block or child.type == ";" or (is_group and before.type == "!"):
                own, title = conditions_on(attributes), text_of(name)
                here = scope.under(passed_over + own)
                if keyword == "fn":
                    self._read_function(name, child, child, attributes, here)
                elif keyword == "mod" and not is_block:
                    paths = module_paths([_inside(each) for each in attributes])
                    self._link(name, title, paths[0][0] if paths else None, here)
                else:
                    self._read_tokens(child, here.in_module(title, title) if keyword else here)
                goes_on = is_block and text_of(child.next_sibling) == "else"
                passed_over = (*passed_over, *(f"not({each})" for each in own)) if goes_on else ()
                attributes, keyword = [], ""


def _skips(conditions: Sequence[str], attributes: list[str]) -> Iterator[str]:
    yield from (f"#[cfg({' '.join(each.split())})]" for each in conditions if each != "test")
    for text, _ in applied(attributes):
        if mark := re.match(r"(ignore|should_panic)\b", text):
            yield f"#[{mark[1]}]"
        if text == "should_panic":
            yield "#[should_panic] accepts any panic"


def _first_example(source: bytes) -> int | None:
    if not (b"```" in source or b"~~~" in source or b"doc = include_str!" in source):
        return None
    fenced = False
    for number, line in enumerate(source.decode(errors="replace").split("\n"), 1):
        if "doc = include_str!" in line and line.lstrip("\ufeff \t").startswith("#"):
            return number
        if (doc := _DOC_LINE.match(line.lstrip("\ufeff"))) and (fence := _FENCE.match(doc[1])):
            words = re.findall(r"[\w-]+", fence[1])
            if not fenced and all(map(_RUNNABLE.fullmatch, words)):
                return number
            fenced = not fenced
    return None
