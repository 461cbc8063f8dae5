"""Calls and items inside macro arguments, which the grammar leaves as bare tokens."""

import re
from collections import defaultdict

from tree_sitter import Node

from workbench.languages.reading.captures import Match
from workbench.languages.reading.dialect import MAX_PATH, Path
from workbench.languages.reading.source_text import SourceText
from workbench.languages.routes import AWAIT, CALL, UNWRAP, VALUE, Route, Step, then

SELF_VALUE = "self."
"""Heads the path of `self.f()`, to tell it from `self::f()`."""

_GROUPS = ("token_tree", "token_repetition")
_NAMES = frozenset({"identifier", "primitive_type", "default", "union", "gen"})
_PATH_STEPS = _NAMES | {"self", "super", "crate", "metavariable"}
_UNRESERVED = frozenset({"in", "else", "move", "ref", "dyn", "yield", "box", "extern"})
_FUNCTION_TRAITS = frozenset({"Fn", "FnMut", "FnOnce", "AsyncFn", "AsyncFnMut", "AsyncFnOnce"})
_ITEMS = {"fn": "function", "struct": "struct", "enum": "enum", "trait": "trait"}
_BINDERS = frozenset({"let", "mut", "for", "|", "ref"})
_MAY_CALL = re.compile(r"\s*[(!:{/]")
_MAY_BIND = re.compile(r"\s*(?:\||\)*\s*=[^=]|\)+\s*(?:\||in\b)|:[^:])")
# Their arguments are code for another place, so names in them do not mean what they mean here.
_QUOTING = re.compile(r"(?:quote|quote_spanned|stringify)!\s*\Z")
_PATTERN_AFTER_COMMA = re.compile(r"matches!\s*\Z")
_FIELDS = re.compile(r"\{\s*(?://[^\n]*\s*)*(?:\w+\s*(?::(?!:)|[,}])|\.\.|\})")
# Before these, `Name {` starts a block or a pattern.
_NO_LITERAL = frozenset({"->", "impl", "for", "dyn", "if", "while", "match", "let", "mod", "|"})
_STATIC = re.compile(r"\bstatic\s+(?:ref\s+|mut\s+)?\Z")
MAX_TURBOFISH_TOKENS = 64
MAX_HEADER_TOKENS = 400


