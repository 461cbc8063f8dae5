"""Go: imports, the package clause, and the members of types."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from tree_sitter import Node

from workbench.languages.facts import UNDERLYING
from workbench.languages.go.values import GoValues
from workbench.languages.reading.dialect import Dialect, Path
from workbench.languages.reading.respelling import without
from workbench.languages.reading.scopes import Binding
from workbench.languages.reading.unit import Builds, Unit
from workbench.languages.reading.values import TypeName, operands
from workbench.languages.routes import Route, generic, then

_GENERIC_METHOD = re.compile(
    rb"^func ?\([^()\n]*+\) ?\w++(\[(?>(?:[^\[\]]|\[[^\[\]]*+\])*)\])(?=\()", re.M
)
_NEW_OF_VALUE = re.compile(
    rb"\bnew\((?![\w.*]+\)|[\[*]|map\[|chan\b|struct\b|interface\b|func\b|[\w.]+\[)"
)


class GoDialect(Dialect):
    binds_names = True
    value_reader = GoValues
    values: GoValues
    names = frozenset({"identifier", "type_identifier", "package_identifier"})
    members = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    wrappers = {"parenthesized_expression": 0, "generic_type": "type"}
    patterns = {"expression_list": None}

    def builds(self) -> Builds:
        """The grammar knows neither a method's type parameters nor `new` of a value."""
        source = self.text.source
        brackets = [found.span(1) for found in _GENERIC_METHOD.finditer(source)]
        plain = without(source, brackets) if brackets else source
        return Builds([_NEW_OF_VALUE.sub(b"New(", plain)], brackets)

    def calls(self, unit: Unit) -> Iterable[Path]:
        """Find calls such as `f[T]()`, but not `handlers[i]()`, which indexes by a variable."""
        for node in unit.captures.nodes("indexed"):
            index = node.child_by_field_name("index")
            path = self.path_of(index)[1] if index else ()
            # A type parameter is a local too, but by custom has a capital.
            is_lower = bool(path) and path[0][:1].islower()
            if not (is_lower and self.values.look_up(path[0], node.start_byte).writes):
                yield self.path_of(node.children[0])

    def bind(self, unit: Unit) -> None:
        """Bind imports. Only its package tells what one without an alias is called."""
        for node in unit.captures.nodes("package"):
            unit.module.package = self.text.of(node)
        for spec in unit.captures.nodes("import"):
            alias = spec.child_by_field_name("name")
            route = Route("import", source=self.text.of(spec.children[-1])[1:-1])
            name = self.text.of(alias) if alias else ""
            unit.scopes.link(unit.scopes.file, "*" if name == "." else name, Binding(route))
            unit.module.imports.append(route)
        self.values.declare_types(self._receivers_parameters(unit))

    def _receivers_parameters(self, unit: Unit) -> Iterator[TypeName]:
        for receiver in unit.captures.nodes("generics.receiver"):
            position = unit.definitions.nesting.at(receiver.start_byte)
            for text in map(self.text.of, operands(receiver.children[-1]) if position >= 0 else ()):
                yield text, unit.definitions.nodes[position][0], partial(generic, text)

    def finish(self, unit: Unit) -> None:
        values, record = self.values, self.record
        for position, (node, name, _) in enumerate(unit.definitions.nodes):
            kind, declared = unit.definitions.found[position].kind, node.child_by_field_name("type")
            if kind in ("function", "method"):
                field = unit.definitions.function_at(position).child_by_field_name
                record.value(position, values.type(field("result")))
                if kind == "method":
                    record.parameters(position, values.listed(field("parameters")))
            elif declared and kind in ("struct", "interface"):
                values.record_members(position, declared)
            elif node.type == "type_alias":
                record.value(position, values.type(declared))
            elif kind == "type":
                record.field(position, name, values.type(declared), UNDERLYING, is_named_here=False)

    def is_bare(self, name: Node, parent: Node) -> bool:
        return super().is_bare(name, parent) and self._keyed_literal(parent) is None

    def use_route(self, name: Node, parent: Node) -> Route | None:
        if literal := self._keyed_literal(parent):
            return then(self.values.value(literal), self.text.of(name))
        if name.type == "type_identifier" and parent.type != "qualified_type":
            return self.values.type(name)
        return super().use_route(name, parent)

    def _keyed_literal(self, parent: Node) -> Node | None:
        """The literal of a struct, if a name with this parent is one of its keys."""
        entry = parent.parent if parent.type == "literal_element" else None
        if entry is None or entry.type != "keyed_element" or entry.start_byte != parent.start_byte:
            return None
        whole = entry.parent.parent if entry.parent else None
        is_collection = whole and self.text.raw.startswith(("map[", "["), whole.start_byte)
        return None if is_collection else entry.parent
