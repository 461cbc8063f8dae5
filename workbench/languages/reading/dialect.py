"""The dialect of a language that has only a query file, and the hooks that others override."""

import re
from collections.abc import Iterable, Mapping
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.recorder import Recorder
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.unit import Builds, Unit
from workbench.languages.reading.values import ValueReader, child
from workbench.languages.routes import Route, instance, then

MAX_PATH = 16
MAX_BASE_TEXT = 400

Path = tuple[Node | None, tuple[str, ...], bool]
"""The last name's node, the names that end an expression, and whether they are all of it."""

_DOTTED = re.compile(r"(?!\d)[\w$]+(?:\.[\w$#]+)*", re.A)
_INSIDE_BRACKETS = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
_NAME = re.compile(r"\w+")
_TYPE_ARGUMENTS = re.compile(r"[<(].*", re.S)
_DECLARATORS = ("declarator", "name")


class Dialect:
    value_reader: ClassVar[type[ValueReader]] = ValueReader
    names: ClassVar[frozenset[str]] = frozenset({"identifier"})
    """Node types that are one name of a path."""
    members: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """Node types such as `a.b`, with the fields that hold the two sides."""
    wrappers: ClassVar[Mapping[str, str | int]] = {}
    """Node types that stand for one of their children, given by field or position."""
    patterns: ClassVar[Mapping[str, str | None]] = {}
    """Node types that destructure, with the field that binds names; None for every child."""
    unbound_kinds: ClassVar[frozenset[str]] = frozenset()
    """Kinds of definition that no call can mean."""
    unlabelled: ClassVar[Mapping[str, int]] = {}
    """Callees without a field for their name, and its position among their children."""
    binds_names = False
    """Whether calls get routes, for a walker to follow."""
    modules_inherit = True
    """Whether a nested module sees the names of the one around it."""
    class_body_is_scope = False
    capitals_are_constant = False
    chained_assignment: str | None = None
    """The node type of `a = b = 1`, whose targets are siblings."""
    heads_share_bodies = False
    """Whether branches of an `#if` may give one body two heads."""
    macro_suffix = ""
    """What keeps a macro's name apart from a function's."""
    overload_attribute: str | None = None

    def __init__(self, text: SourceText) -> None:
        self.text = text

    def begin(self, unit: Unit) -> None:
        """Start reading a file, once its definitions are known."""
        self.record = Recorder(unit)
        self.values = self.value_reader(unit, self.record)

    def builds(self) -> Builds:
        return Builds([self.text.source], [])

    def name_of(self, node: Node) -> str:
        """A name without the marks that only quote it."""
        return self.text.of(node)

    def marks_test(self, attributes: str) -> bool:
        """Whether attributes mark a test in a way that `test_attribute` cannot tell."""
        return False

    def definitions(self, captures: Captures) -> Iterable[tuple[str, list[Match]]]:
        """Definitions that no pattern can find, in the form of `Captures.groups`."""
        return ()

    def attributes(self) -> Iterable[tuple[int, int, int]]:
        """The start, end and row of each attribute of those definitions."""
        return ()

    def calls(self, unit: Unit) -> Iterable[Path]:
        """Calls that no pattern can find."""
        return ()

    def called_operators(self, unit: Unit) -> Iterable[Node]:
        """The first token of each operator that is called by its name, for `name_of`."""
        return ()

    def bind(self, unit: Unit) -> None:
        """Bind imports and receivers. Definitions are bound by now, variables not yet."""

    def finish(self, unit: Unit) -> None:
        """Record what needs every name to be bound. Here: bases and imports, by their names."""
        for node in unit.captures.nodes("base"):
            owner = unit.definitions.nesting.at(node.start_byte)
            written = _TYPE_ARGUMENTS.sub("", self.text.of(node)[:MAX_BASE_TEXT])
            if owner >= 0 and (names := _NAME.findall(written)):
                self.record.base(owner, instance(Route("scope", owner, (names[-1],), written)))
        for node in unit.captures.nodes("import"):
            # Of `__DIR__ . "/a.php"`, only the last string tells anything.
            source = re.split(r"[\"']", self.text.of(node).strip("\"'<>()"))[-1]
            unit.module.imports.append(Route("import", source=source))
        for node in unit.captures.nodes("package")[:1]:
            unit.module.package = self.text.of(node)

    def call_route(self, name: Node, path: tuple[str, ...], is_whole: bool) -> Route | None:
        """The route of one of `calls`."""
        return then(self.values.name(path[0], name.start_byte), *path[1:]) if is_whole else None

    def is_bare(self, name: Node, parent: Node) -> bool:
        """Whether a name is looked up in the scopes, unlike a member's or a label."""
        is_member = parent.type in self.members and parent.end_byte == name.end_byte
        return name.type in self.values.names and not is_member

    def use_route(self, name: Node, parent: Node) -> Route | None:
        """The route of a name that is no call, no definition, no import and no variable."""
        if parent.type in self.members and parent.end_byte == name.end_byte:
            return self.values.value(parent)
        return self.values.value(name)

    def is_import(self, variable: Node) -> bool:
        return False

    def defined_name(self, node: Node, match: Match) -> Node | None:
        """The name inside a `@name` capture that is more than a name, such as `*a::f(int)`."""
        while True:
            if node.type in ("destructor_name", "operator_name"):
                return node
            if node.type == "operator_cast":
                return node.children[0]
            inner = next(filter(None, map(node.child_by_field_name, _DECLARATORS)), None)
            if inner is None and node.type.endswith("declarator") and node.named_child_count:
                inner = node.named_children[0 if node.type == "attributed_declarator" else -1]
            if inner is None:
                return node
            if scope := node.child_by_field_name("scope") or node.child_by_field_name("qualifier"):
                match.setdefault("owner", []).append(scope)
            node = inner

    def bound_names(self, pattern: Node) -> list[Node]:
        if not self.patterns:
            name = self.defined_name(pattern, {})
            return [name] if name and not name.child_count else []
        found, pending = [], [pattern]
        while pending:
            node = pending.pop()
            if node.type in self.patterns:
                field = self.patterns[node.type]
                pending += node.children_by_field_name(field) if field else node.named_children
            elif node.type in self.names:
                found.append(node)
        return found

    def split(self, written: str) -> tuple[str, ...] | None:
        """The names of a callee whose text is a plain path: a shortcut past `path_of`."""
        return tuple(written.split(".")) if _DOTTED.fullmatch(written) else None

    def path_of(self, start: Node) -> Path:
        last: Node | None = None
        path: tuple[str, ...] = ()
        node: Node | None = start
        while node and len(path) < MAX_PATH:
            kind = node.type
            if kind in self.members:
                left, right = self.members[kind]
                name = node.child_by_field_name(right)
                if name is None:
                    break
                last, path = last or name, (self.text.of(name), *path)
                node = node.child_by_field_name(left)
            elif kind in self.names:
                return last or node, (self.text.of(node), *path), True
            elif kind in self.wrappers:
                node = child(node, self.wrappers[kind])
            else:
                if path and (head := self.special_head(node)):
                    return last, (head, *path), True
                break
        return last, path, False

    def special_head(self, node: Node) -> str | None:
        """A name for an expression that may start a path, such as `super()`."""
        return None

    def on_one_line(self, signature: str) -> str:
        words = signature.encode("latin-1").split()
        return _INSIDE_BRACKETS.sub("", b" ".join(words).decode("latin-1")).rstrip(" :;{")
