"""Calls in the languages where a call is known by its name only."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.source_text import readable
from workbench.languages.reading.unit import Unit
from workbench.languages.routes import Route

# Matched backwards from a name: a separator, perhaps type arguments, and the name before them.
_QUALIFIER = re.compile(
    r"(?:\.(?:[?&]|!!)?|::|>-\??|\\)(?:>[^<>\n]{0,80}<)?([\w$\x80-\xff]+)", re.A
)
# In a directive: strings, comments and pasted tokens, then a name and perhaps a bracket.
_WORD_IN_TEXT = re.compile(
    r""""(?>(?:[^"\\\n]|\\.)*)"?|'(?>(?:[^'\\\n]|\\.)*)'?|//[^\n]*|/\*.*?(?:\*/|\Z)|\#\s*\w+|(\w++)(\s*+\()?""",
    re.S | re.A,
)
_WHOLE_NAMES = ("identifier", "simple_identifier", "destructor_name")
KEYWORDS = frozenset(
    """if for while switch return sizeof catch defined decltype typeof alignof noexcept void int
    char unsigned long else do __attribute__ __declspec""".split()  # noqa: SIM905
)


class NamedCall(NamedTuple):
    name: str
    offset: int
    row: int
    byte_column: int
    qualifier: str | None = None
    original: str | None = None
    route: Route | None = None
    is_local: bool = False


def named_calls(unit: Unit, dialect: Dialect) -> Iterator[NamedCall]:
    text = unit.text
    aliases = {
        text.of(match["alias"][0]): text.of(aliased)
        for match in unit.captures.matches("alias")
        if (aliased := _last_name(match["name"][0], dialect))
    }
    callees = [*unit.captures.nodes("call.name"), *_bare_calls(unit)]
    named = {
        node.start_byte: (node, each) for each in callees if (node := _last_name(each, dialect))
    }
    named |= {node.start_byte: (node, node) for node in dialect.called_operators(unit)}
    backwards, size = text.raw[::-1], len(text.raw)
    for offset, (node, callee) in named.items():
        if name := dialect.name_of(node):
            found = _QUALIFIER.match(backwards, size - offset)
            qualifier = readable(found.group(1)[::-1]).lstrip("$") if found else None
            original = None if found else aliases.get(name)
            route = dialect.values.callee(callee) if dialect.binds_names else None
            yield NamedCall(name, offset, *node.start_point, qualifier, original, route)
    for symbol in unit.captures.nodes("call.symbol"):
        row, column = symbol.start_point
        yield NamedCall(text.of(symbol)[1:], symbol.start_byte + 1, row, column + 1)
    yield from (word for word, is_called in words_in_text(unit) if is_called)


def _last_name(node: Node, dialect: Dialect) -> Node | None:
    """Find the `f` in `a::b->f<T>`."""
    while node.child_count and node.type not in _WHOLE_NAMES:
        inner = node.child_by_field_name("name") or node.child_by_field_name("field")
        if inner is None and node.type not in dialect.unlabelled:
            return None
        node = inner or node.children[dialect.unlabelled[node.type]]
    return node if node.type.endswith(("identifier", "name", "constant")) else None


def _bare_calls(unit: Unit) -> Iterator[Node]:
    """The candidates that are neither a definition's name nor a variable of their function."""
    candidates = unit.captures.nodes("call.bare")
    if not candidates:
        return
    bounds, scopes = unit.scopes.nesting.bounds, unit.scopes.nesting.owners

    def variable(node: Node) -> tuple[int, str]:
        return scopes[bisect_right(bounds, node.start_byte)].end, unit.text.of(node)

    variables = set(map(variable, unit.captures.nodes("local")))
    defined = {offset for _, _, offset in unit.definitions.spans}
    for node in candidates:
        if node.start_byte not in defined and variable(node) not in variables:
            yield node


def words_in_text(unit: Unit) -> Iterator[tuple[NamedCall, bool]]:
    """The names in text that the grammar leaves unparsed, and whether each is called."""
    raw = unit.text.raw
    ranges = {node.byte_range for node in unit.captures.nodes("call.text")}.union(unit.blanked)
    row = counted = line_start = 0
    for start, end in sorted(ranges):
        for found in _WORD_IN_TEXT.finditer(raw, max(start, counted), end):
            name, offset = found.group(1), found.start()
            if name and name not in KEYWORDS and not name[0].isdigit():
                if lines := raw.count("\n", counted, offset):
                    row, line_start = row + lines, raw.rfind("\n", counted, offset) + 1
                counted = offset
                yield NamedCall(name, offset, row, offset - line_start), bool(found.group(2))
