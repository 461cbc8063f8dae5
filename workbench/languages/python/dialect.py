"""Python: imports, `self` and `super()`, and `__all__`."""

import re
from collections.abc import Iterable, Mapping
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.facts import Route
from workbench.languages.reading.dialect import Dialect, Path
from workbench.languages.reading.scopes import UNKNOWN, Binding, LexicalScope, Scopes
from workbench.languages.reading.unit import Unit

_SUPER = "super()"
_RECEIVERS = frozenset({"self", "cls", "mcs", "mcls", "klass"})
_PLAIN_ALL = re.compile(
    r"""__all__\b[^=\n]*=\s*[\[(](?:[\s,]|#[^\n]*|"\w*"|'\w*')*+[\])](?! *\+)"""
)
_CLASS_NAME = re.compile(r"_*[A-Z]\w*[a-z]\w*|list|dict|set|deque|defaultdict")
_QUOTED = re.compile(r"""#[^\n]*|["'](\w+)["']""")


class PythonDialect(Dialect):
    binds_names = True
    members: ClassVar[Mapping[str, tuple[str, str]]] = {"attribute": ("object", "attribute")}
    # The grammar sometimes reads `*a.b()` as `(*a).b()`.
    wrappers: ClassVar[Mapping[str, str | int]] = {"parenthesized_expression": 0, "list_splat": 0}
    patterns: ClassVar[Mapping[str, str | None]] = dict.fromkeys(
        (
            *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern"),
            *("as_pattern_target", "tuple", "list", "list_splat", "parenthesized_expression"),
        )
    )
    class_body_is_scope = True
    capitals_are_constant = True
    chained_assignment = "assignment"
    overload_attribute = "overload"

    def special_head(self, node: Node) -> str | None:
        is_super = node.end_byte - node.start_byte == len(_SUPER) and self.text.of(node) == _SUPER
        return _SUPER if is_super else None

    def look_up(self, scopes: Scopes, path: tuple[str, ...], offset: int) -> Binding:
        if path[0] != _SUPER:
            return scopes.look_up(path[0], scopes.at(offset), offset)
        owner = scopes.at(offset).enclosing("class")
        return Binding(Route("super", owner.owner)) if owner.kind == "class" else UNKNOWN

    def calls(self, unit: Unit) -> Iterable[Path]:
        # `Box[int]()` calls Box, while `handlers[kind]()` calls something else.
        for node in unit.captures.nodes("subscripted"):
            path = self.path_of(node)
            if path[1] and _CLASS_NAME.fullmatch(path[1][-1]):
                yield path
        # The grammar takes `type(x).y = 1` for a type alias.
        for alias in unit.captures.nodes("misread"):
            keyword, left = alias.children[:2]
            if self.text.raw.startswith("(", left.start_byte):
                yield keyword, ("type",), True

    def bind(self, unit: Unit) -> None:
        for statement in unit.captures.nodes("import"):
            self._bind_import(unit, statement)
        for node in unit.captures.nodes("global"):
            unit.scopes.link(unit.scopes.file, self.text.of(node), UNKNOWN)
        self._bind_receivers(unit)

    def _bind_import(self, unit: Unit, statement: Node) -> None:
        scope = unit.scopes.at(statement.start_byte)
        origin = statement.child_by_field_name("module_name")
        source = self.text.of(origin).replace(" ", "") if origin else ""
        imported = statement.children_by_field_name("name")
        if origin and not imported:
            unit.scopes.link(scope, "*", Binding(Route("import", source=source)))
        for node in imported:
            alias = node.child_by_field_name("alias")
            name = self.text.of(node.child_by_field_name("name") or node)
            bound = self.text.of(alias) if alias else name.partition(".")[0]
            if origin:
                route = Route("import", steps=(name,), source=source)
            else:
                route = Route("import", source=name if alias else bound)
            original = name if origin and name != bound else None
            self._link(unit, scope, bound, Binding(route, original))
            if original and not scope.parent:
                unit.renames.append((original, bound))

    def _link(self, unit: Unit, scope: LexicalScope, name: str, binding: Binding) -> None:
        if scope.kind != "class":
            unit.scopes.link(scope, name, binding)
            return
        scope.members = (scope.members or {}) | {name: binding}
        unit.scopes.inner_names.add(name)
        unit.add_field(scope.owner, name)

    def _bind_receivers(self, unit: Unit) -> None:
        scopes, definitions, raw = unit.scopes, unit.definitions, self.text.raw
        bindings = {s: Binding(Route("self", s.owner)) for s in scopes.bodies if s.owner >= 0}
        static = {
            definitions.spans[index][0]
            for index, attributes in definitions.attributes.items()
            if "staticmethod" in attributes
        }
        for node in unit.captures.nodes("receiver"):
            start = node.start_byte
            name = raw[start : node.end_byte]
            if name in _RECEIVERS:
                scope = scopes.at(start)
                if scope.parent in bindings and scope.start not in static:
                    scope.names[name] = bindings[scope.parent]
                    unit.claimed.add(start)
        scopes.inner_names |= _RECEIVERS

    def finish(self, unit: Unit) -> None:
        super().finish(unit)
        scopes, raw = unit.scopes, self.text.raw
        for node in unit.captures.nodes("field"):
            start, end = node.byte_range
            receiver, _, name = raw[start:end].partition(".")
            if receiver in _RECEIVERS and "." not in name:
                unit.add_field(scopes.at(start).enclosing("class").owner, name)
        if raw.count("__all__") == 1 and (listed := _PLAIN_ALL.match(raw, raw.find("__all__"))):
            unit.public = [name for name in _QUOTED.findall(listed.group()) if name]
