"""Go: imports, the package clause and method receivers."""

import re
from collections.abc import Iterable, Mapping
from typing import ClassVar

from workbench.languages.facts import Route
from workbench.languages.reading.dialect import Dialect, Path
from workbench.languages.reading.scopes import Binding
from workbench.languages.reading.unit import Unit

# By custom, `yaml.v3`, `go-yaml` and `yaml/v3` all hold the package `yaml`.
_PACKAGE_NAME = re.compile(r"(\w+)(?:[./]v\d+)?\Z")
_TYPE_NAME = re.compile(r"\w+")


class GoDialect(Dialect):
    binds_names = True
    names = frozenset({"identifier", "type_identifier", "package_identifier"})
    members: ClassVar[Mapping[str, tuple[str, str]]] = {
        "selector_expression": ("operand", "field"),
        "qualified_type": ("package", "name"),
    }
    wrappers: ClassVar[Mapping[str, str | int]] = {
        "parenthesized_expression": 0,
        "generic_type": "type",
    }
    patterns: ClassVar[Mapping[str, str | None]] = {"expression_list": None}

    def calls(self, unit: Unit) -> Iterable[Path]:
        """`f[T]()`, unless the brackets hold a variable, as in `handlers[i]()`."""
        for node in unit.captures.nodes("indexed"):
            index = node.child_by_field_name("index")
            path = self.path_of(index)[1] if index else ()
            # A type parameter is a local too, but by custom has a capital.
            is_lower = bool(path) and path[0][:1].islower()
            if not (is_lower and self._is_local(unit, path, node.start_byte)):
                yield self.path_of(node.children[0])

    def _is_local(self, unit: Unit, path: tuple[str, ...], offset: int) -> bool:
        route = self.look_up(unit.scopes, path, offset).route
        return route is None or route.kind == "self"

    def bind(self, unit: Unit) -> None:
        scopes = unit.scopes
        for node in unit.captures.nodes("package"):
            unit.package = self.text.of(node)
        for spec in unit.captures.nodes("import"):
            alias, source = spec.child_by_field_name("name"), self.text.of(spec.children[-1])[1:-1]
            usual = _PACKAGE_NAME.search(source[-100:])
            name = self.text.of(alias) if alias else usual.group(1) if usual else "_"
            binding = Binding(Route("import", source=source))
            scopes.link(scopes.file, "*" if name == "." else name, binding)
        for match in unit.captures.matches("receiver"):
            node = match["receiver"][0]
            if owner := _TYPE_NAME.search(self.text.of(match["owner"][0])):
                binding = Binding(Route("self", source=owner.group()))
                scopes.bind(scopes.at(node.start_byte), self.text.of(node), binding)
                unit.claimed.add(node.start_byte)
