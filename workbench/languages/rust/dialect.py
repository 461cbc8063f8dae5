"""Rust: `use` trees, impl blocks, and paths with their two separators."""

import os
import re
from collections.abc import Iterable

from tree_sitter import Node

from workbench.languages.facts import Link
from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.dialect import MAX_PATH, Dialect, Path
from workbench.languages.reading.scopes import UNKNOWN, Binding, LexicalScope
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import child, operands
from workbench.languages.routes import Route, both, generic, instance, then
from workbench.languages.rust.attributes import attributes_in, may_mark_test, module_paths
from workbench.languages.rust.macros import SELF_VALUE, MacroTokens, dotted
from workbench.languages.rust.values import RustValues

_PLAIN = re.compile(r"(?!\d)\w+(?:::\w+)*", re.A)
_MODULE_KEYWORDS = ("crate", "self", "super")


class RustDialect(Dialect):
    binds_names = True
    value_reader = RustValues
    names = frozenset(
        {"identifier", "type_identifier", "shorthand_field_identifier", "primitive_type"}
        | {"self", "super", "crate"}
    )
    members = {"scoped_identifier": ("path", "name"), "scoped_type_identifier": ("path", "name")}
    wrappers = {
        "generic_type": "type",
        "generic_type_with_turbofish": "type",
        "parenthesized_expression": 0,
    }
    patterns = dict.fromkeys(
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
        return may_mark_test(attributes_in(attributes))

    def bound_names(self, pattern: Node) -> list[Node]:
        """The names that a pattern binds. A capital starts a variant or a constant instead."""
        raw = self.text.raw
        names = (each for each in super().bound_names(pattern) if each.type != "self")
        return [each for each in names if not raw[each.start_byte : each.start_byte + 1].isupper()]

    def defined_name(self, node: Node, match: Match) -> Node | None:
        """Name an impl block after its type, without references, path or arguments."""
        while inner := next(
            filter(None, map(node.child_by_field_name, ("type", "name", "trait"))), None
        ):
            node = inner
        return node

    def split(self, written: str) -> tuple[str, ...] | None:
        if written.startswith("self.") and written[5:].isidentifier() and written.isascii():
            return SELF_VALUE, written[5:]
        return tuple(written.split("::")) if _PLAIN.fullmatch(written) else None

    def call_route(self, name: Node, path: tuple[str, ...], is_whole: bool) -> Route | None:
        if is_whole or name.start_byte not in self._macros.chains:
            return super().call_route(name, path, is_whole)
        (first, *rest), steps = self._macros.chains[name.start_byte]
        return dotted(then(self.values.name(first, name.start_byte), *rest), *steps)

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
                for name, path, leaf in self._leaves(tree):
                    self._bind_import(unit, scope, name, path, is_public)
                    route = Route("import", scope.enclosing("module").owner, path)
                    unit.module.imports.append(route)
                    renamed = child(leaf, "path") if leaf.type == "use_as_clause" else None
                    for named in filter(None, (leaf, renamed)):
                        unit.imported_at[(named.children or [named])[-1].start_byte] = route
                    if is_public and scope.parent is None:
                        unit.add_export(name, leaf, statement)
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
        for listed in unit.captures.nodes("generics"):
            self._bind_type_parameters(unit, listed)
        for index, attributes in definitions.attributes.items():
            if definitions.found[index].kind == "module" and "path" in attributes:
                files = [path for path, _ in module_paths(attributes_in(attributes))]
                self.record.parameters(index, (Route("import", source=file) for file in files))
                unit.topics |= {("includes", os.path.basename(file)) for file in files}

    def _bind_type_parameters(self, unit: Unit, listed: Node) -> None:
        item, scope = listed.parent or listed, unit.scopes.at(listed.start_byte)
        clause = next((each for each in item.children if each.type == "where_clause"), None)
        parameters = [each for each in operands(listed) if each.type == "type_parameter"]
        names = [self.text.of(each.children[0]) for each in parameters]
        unit.scopes.inner_names.update(names)
        scope.names |= {name: Binding(generic(name)) for name in names}
        for name, parameter in zip(names, parameters, strict=True):
            stated = [each for each in operands(clause) if self.text.of(each.children[0]) == name]
            bounds = (self.values.type(child(each, "bounds")) for each in (parameter, *stated))
            scope.names[name] = Binding(generic(name, both(filter(None, bounds))))
        position = unit.definitions.nesting.at(listed.start_byte)
        if position >= 0:
            unit.module.generics[position] = tuple(names)

    def _leaves(self, tree: Node) -> Iterable[tuple[str, tuple[str, ...], Node]]:
        """The bound name, path and node of each leaf of a `use`. `::a` starts with ""."""
        pending: list[tuple[tuple[str, ...], Node]] = [((), tree)]
        while pending:
            prefix, node = pending.pop()
            if node.is_extra or len(prefix) > MAX_PATH:
                continue
            if node.type == "use_list":
                pending += [(prefix, each) for each in node.named_children]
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
                yield "*" if node.type == "use_wildcard" else name, path, node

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
        values, record, found = self.values, self.record, unit.definitions.found
        for position, (node, name, _) in enumerate(unit.definitions.nodes):
            kind, field = found[position].kind, node.child_by_field_name
            if kind in ("function", "method"):
                self._record_function(position, unit.definitions.function_at(position))
                if kind == "method" and found[found[position].parent].kind == "trait":
                    unit.topics.add(("required", self.text.of(name)))
            elif kind in ("struct", "union", "variant"):
                self._record_fields(position, field("body"))
            elif kind == "impl":
                record.base(position, values.type(field("type")), found[position].name)
                if trait := field("trait"):
                    record.base(position, values.type(trait))
            elif node.type == "type_item":
                record.value(position, values.type(field("type")))
            elif kind in ("trait", "type"):
                for bound in operands(field("bounds")):
                    if route := values.type(bound):
                        record.base(position, route)

    def _record_function(self, position: int, function: Node) -> None:
        values = self.values
        self.record.value(position, values.type(function.child_by_field_name("return_type")))
        listed = function.child_by_field_name("parameters")
        if listed and "Fn" in self.text.raw[function.start_byte : function.children[-1].start_byte]:
            types = (child(each, "type") for each in operands(listed) if each.type == "parameter")
            self.record.parameters(position, map(values.type, types))

    def _record_fields(self, owner: int, body: Node | None) -> None:
        for number, declared in enumerate(body.children_by_field_name("type") if body else ()):
            self.record.field(
                owner, declared, self.values.type(declared), str(number), is_named_here=False
            )
        for member in operands(body):
            if member.type == "field_declaration" and (name := member.child_by_field_name("name")):
                self.record.field(owner, name, self.values.type(member.child_by_field_name("type")))

    def use_route(self, name: Node, parent: Node) -> Route | None:
        values, text = self.values, self.text.of(name)
        if parent.type == "token_tree":
            is_continued = self.text.raw[name.start_byte - 1] in ".:"
            return None if is_continued else values.value(name)
        is_key = parent.type in ("field_initializer", "field_pattern")
        if name.type == "field_identifier" and is_key:
            whole = parent.parent
            if whole and parent.type == "field_initializer":
                whole = whole.parent
            return then(instance(values.value(whole.child(0))), text) if whole else None
        is_last = parent.end_byte == name.end_byte
        if is_last and (parent.type in self.members or parent.type == "field_expression"):
            name = parent
        is_type = "type" in name.type or self.text.raw.startswith("::", name.end_byte)
        return instance(values.value(name)) if is_type else values.value(name)

    def is_bare(self, name: Node, parent: Node) -> bool:
        return super().is_bare(name, parent) and self.text.raw[name.start_byte - 1] != "."
