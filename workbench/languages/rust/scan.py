"""Finding test functions, module declarations and doc examples with tree-sitter."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node, Tree

from workbench.languages.parser import parse
from workbench.languages.rust.attributes import (
    BUILT_IN,
    ONLY_IN_TESTS,
    TEST_ATTRIBUTE,
    applied,
    conditions_of,
    module_paths,
)
from workbench.languages.rust.declarations import Declarations, ModuleLink, TestItem

MAX_NESTING = 100

_WORTH_PARSING = re.compile(rb"\bmod\s|test|include|automod|quickcheck|(?m:^\w+!)")
_WORTH_READING = re.compile(rb"\bmod\s|test[\](]")
_STRING = re.compile(r'"([^"]*)"')
_MOD_IN_MACRO = re.compile(
    r'(?:#\[path\s*=\s*"([^"]*)"\]\s*)?(?:pub\S{0,200}\s+)?\bmod\s+(\w+)\s*;'
)
_WRITES_TESTS = re.compile(r"^(?:(?!//).)*#\[(\w+::)*test[\](]", re.M)
_FIRST_ARGUMENT = re.compile(r"[\w:]+!\s*[({[]\s*([a-z_]\w*)\s*[,:)}\]]")
_DOC_LINE = re.compile(r"\s*(?://[/!]|\*(?!/))(.*)")
_FENCE = re.compile(r"\s*(?:```+|~~~+)(.*)")
_RUNNABLE = re.compile(r"rust|should_panic|no_run|compile_fail|test_harness|edition\d+|E\d+")
_COMMENTS = ("line_comment", "block_comment")


class _EnclosingItems(NamedTuple):
    modules: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    plain: bool = True


def parse_rust(source: bytes) -> Tree:
    return parse("rust", source)


def scan(source: bytes) -> Declarations:
    facts = Declarations(doc_example=_first_example(source))
    if _WORTH_PARSING.search(source):
        _read_items(parse_rust(source).root_node, _EnclosingItems(), facts)
    return facts


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _attribute(node: Node) -> str:
    return _text(node).partition("[")[2][:-1].strip()


def _items(body: Node) -> Iterator[tuple[Node, list[str], int]]:
    """Each item with its attributes, and the byte at which they start."""
    attributes: list[Node] = []
    for child in body.named_children:
        if child.type == "attribute_item":
            attributes.append(child)
        elif child.type not in _COMMENTS:
            start = (attributes[0] if attributes else child).start_byte
            yield child, [_attribute(each) for each in attributes], start
            attributes = []


def _read_items(body: Node, scope: _EnclosingItems, facts: Declarations, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        return
    inner = [_attribute(c) for c in body.named_children if c.type == "inner_attribute_item"]
    scope = scope._replace(conditions=scope.conditions + conditions_of(inner))
    if any(map(ONLY_IN_TESTS.match, conditions_of(inner))):
        facts.test_spans.append((body.start_byte, body.end_byte))
    for item, attributes, start in _items(body):
        own = conditions_of(attributes)
        here = scope._replace(conditions=scope.conditions + own) if own else scope
        tests_before = len(facts.tests)
        if item.type == "expression_statement" and item.named_child_count:
            item = item.named_children[0]
        if item.type == "function_item":
            _read_function(item, attributes, here, facts)
        elif item.type == "mod_item":
            _read_module(item, attributes, here, facts, depth)
        elif item.type in ("macro_invocation", "macro_definition"):
            _read_macro(item, here, facts)
        elif item.type == "ERROR":
            _read_items(item, here._replace(plain=False), facts, depth + 1)
        is_test = item.type != "mod_item" and len(facts.tests) > tests_before
        if item.type in ("function_item", "impl_item", "trait_item", "const_item"):
            _read_nested(item, here, facts, depth)
        if is_test or any(map(ONLY_IN_TESTS.match, own)):
            facts.test_spans.append((start, item.end_byte))


def _read_function(
    item: Node,
    attributes: list[str],
    scope: _EnclosingItems,
    facts: Declarations,
    nested: bool = False,
) -> None:
    marks = [when for text, when in applied(attributes) if TEST_ATTRIBUTE.match(text)]
    name = item.child_by_field_name("name")
    if marks and name:
        conditions = scope.conditions
        if all(marks):
            conditions += (f"any({', '.join(when[0] for when in marks)})",)
        if any(text.endswith("wasm_bindgen_test") for text in attributes) and len(marks) == 1:
            conditions += ('target_family = "wasm"',)
        plain = scope.plain and all(BUILT_IN.match(text) for text, _ in applied(attributes))
        qualified = "::".join((*scope.modules, _text(name)))
        facts.tests.append(TestItem(qualified, name.start_point.row + 1, conditions, plain, nested))


def _read_nested(node: Node, scope: _EnclosingItems, facts: Declarations, depth: int) -> None:
    if depth > MAX_NESTING or node.type == "token_tree" or b"test]" not in (node.text or b""):
        return
    for inner, attributes, _ in _items(node):
        if inner.type == "function_item":
            _read_function(inner, attributes, scope, facts, nested=True)
        _read_nested(inner, scope, facts, depth + 1)


def _read_module(
    item: Node, attributes: list[str], scope: _EnclosingItems, facts: Declarations, depth: int
) -> None:
    name, paths = _text(item.child_by_field_name("name")), module_paths(attributes)
    if body := item.child_by_field_name("body"):
        folder = paths[0][0] if paths else name.removeprefix("r#")
        plain = scope.plain and all(BUILT_IN.match(each) for each in attributes)
        inside = _EnclosingItems(
            (*scope.modules, name), (*scope.folders, folder), scope.conditions, plain
        )
        _read_items(body, inside, facts, depth + 1)
        return
    for path, when in paths:
        facts.links.append(
            ModuleLink(name, path, scope.modules, scope.folders, scope.conditions + when)
        )
    if all(when for _, when in paths):
        otherwise = scope.conditions + tuple(f"not({when[0]})" for _, when in paths)
        facts.links.append(ModuleLink(name, None, scope.modules, scope.folders, otherwise))


def _read_macro(item: Node, scope: _EnclosingItems, facts: Declarations) -> None:
    """A macro's tokens mean what the macro makes of them, so what is found here is a guess."""
    macro, text = _text(item.child_by_field_name("macro")), _text(item)
    where = (scope.modules, scope.folders, scope.conditions)
    if macro.split("::")[-1] == "include" or macro == "automod::dir":
        if (path := _STRING.search(text)) and "concat!" not in text:
            facts.links.append(
                ModuleLink("*" if macro == "automod::dir" else None, path[1], *where)
            )
        return
    if item.type == "macro_definition":
        for path, name in _MOD_IN_MACRO.findall(text):
            facts.links.append(ModuleLink(name, path or None, *where, in_macro=True))
        if _WRITES_TESTS.search(text):
            facts.test_macros.append(_text(item.child_by_field_name("name")))
        return
    tests_before = len(facts.tests)
    for tokens in (child for child in item.named_children if child.type == "token_tree"):
        _read_tokens(tokens, scope, facts)
    if len(facts.tests) == tests_before:
        first = _FIRST_ARGUMENT.match(text)
        name = "::".join((*scope.modules, first[1] if first else f"{macro}!"))
        test = TestItem(name, item.start_point.row + 1, scope.conditions, False)
        facts.invocations.append((macro.split("::")[-1], test))


