"""The tests that a source file declares, read by syntax. The one answer for each language."""

import codecs
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from tree_sitter import Node

Tokens = Sequence[str]
"""Code without its layout and comments. A string is one token, which starts with a quote."""

_STRING_QUOTES = re.compile(r"""^\w*#*["'`]+|["'`]+#*$""")
_STRINGS = frozenset(
    {"string", "template_string", "string_literal", "raw_string_literal"}
    | {"interpreted_string_literal", "concatenated_string"}
)


class DeclaredTest(Struct):
    name: str
    parents: tuple[str, ...]
    """The classes, groups or modules around it."""
    line: int
    node: Node
    """The whole declaration."""
    body: Node | None
    uncollected: str | None = None
    """Why its runner does not see it, as words that follow its name."""
    skips: list[str] = []
    """The marks on it or around it that may keep it from running, or from failing."""
    is_focused: bool = False
    has_computed_name: bool = False
    attributes: Sequence[Node] = ()
    """Those that the grammar puts beside its node."""

    @property
    def start_line(self) -> int:
        return line_of([*self.attributes, self.node][0])

    @property
    def end_line(self) -> int:
        return self.node.end_point[0] + 1


class Inclusion(NamedTuple):
    """A declaration without which another file's tests are not built, such as Rust's `mod`."""

    name: str
    line: int
    skips: list[str]
    files: Callable[[str], list[str]]
    """Where the included file may be, given the path of the one that includes it."""


class ParsedTests(Struct):
    root: Node
    tests: list[DeclaredTest] = []
    helpers: dict[str, Node] = {}
    """The bodies of the other functions, by name."""
    inclusions: list[Inclusion] = []


class Assertion(NamedTuple):
    kind: Literal["true", "false", "equal", "exists", "other"]
    """What it claims of its operands. "exists" is only that the first is something."""
    operands: list[Tokens]
    """Without the message."""
    verb: str = ""
    """Such as `toContain`, where the kind does not say it all."""


class TestReader:
    """One language's tests, by the default rules of its runners."""

    test_path = (
        r"(?:^|/)(?:(?:tests?|testing|specs?)/|tests?[_.])|[._](?:tests?|spec)\.|Tests?\.\w+$"
    )
    """Matches the path, within the project, of a test file. This one is for any language."""
    set_up_path = "(?!)"
    """Matches that of a file which a runner loads before the tests."""
    loosenings: Sequence[tuple[bytes, str]] = ()
    """Patterns for what switches a check off for a whole file or run, each with its effect."""
    assertion_nodes: Container[str] = ()
    """The node types that `assertion` wants to see."""

    def __init__(self, grammar: str) -> None:
        self._grammar = grammar

    def read(self, source: bytes) -> ParsedTests:
        parsed = ParsedTests(self.parse(source.removeprefix(codecs.BOM_UTF8)))
        self.fill(parsed)
        return parsed

    def parse(self, source: bytes, only: Node | None = None) -> Node:
        # Asking about a path needs no grammar.
        from workbench.languages.parser import parse, shared_parse

        tree = parse(self._grammar, source, only) if only else shared_parse(self._grammar, source)
        return tree.root_node

    @classmethod
    def is_test_file(cls, path: str, read: Callable[[], bytes] = bytes) -> bool:
        return bool(re.search(cls.test_path, path))

    def fill(self, parsed: ParsedTests) -> None:
        raise NotImplementedError

    def split(self, source: bytes) -> tuple[bytes, bytes]:
        """A source file's code, and apart from it the tests that stand in the same file."""
        return source, b""

    def collects(self, path: str) -> bool:
        """Whether the runner looks at a file with this path within the project."""
        return True

    def assertion(self, node: Node) -> Assertion | None:
        raise NotImplementedError

    def swallows(self, node: Node) -> Node | None:
        """The part of a node in which a failed assertion does not fail the test."""
        return None

    def cases(self, test: DeclaredTest) -> Iterable[Node]:
        """The rows of a test's table."""
        return ()


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def code_children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def arguments_of(call: Node) -> list[Node]:
    return code_children(call.child_by_field_name("arguments"))


def descendants(top: Node, types: Container[str]) -> Iterator[Node]:
    """The outermost nodes of these types, in source order."""
    stack = top.named_children[::-1]
    while stack:
        node = stack.pop()
        if node.type in types:
            yield node
        else:
            stack += node.named_children[::-1]


def found_in(top: Node, pattern: bytes) -> Iterator[tuple[str, Node]]:
    """The matches that start a token or a comment, and so are not quoted or commented out."""
    for match in re.finditer(pattern, top.text or b"", re.MULTILINE):
        start = top.start_byte + match.start()
        node = top.descendant_for_byte_range(start, start + 1)
        while node and node.parent and "comment" in node.parent.type:
            node = node.parent
        if node and node.start_byte == start and "string" not in node.type:
            yield match[0].decode(errors="replace").strip(), node


def tokens_of(top: Node | None) -> list[str]:
    tokens = []
    stack = [top] if top else []
    while stack:
        node = stack.pop()
        kind = node.type
        if kind in _STRINGS and node.is_named:
            parts = code_children(node) if kind == "concatenated_string" else [node]
            content = "".join(unquoted(text_of(part)) for part in parts)
            tokens.append('"' + "".join(content.replace("\\", "").replace('"', "'").split()))
        elif "comment" in kind or kind == "line_continuation":
            continue
        elif node.child_count:
            stack += node.children[::-1]
        elif token := text_of(node).strip():
            tokens.append(token)
    return tokens


def unquoted(string: str) -> str:
    return _STRING_QUOTES.sub("", string)


def split_at(tokens: Tokens, separators: Container[str]) -> list[Tokens]:
    """The parts between the separators that stand outside all brackets."""
    parts: list[Tokens] = []
    depth = start = 0
    for position, token in enumerate(tokens):
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        elif depth == 0 and token in separators:
            parts.append(tokens[start:position])
            start = position + 1
    return [*parts, tokens[start:]]
