"""Tests as `cargo test` builds them. The cargo runner's census also knows features and targets."""

import os
import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.suites import (
    Assertion,
    DeclaredTest,
    Inclusion,
    ParsedTests,
    TestReader,
    code_children,
    field_text,
    line_of,
    split_at,
    text_of,
    tokens_of,
)

_TEST_ATTRIBUTE = re.compile(r"#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b")
_CASE_ATTRIBUTE = re.compile(r"#\[(?:case|test_case)\b")


class RustTestReader(TestReader):
    assertion_nodes = ("macro_invocation",)
    loosenings = ((rb"^#!\[allow\([^\]]*\]", "silences lints for the whole module"),)

    def collects(self, path: str) -> bool:
        return True

    def fill(self, parsed: ParsedTests) -> None:
        self._read_module(parsed, parsed.root, (), [])

    def _read_module(
        self, parsed: ParsedTests, module: Node, parents: tuple[str, ...], skips: list[str]
    ) -> None:
        attributes: list[Node] = []
        for item in code_children(module):
            if item.type == "inner_attribute_item":
                skips = [*skips, *_skips([item])]
                continue
            if item.type == "attribute_item":
                attributes.append(item)
                continue
            own, attributes = attributes, []
            name, body = field_text(item, "name"), item.child_by_field_name("body")
            marks = [*skips, *_skips(own)]
            if item.type == "mod_item" and body:
                self._read_module(parsed, body, (*parents, name), marks)
            elif item.type == "mod_item":
                path = re.search(r'#\[path\s*=\s*"(.*)"', "".join(map(text_of, own)))
                folders = "/".join((*parents, name))
                parsed.inclusions.append(Inclusion(folders, line_of(item), marks, path and path[1]))
            elif item.type == "function_item" and body:
                if any(_TEST_ATTRIBUTE.match(text_of(each)) for each in own):
                    test = DeclaredTest(name, parents, line_of(item), item, body, None, marks)
                    test.attributes = own
                    parsed.tests.append(test)
                else:
                    parsed.helpers[name] = body

    def included_files(self, path: str, inclusion: Inclusion) -> list[str]:
        folder = os.path.dirname(path)
        if inclusion.path:
            return [os.path.normpath(os.path.join(folder, inclusion.path))]
        # Whether a file is a crate's root is for Cargo.toml to say, so both places are tried.
        stems = [os.path.join(each, inclusion.name) for each in (path.removesuffix(".rs"), folder)]
        return [stem + ending for stem in stems for ending in (".rs", "/mod.rs")]

    def assertion(self, node: Node) -> Assertion | None:
        verb = field_text(node, "macro").rpartition("::")[2].removeprefix("debug_")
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

    def cases(self, test: DeclaredTest) -> Iterator[Node]:
        return (each for each in test.attributes if _CASE_ATTRIBUTE.match(text_of(each)))


def _skips(attributes: list[Node]) -> Iterator[str]:
    for attribute in attributes:
        text = " ".join(text_of(attribute).split()).replace("#![", "#[")
        if mark := re.match(r"#\[(?:cfg_attr\(.*, ?)?(ignore|should_panic)\b", text):
            yield f"#[{mark[1]}]"
            if text == "#[should_panic]":
                yield "#[should_panic] accepts any panic"
        elif text.startswith("#[cfg(") and text != "#[cfg(test)]":
            yield text