def _read_tokens(tokens: Node, scope: _EnclosingItems, facts: Declarations, depth: int = 0) -> None:
    """Items as macros mostly take them, and the `if #[cfg(…)] {…} else {…}` of `cfg_if!`."""
    if depth > MAX_NESTING or not _WORTH_READING.search(tokens.text or b""):
        return
    children = [child for child in tokens.children if child.type not in _COMMENTS]
    attributes: list[str] = []
    passed_over: tuple[str, ...] = ()
    keyword = name = ""
    for before, child in pairwise(children):
        if before.type == "#" and child.type == "token_tree":
            attributes.append(_attribute(child))
        elif before.type in ("fn", "mod"):
            keyword, name, line = before.type, _text(child), child.start_point.row + 1
            if keyword == "fn" and any(map(TEST_ATTRIBUTE.match, attributes)):
                conditions = scope.conditions + passed_over + conditions_of(attributes)
                qualified = "::".join((*scope.modules, name))
                facts.tests.append(TestItem(qualified, line, conditions, False))
        elif child.type == ";" or (child.type == "token_tree" and before.type == "!"):
            here = scope._replace(conditions=scope.conditions + conditions_of(attributes))
            if keyword == "mod":
                path = next((path for path, _ in module_paths(attributes)), None)
                facts.links.append(ModuleLink(name, path, *here[:3], in_macro=True))
            _read_tokens(child, here, facts, depth + 1)
            attributes, keyword = [], ""
        elif child.type == "token_tree" and child.children[0].type == "{":
            own = conditions_of(attributes)
            here = scope._replace(conditions=scope.conditions + passed_over + own)
            if keyword == "mod":
                here = here._replace(modules=(*here.modules, name), folders=(*here.folders, name))
            if keyword != "fn":
                _read_tokens(child, here, facts, depth + 1)
            goes_on = _text(child.next_sibling) == "else"
            passed_over = (*passed_over, *(f"not({each})" for each in own)) if goes_on else ()
            attributes, keyword = [], ""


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
