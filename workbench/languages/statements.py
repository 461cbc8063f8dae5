"""The statements of a source file that can be seen to run, and which of them a change touched."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple
from zlib import crc32

from tree_sitter import Node

from workbench.languages.parser import shared_parse
from workbench.languages.table import language_of
from workbench.languages.unchanged import FUNCTIONS, without_unchanged_bodies

_STATEMENT = re.compile(
    r"\w+_statement|(lexical|variable|short_var)_declaration|(function|class)_definition"
    r"|(elif|except|case)_clause"
)
_NEVER_RUNS = re.compile(
    r"\w*comment|(global|nonlocal|empty|type_alias|future_import)_statement"
    r"|(interface|type_alias|ambient)_declaration|function_signature|type_annotation"
)
_ONLY_DECLARES = re.compile(
    rb"if (\w+\.)?TYPE_CHECKING:|class \w+\([^)]*\bProtocol\b|import type\b|export type\b"
    rb"|(@.*\s+)*?@(\w+\.)?(abstract\w+|overload)\b"
)
_BLOCKS = ("block", "module", "statement_list")
_LAYOUT = frozenset({",", ";", "(", ")", "string_start", "string_end", '"', "'"})


class Statement(NamedTuple):
    line: int
    end_line: int
    """Of its head alone, where it holds other statements."""
    text: bytes
    """Its depth and its own tokens, which no formatter changes."""
    key: int
    """The same in each version of the file in which its function is the same."""


@lru_cache(maxsize=4)
def statements_in(path: str, source: bytes) -> Sequence[Statement]:
    """In order, without comments, docstrings and what only declares types."""
    root = shared_parse(_grammar_of(path), source.removeprefix(BOM_UTF8)).root_node
    by_function: dict[Node, list[tuple[Node, list[Node], int]]] = defaultdict(list)
    waiting: list[tuple[Node, str, list[Node], Node, int]] = [(root, "", [], root, 0)]
    while waiting:
        node, parent_kind, tokens, function, depth = waiting.pop()
        kind = node.type
        if not _is_only_part(kind, parent_kind):
            if _is_inert(node, parent_kind):
                continue
            if _is_statement(node):
                tokens, depth = [], depth + 1
                by_function[node if function == root else function].append((node, tokens, depth))
        if kind in FUNCTIONS:
            function = node
        if node.child_count and kind != "string_content":
            waiting += [(child, kind, tokens, function, depth) for child in node.children[::-1]]
        elif kind not in _LAYOUT:
            tokens.append(node)
    found = sorted(each for function, own in by_function.items() for each in _keyed(function, own))
    twins: dict[int, Iterator[int]] = defaultdict(count)
    return [each._replace(key=crc32(b"%d" % next(twins[each.key]), each.key)) for each in found]


def _grammar_of(path: str) -> str:
    language = language_of(path)
    assert language
    return language.grammar


@cache
def _is_only_part(kind: str, parent_kind: str) -> bool:
    """Whether the types alone tell that a node is part of a statement, as they do for most."""
    may_stand_alone = parent_kind in (*_BLOCKS, "arrow_function", "expression_statement")
    is_special = _STATEMENT.fullmatch(kind) or _NEVER_RUNS.fullmatch(kind)
    return not (may_stand_alone or is_special or kind.endswith("_definition"))


def _keyed(function: Node, own: Sequence[tuple[Node, list[Node], int]]) -> Iterator[Statement]:
    texts = [b" ".join([b"%d" % depth, *map(_text, tokens)]) for _, tokens, depth in own]
    whole = crc32(b"\n".join([_text(function.child_by_field_name("name")), *texts]))
    for number, ((node, tokens, _), text) in enumerate(zip(own, texts, strict=True)):
        inner = own[number + 1][0].start_byte if number + 1 < len(own) else node.end_byte
        body = node.child_by_field_name("body") or node.child_by_field_name("consequence")
        end = min(inner, body.start_byte if body else inner)
        rows = [token.end_point.row for token in tokens if token.end_byte <= end]
        if tokens:
            first = node.start_point.row
            yield Statement(first + 1, max([first, *rows]) + 1, text, crc32(b"%d" % number, whole))


def _text(node: Node | None) -> bytes:
    return (node.text or b"").replace(b"\r", b"") if node else b""


def _is_statement(node: Node) -> bool:
    if node.type == "export_statement":
        return node.child_by_field_name("value") is not None
    if _STATEMENT.fullmatch(node.type):
        return True
    # Python's grammar leaves out the node around an expression, and Rust has none for the last.
    parent = node.parent if node.is_named else None
    if parent is None or node.type.endswith(("block", "statement_list", "decorated_definition")):
        return False
    is_arrow_body = parent.type == "arrow_function" and node == parent.children[-1]
    return is_arrow_body or parent.type in _BLOCKS


def _is_inert(node: Node, parent_kind: str) -> bool:
    if node.type.endswith(("_statement", "_definition")) and _ONLY_DECLARES.match(_text(node)):
        return True
    stands_alone = parent_kind in ("block", "module", "expression_statement")
    if stands_alone and node.type in ("string", "ellipsis", "assignment"):
        return node.child_by_field_name("right") is None
    return bool(_NEVER_RUNS.fullmatch(node.type))


def changed_statements(path: str, before: bytes, after: bytes) -> set[Statement]:
    """Those of the later version that the earlier lacks."""
    sources = (each.removeprefix(BOM_UTF8) for each in (before, after))
    short = without_unchanged_bodies(_grammar_of(path), *sources)
    old, new = (statements_in(path, source) for source in short)
    matcher = SequenceMatcher(None, [s.text for s in old], [s.text for s in new])
    kept = (new[start : start + size] for _, start, size in matcher.get_matching_blocks())
    changed = {(each.line, each.text) for each in set(new).difference(*kept)}
    return {each for each in statements_in(path, after) if (each.line, each.text) in changed}
