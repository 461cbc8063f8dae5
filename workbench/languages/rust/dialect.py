"""Rust: `use` trees, impl blocks, and paths with their two separators."""

import re
from collections.abc import Iterable, Mapping
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.facts import Link, Route
from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.dialect import MAX_PATH, Dialect, Path
from workbench.languages.reading.scopes import UNKNOWN, Binding, LexicalScope, Scopes
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.unit import Unit
from workbench.languages.rust.attributes import attributes_in, may_mark_test, module_paths
from workbench.languages.rust.macros import SELF_VALUE, MacroTokens

_PLAIN = re.compile(r"(?!\d)\w+(?:(?:::\w+)*|(?:\.(?!\d)\w+)+)", re.A)
_MODULE_KEYWORDS = ("crate", "self", "super")


class RustDialect(Dialect):
    binds_names = True
    names = frozenset(
        {"identifier", "type_identifier", "shorthand_field_identifier", "primitive_type"}
        | {"self", "super", "crate"}
    )
    members: ClassVar[Mapping[str, tuple[str, str]]] = {
        "scoped_identifier": ("path", "name"),
        "scoped_type_identifier": ("path", "name"),
    }
    wrappers: ClassVar[Mapping[str, str | int]] = {
        "generic_type": "type",
        "generic_type_with_turbofish": "type",
        "parenthesized_expression": 0,
    }
    patterns: ClassVar[Mapping[str, str | None]] = dict.fromkeys(
        (
            *("tuple_pattern", "slice_pattern", "tuple_struct_pattern", "struct_pattern"),
            *("field_pattern", "ref_pattern", "mut_pattern", "reference_pattern", "or_pattern"),
            "captured_pattern",
        )
    )
    unbound_kinds = frozenset({"impl"})
    modules_inherit = False
    macro_suffix = "!"

    def __init__(self, text: SourceText) -> None:
        super().__init__(text)
        self._macros = MacroTokens(text)

    def marks_test(self, attributes: str) -> bool:
        return any(map(may_mark_test, attributes_in(attributes)))

    def bound_names(self, pattern: Node) -> list[Node]:
        """A capital starts a variant or a constant, which a pattern names without binding it."""
        raw = self.text.raw
        return [
            n
            for n in super().bound_names(pattern)
            if n.type != "self" and not raw[n.start_byte : n.start_byte + 1].isupper()
        ]

    def defined_name(self, node: Node, match: Match) -> Node | None:
        """An impl block is named after its type, without references, path or arguments."""
        while inner := next(
            filter(None, map(node.child_by_field_name, ("type", "name", "trait"))), None
        ):
            node = inner
        return node

    def split(self, written: str) -> tuple[tuple[str, ...], bool] | None:
        if not _PLAIN.fullmatch(written):
            return None
        if "." not in written:
            return tuple(written.split("::")), True
        path = tuple(written.split("."))
        return ((SELF_VALUE, path[1]), True) if path[:-1] == ("self",) else (path, False)

    def path_of(self, start: Node) -> Path:
        if start.type == "parenthesized_expression" and start.named_child_count == 1:
            inner = start.named_children[0]
            if inner.type == "field_expression":  # `(self.f)()` calls a field, never a method
                return *self.path_of(inner)[:2], False
        if start.type == "generic_function":
            start = start.children[0]
        if start.type != "field_expression":
            return super().path_of(start)
        value, name = start.child_by_field_name("value"), start.child_by_field_name("field")
        if value is None or name is None or name.type != "field_identifier":
            return None, (), False
        kind = value.type
        if kind == "self":
            return name, (SELF_VALUE, self.text.of(name)), True
        if kind == "identifier":
            return name, (self.text.of(value), self.text.of(name)), False
        return name, (self.text.of(name),), False

    def look_up(self, scopes: Scopes, path: tuple[str, ...], offset: int) -> Binding:
        scope = scopes.at(offset)
        binding = scopes.look_up(path[0], scope, offset)
        if path[0].endswith("!"):
            # A `use` binds a macro under its bare name.
            imported = scopes.look_up(path[0][:-1], scope, offset)
            if imported.route and imported.route.kind == "import":
                *modules, name = imported.route.steps
                route = Route("import", imported.route.anchor, (*modules, name + "!"))
                return Binding(route, imported.original)
            return Binding(binding.route, imported.original)
        return binding

    def definitions(self, captures: Captures) -> Iterable[tuple[str, list[Match]]]:
        for tokens in captures.nodes("tokens"):
            self._macros.scan(tokens, is_template=False)
        for tokens in captures.nodes("tokens.template"):
            self._macros.scan(tokens, is_template=True)
        return self._macros.definitions.items()

    def attributes(self) -> Iterable[tuple[int, int, int]]:
        return self._macros.attributes

    def calls(self, unit: Unit) -> Iterable[Path]:
        for node in unit.captures.nodes("macro"):
            name, path, is_whole = self.path_of(node)
            if name:
                yield name, (*path[:-1], path[-1] + "!"), is_whole
        yield from self._macros.calls

    def bind(self, unit: Unit) -> None:
        scopes, definitions = unit.scopes, unit.definitions
        for statement in unit.captures.nodes("import"):
            scope = scopes.at(statement.start_byte)
            is_public = self.text.raw.startswith("pub", statement.start_byte)
            if tree := statement.child_by_field_name("argument"):
                for name, path in self._leaves(tree):
                    self._bind_import(unit, scope, name, path, is_public)
            elif crate := statement.child_by_field_name("name"):
                alias = self.text.of(statement.child_by_field_name("alias") or crate)
                self._bind_import(unit, scope, alias, ("", self.text.of(crate)), is_public)
        for scope in scopes.bodies:
            if scope.kind == "class":
                receiver = Binding(Route("self", scope.owner)) if scope.owner >= 0 else UNKNOWN
                scope.names["Self"] = scope.names[SELF_VALUE] = receiver
        scopes.inner_names |= {"Self", SELF_VALUE}
        # With `self: Pin<&mut Self>`, a method of the wrapper comes first.
        for node in unit.captures.nodes("receiver"):
            scopes.at(node.start_byte).names[SELF_VALUE] = UNKNOWN
        for node in unit.captures.nodes("generic"):
            scopes.bind(scopes.at(node.start_byte), self.text.of(node), UNKNOWN)
        for index, attributes in definitions.attributes.items():
            if definitions.found[index].kind == "module" and "path" in attributes:
                paths = module_paths(attributes_in(attributes))
                is_plain = len(paths) == 1 and not paths[0][1]
                unit.bases[index] = [Route("import", source=paths[0][0]) if is_plain else None]

    def _leaves(self, tree: Node) -> Iterable[tuple[str, tuple[str, ...]]]:
        """(bound name, path) for each leaf of a `use` tree. A path from `::` starts with ""."""
        pending: list[tuple[tuple[str, ...], Node]] = [((), tree)]
        while pending:
            prefix, node = pending.pop()
            if node.is_extra or len(prefix) > MAX_PATH:
                continue
            if node.type == "use_list":
                pending += [(prefix, child) for child in node.named_children]
                continue
            written = node.child_by_field_name("path") if "use_" in node.type else node
            if node.type == "use_wildcard" and node.named_children:
                written = node.named_children[0]
            path = prefix + (self._segments(written) if written else ())
            if len(path) > 1 and path[-1] == "self":
                path = path[:-1]
            if node.type == "scoped_use_list":
                pending.append((path, node.children[-1]))
            elif path:
                alias = node.child_by_field_name("alias")
                name = self.text.of(alias) if alias else path[-1]
                yield "*" if node.type == "use_wildcard" else name, path

    def _segments(self, node: Node) -> tuple[str, ...]:
        return tuple(segment.strip() for segment in self.text.of(node).split("::"))

    def _bind_import(
        self, unit: Unit, scope: LexicalScope, name: str, path: tuple[str, ...], is_public: bool
    ) -> None:
        module = scope.enclosing("module")
        original = path[-1] if name not in (path[-1], "*", "_") else None
        route: Route | None = Route("import", module.owner, path)
        if scope is module and name != "*":
            # Types, values and macros may share a name, which only the resolver can tell apart.
            unit.scopes.links.append(Link(scope.owner, name, route, is_public))
            unit.scopes.bind(scope, name, Binding(Route("scope", scope.owner, (name,)), original))
            if original:
                unit.renames.append((original, name))
            return
        if scope is not module and path[0] in scope.names and path[0] not in _MODULE_KEYWORDS:
            route = None  # it starts at a name of this block, not of the module
        unit.scopes.link(scope, name, Binding(route, original), is_public)

    def finish(self, unit: Unit) -> None:
        for block in unit.captures.nodes("impl"):
            index = unit.definitions.nesting.at(block.start_byte)
            target, trait = block.child_by_field_name("type"), block.child_by_field_name("trait")
            if index >= 0 and target:
                unit.bases[index] = [self.route_of(unit, target)]
                if trait:
                    # Which impl of `From<T>` a call means depends on the argument's type.
                    is_generic = trait.type == "generic_type"
                    unit.bases[index].append(None if is_generic else self.route_of(unit, trait))
