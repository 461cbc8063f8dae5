"""Recording what other files may ask of this one's types: fields, results and supertypes."""

from collections.abc import Iterable

from msgspec.structs import replace
from tree_sitter import Node

from workbench.languages.facts import FIRST_FIELD, Field
from workbench.languages.reading.unit import Unit
from workbench.languages.routes import Route, either


class Recorder:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._module = unit.module
        self._fields: dict[tuple[int, str], int] = {}
        self._assigned: dict[int, list[Route | None]] = {}
        self._declared: set[int] = set()
        self._is_closed = False

    def value(self, position: int, route: Route | None) -> None:
        if route is not None:
            self._module.values[position] = route

    def parameters(self, position: int, routes: Iterable[Route | None]) -> None:
        self._module.parameters[position] = tuple(routes)

    def role(self, position: int, role: str) -> None:
        found = self._module.definitions
        found[position] = replace(found[position], role=role)

    def base(
        self, owner: int, route: Route | None, *spellings: str, is_supertype: bool = True
    ) -> None:
        """Record a base, by the route to an instance of it and what the file calls it."""
        self._module.bases.setdefault(owner, []).append(route)
        if not is_supertype:
            return
        names = [*spellings, *(route.steps[-1:] if route else ())]
        if route and route.kind == "definition" and route.anchor < FIRST_FIELD:
            names.append(self._module.definitions[route.anchor].name)
        for name in names:
            binding = self._unit.scopes.file.names.get(name)
            self._unit.topics.add(("subtypes", name))
            if binding and binding.original:
                self._unit.topics.add(("subtypes", binding.original))

    def field(
        self,
        owner: int,
        node: Node,
        route: Route | None,
        name: str = "",
        *,
        is_declared: bool = True,
        is_named_here: bool = True,
    ) -> None:
        """Record a field. A declared type beats assigned values, which are taken together."""
        name = name or self._unit.text.of(node)
        if owner < 0:
            return
        position = self._fields.get((owner, name))
        if position is None:
            position = self._fields[owner, name] = self._add(name, owner, node)
            self._unit.topics.add(("fields", name))
            if is_named_here:
                self._unit.declared_at[node.start_byte] = position
        if position in self._declared:
            return
        if is_declared:
            self._declared.add(position)
            self._assigned.pop(position, None)
            self.value(position, route)
        else:
            self._assigned.setdefault(position, []).append(route)

    def required_method(self, position: int, owner: int) -> None:
        """Record a method of a type that others may fit just by having its methods."""
        if position >= 0:
            self._module.owners[position] = owner
            self._unit.topics.add(("required", self._module.definitions[position].name))

    def anonymous_type(self, node: Node) -> int | None:
        """Record a type without a name. None once the module is complete, and so stored."""
        if self._is_closed:
            return None
        return self._add("", self._unit.definitions.nesting.at(node.start_byte), node)

    def _add(self, name: str, owner: int, node: Node) -> int:
        row, column = node.start_point
        column = self._unit.text.column(node.start_byte, column)
        self._module.fields.append(Field(name, owner, row + 1, column))
        return FIRST_FIELD + len(self._module.fields) - 1

    def close(self) -> None:
        self._is_closed = True
        for position, routes in self._assigned.items():
            self.value(position, routes[0] if len(routes) == 1 else either(routes))