class MacroTokens:
    def __init__(self, text: SourceText) -> None:
        self.calls: list[Path] = []
        self.definitions: defaultdict[str, list[Match]] = defaultdict(list)
        self.attributes: list[tuple[int, int, int]] = []
        self.chains: dict[int, tuple[tuple[str, ...], list[str | Step]]] = {}
        """By the offset of a method's name: the path that its receiver starts at, and the steps."""
        self._text = text

    def scan(self, arguments: Node, is_template: bool) -> None:
        raw = self._text.raw
        start, end = arguments.byte_range
        if raw.startswith("(", start) and not is_template and _holds_no_group(raw, start, end):
            return
        is_template = is_template or self._follows(_QUOTING, start)
        calls: list[Path] = []
        chains: dict[int, tuple[tuple[str, ...], list[str | Step]] | None] = {}
        bound: set[str] = set()
        pending = [arguments]
        while pending:
            group = pending.pop()
            tokens = [token for token in group.children if not token.is_extra]
            kinds = [token.type for token in tokens]
            skipped = self._pattern_span(group, kinds)
            for index, kind in enumerate(kinds):
                if index in skipped:
                    continue
                if kind in _GROUPS:
                    if not self._is_attribute(tokens[index]):
                        pending.append(tokens[index])
                elif kind in _NAMES and index:
                    name, before = tokens[index], kinds[index - 1]
                    if before in _ITEMS:
                        if not is_template:
                            self._add_item(tokens, kinds, index)
                        bound.add(self._text.of(name))
                    elif not is_template and self._is_static(name, kinds, index):
                        self._add_static(tokens, kinds, index)
                    elif _MAY_CALL.match(raw, name.end_byte) and (
                        call := self._call(tokens, kinds, index)
                    ):
                        calls.append(call)
                        if before == "." and not is_template:
                            chains[name.start_byte] = self._chain(tokens, kinds, index)
                    elif before in _BINDERS or _MAY_BIND.match(raw, name.end_byte):
                        bound.add(self._text.of(name))
        self.chains |= {
            offset: each for offset, each in chains.items() if each and each[0][0] not in bound
        }
        for name_node, path, is_whole in calls:
            if path[0] == "$crate":
                path = ("crate", *path[1:])
            elif is_template or (len(path) == 1 and path[0] in bound):
                is_whole = False
            self.calls.append((name_node, path, is_whole))

    def _follows(self, macro: re.Pattern[str], offset: int) -> bool:
        return bool(macro.search(self._text.raw, max(0, offset - 16), offset))

    def _is_attribute(self, group: Node) -> bool:
        return self._text.raw.endswith(("#[", "#!["), 0, group.start_byte + 1)

    def _pattern_span(self, group: Node, kinds: list[str]) -> range:
        """The tokens of `Some(x)` in `matches!(a, Some(x) if b)`, which call nothing."""
        if "," not in kinds or not self._follows(_PATTERN_AFTER_COMMA, group.start_byte):
            return range(0)
        start = kinds.index(",")
        ends = (i for i in range(start + 1, len(kinds)) if kinds[i] in ("if", ","))
        return range(start, next(ends, len(kinds)))

    def _call(self, tokens: list[Node], kinds: list[str], index: int) -> Path | None:
        name = self._text.of(tokens[index])
        after = index + 1
        if kinds[after : after + 2] == ["::", "<"]:
            after = _past_type_arguments(kinds, after + 1, 1)
        if kinds[after : after + 2] == ["!", "token_tree"]:
            name, after = name + "!", after + 1
        elif self._is_literal(tokens, kinds, index, after):
            pass
        elif (
            kinds[after : after + 1] != ["token_tree"]
            or name in _FUNCTION_TRAITS
            or not self._text.raw.startswith("(", tokens[after].start_byte)
        ):
            return None
        if name.removesuffix("!") in _UNRESERVED and kinds[index - 1] not in (".", "::"):
            return None
        if not name.endswith("!") and kinds[after + 1 : after + 2] == ["=>"] and name[0].isupper():
            return None  # the pattern of a match arm
        return (tokens[index], *self._path(tokens, kinds, index, name))

    def _is_literal(self, tokens: list[Node], kinds: list[str], index: int, after: int) -> bool:
        """Tell `Point { x: 1 }` from a block and a pattern, by what is in and around it."""
        name, raw = self._text.of(tokens[index]), self._text.raw
        if kinds[after : after + 1] != ["token_tree"] or not name[0].isupper():
            return False
        fields = _FIELDS.match(raw, tokens[after].start_byte)
        if not fields or (name.isupper() and fields.group().endswith("}")):  # `a < MAX { a }`
            return False
        while index > 2 and kinds[index - 1] in ("::", "&"):
            index -= 2 if kinds[index - 1] == "::" else 1
        follower = kinds[after + 1] if after + 1 < len(kinds) else ""
        return kinds[index - 1] not in _NO_LITERAL and follower not in ("=", "|", "if")

    def _path(
        self, tokens: list[Node], kinds: list[str], index: int, name: str
    ) -> tuple[tuple[str, ...], bool]:
        path: tuple[str, ...] = (name,)
        if kinds[index - 1] == ".":
            if kinds[index - 2] == "self":
                return (SELF_VALUE, name), True
            is_named = kinds[index - 2] == "identifier"
            return (self._text.of(tokens[index - 2]), name) if is_named else path, False
        while index > 1 and kinds[index - 1] == "::":
            index -= 2
            if kinds[index] in (">", ">>"):
                index = _past_type_arguments(kinds, index, -1)
                if index < 1 or kinds[index] != "::":
                    return path, False
                index -= 1
            if kinds[index] not in _PATH_STEPS or len(path) > MAX_PATH:
                return path, False
            path = (self._text.of(tokens[index]), *path)
        is_spliced = self._text.raw[tokens[index].start_byte - 1] in "#$"
        return path, not is_spliced

    def _chain(
        self, tokens: list[Node], kinds: list[str], index: int
    ) -> tuple[tuple[str, ...], list[str | Step]] | None:
        """Read `a::b(1)?.c.d` backwards from its last name."""
        steps: list[str | Step] = []
        while index > 0 and len(steps) < MAX_PATH:
            kind, text = kinds[index], self._text.raw[tokens[index].start_byte]
            is_dotted = kinds[index - 1] == "."
            if kind == "?":
                steps.append(UNWRAP)
            elif kind == "token_tree" and text == "(":
                steps.append(CALL)
            elif is_dotted and (kind in _NAMES or kind in ("await", "integer_literal")):
                steps.append(AWAIT if kind == "await" else self._text.of(tokens[index]))
                index -= 1
            elif kind == "self":
                return (SELF_VALUE,), steps[::-1]
            elif kind in _NAMES:
                path, is_whole = self._path(tokens, kinds, index, self._text.of(tokens[index]))
                return (path, steps[::-1]) if is_whole else None
            else:
                break
            index -= 1
        return None

    def _add_item(self, tokens: list[Node], kinds: list[str], index: int) -> None:
        """Add an item of a macro such as `proptest!`, from its attributes to its body."""
        raw = self._text.raw
        for last in range(index + 1, min(len(tokens), index + MAX_HEADER_TOKENS)):
            if kinds[last] == ";" or raw.startswith("{", tokens[last].start_byte):
                break
        else:
            return
        first = index - 1
        while first > max(1, index - MAX_HEADER_TOKENS) and not (
            kinds[first - 1] == ";" or raw.startswith("{", tokens[first - 1].start_byte)
        ):
            first -= 1
        for bracket in tokens[first:index]:
            if self._is_attribute(bracket):
                row = bracket.start_point[0]
                self.attributes.append((bracket.start_byte - 1, bracket.end_byte, row))
        role = f"definition.{_ITEMS[kinds[index - 1]]}.member"
        match = {role: [tokens[first]], "name": [tokens[index]], "last": [tokens[last]]}
        self.definitions[role].append(match)

    def _is_static(self, name: Node, kinds: list[str], index: int) -> bool:
        return kinds[index + 1 : index + 2] == [":"] and self._follows(_STATIC, name.start_byte)

    def _add_static(self, tokens: list[Node], kinds: list[str], index: int) -> None:
        """Add a static of `thread_local!` or `lazy_static!`, whose last `;` is optional."""
        ends = range(index, min(len(kinds) - 1, index + MAX_HEADER_TOKENS))
        last = next((i for i in ends if kinds[i] == ";"), ends[-1])
        first = index - (1 if kinds[index - 1] == "static" else 2)
        role = "definition.variable.member"
        match = {role: [tokens[first]], "name": [tokens[index]], "last": [tokens[last]]}
        self.definitions[role].append(match)


def dotted(route: Route | None, *steps: str | Step) -> Route | None:
    """Read `a.b`, in which `a` is a value, unlike in `a::b`."""
    is_path = (
        route and not route.then and route.kind in ("scope", "import") and isinstance(steps[0], str)
    )
    return then(route, VALUE, *steps) if is_path else then(route, *steps)


def _holds_no_group(raw: str, start: int, end: int) -> bool:
    return all(raw.find(opener, start + 1, end) < 0 for opener in "(!{")


def _past_type_arguments(kinds: list[str], index: int, direction: int) -> int:
    """Go from one end of `<...>` to the token beyond its other end."""
    depth = 0
    for _ in range(MAX_TURBOFISH_TOKENS):
        if not 0 <= index < len(kinds):
            break
        depth += {"<": 1, "<<": 2, ">": -1, ">>": -2}.get(kinds[index], 0) * direction
        index += direction
        if depth <= 0:
            return index
    return len(kinds) if direction > 0 else 0
