"""A Rust file as two parts, so that a change can be laid at the door of one or both."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.parser import parse
from workbench.languages.rust.suites import scan


class CodeAndTests(NamedTuple):
    """Tokens without comments, so that formatting changes neither."""

    production: list[bytes]
    tests: list[bytes]
    """Test functions, `#[cfg(test)]` items, and the code of doc examples."""


def split(source: bytes) -> CodeAndTests:
    parts = CodeAndTests([], [])
    spans = sorted(scan(source).test_spans, reverse=True)
    fenced = False
    for token in _tokens(parse("rust", source).root_node):
        text = token.text or b""
        if token.type == "line_comment" and text.startswith((b"///", b"//!")):
            if text[3:].lstrip().startswith(b"```"):
                fenced = not fenced
            elif fenced:
                parts.tests.extend(text[3:].split())
        elif not token.type.endswith("comment"):
            while spans and spans[-1][1] <= token.start_byte:
                spans.pop()
            part = parts.tests if spans and spans[-1][0] <= token.start_byte else parts.production
            if text in (b")", b"]", b"}") and part[-1:] == [b","]:
                part.pop()
            part.append(text)
    return parts


def _tokens(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.child_count and not node.type.endswith(("comment", "literal")):
            waiting += reversed(node.children)
        elif node is not root:
            yield node
