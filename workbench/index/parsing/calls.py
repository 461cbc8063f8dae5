"""Turning the query's call captures into CallSites. This is the hot loop of indexing."""

from bisect import bisect_right
from operator import attrgetter

from tree_sitter import Node

from workbench.index.parsing.definitions import VALUE_KINDS
from workbench.index.parsing.named_calls import NamedCall, named_calls
from workbench.index.parsing.unparsed_syntax import unread_names
from workbench.languages.facts import CallSite
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.scopes import MAX_SCOPE_DEPTH
from workbench.languages.reading.unit import Unit
from workbench.languages.routes import Route, then

MAX_PLAIN_CALLEE = 120

# name, its distance from the callee's start, qualifier, first name, the other names; and, where
# the first name means the same in the whole file, None in its place, then original and route
_Shape = tuple[str, int, str | None, str | None, tuple[str, ...], str | None, Route | None]


class CallReader:
    def __init__(self, unit: Unit, dialect: Dialect) -> None:
        self.found: list[CallSite] = []
        self._unit = unit
        self._dialect = dialect
        self._callers = self._name_callers()
        self._add_expressions(unit.captures.nodes("call"))
        if unit.captures.nodes("call.name") or not dialect.binds_names:
            for call in named_calls(unit, dialect):
                self._add_named(call)
        for name_node, path, is_whole in self._dialect.calls(unit):
            if name_node:
                self._add(name_node, path, is_whole, dialect.call_route(name_node, path, is_whole))
        if any(tree.root_node.has_error for tree in unit.trees):
            self._add_unread()
        self.found.sort(key=attrgetter("offset"))

    def _add_unread(self) -> None:
        unit = self._unit
        known = {call.offset for call in self.found}
        known.update(offset for _, _, offset in unit.definitions.spans)
        known.update(unit.definitions.ignored)
        for word, may_be_call, may_be_definition in unread_names(unit.trees, unit.text.raw, known):
            if may_be_call:
                self._add_named(word)
            if may_be_definition:
                unit.module.unread.append((word.name, word.row + 1))

    def _name_callers(self) -> list[tuple[str | None, int, int]]:
        """Give each stretch between definitions' bounds its caller's name and line.

        The third item is the start of a variable. It is the caller only of the calls that a
        function in its value makes; for the others, the first two items stand.
        """
        definitions = self._unit.definitions
        callers: list[tuple[str | None, int, int]] = []
        for index, each in enumerate(definitions.found):
            if each.kind in VALUE_KINDS or each.kind == "impl":
                name, line, _ = callers[each.parent] if each.parent >= 0 else (None, 0, -1)
                callers.append((name, line, index if each.kind in VALUE_KINDS else -1))
            else:
                callers.append((each.qualified_name, each.line, -1))
        callers.append((None, 0, -1))  # at index FILE
        return [callers[owner] for owner in definitions.nesting.owners]

    def _caller_in_variable(self, index: int, offset: int) -> tuple[str | None, int] | None:
        definitions = self._unit.definitions
        scope = self._unit.scopes.at(offset).enclosing("function")
        is_inside = scope.parent and scope.start > definitions.spans[index][0]
        if is_inside and scope.depth <= MAX_SCOPE_DEPTH:
            return definitions.found[index].qualified_name, definitions.found[index].line
        return None

    def _add_expressions(self, callees: list[Node]) -> None:
        unit, callers, append = self._unit, self._callers, self.found.append
        raw, is_ascii, look_up = unit.text.raw, unit.text.is_ascii, unit.scopes.look_up
        caller_bounds, values = unit.definitions.nesting.bounds, self._dialect.values
        scope_bounds, scopes = unit.scopes.nesting.bounds, unit.scopes.nesting.owners
        shapes: dict[str, _Shape | None] = {"": None}
        for node in callees:
            start = node.start_byte
            end = node.end_byte
            written = raw[start:end] if end - start < MAX_PLAIN_CALLEE else ""
            if written in shapes:
                shape = shapes[written]
            else:
                shape = shapes[written] = self._shape(written)
            if shape is None:
                name_node, path, is_whole = self._dialect.path_of(node)
                if name_node:
                    self._add(name_node, path, is_whole, values.callee(node))
                continue
            name, distance, qualifier, head, steps, original, route = shape
            is_local = False
            if head:
                scope = scopes[bisect_right(scope_bounds, start)]
                is_plain = head in scope.names and head not in scope.locals and not scope.members
                binding = scope.names[head] if is_plain else look_up(head, scope, start)
                route = (
                    values.variable(head, binding.writes, start)
                    if binding.writes
                    else binding.route
                )
                if steps:
                    route = route and route.to(*steps)
                elif binding.writes:
                    original, is_local = _last_name(route), True
                else:
                    original = binding.original
            caller, line, variable = callers[bisect_right(caller_bounds, start)]
            if variable >= 0:
                caller, line = self._caller_in_variable(variable, start) or (caller, line)
            row, column = node.start_point
            start += distance
            column += distance
            column = column + 1 if is_ascii else unit.text.column(start, column)
            append(
                CallSite(
                    name, row + 1, column, start, caller, line, qualifier, original, route, is_local
                )
            )

    def _shape(self, written: str) -> _Shape | None:
        """What a callee's text alone tells, when it is a plain path such as `a.b.c`."""
        scopes = self._unit.scopes
        path = self._dialect.split(written)
        if path is None:
            return None
        name, head, steps = path[-1], path[0], path[1:]
        distance = len(written) - len(name)
        qualifier = path[-2].rstrip(".") if steps else None
        if scopes.has_inner_modules or head in scopes.inner_names:
            return name, distance, qualifier, head, steps, None, None
        if binding := scopes.file.names.get(head):
            original = None if steps else binding.original
            return name, distance, qualifier, None, steps, original, then(binding.route, *steps)
        return name, distance, qualifier, None, steps, None, Route("scope", steps=path)

    def _add_named(self, call: NamedCall) -> None:
        name, offset, row, column, qualifier, original, route, is_local = call
        place = (row + 1, self._unit.text.column(offset, column), offset, *self.caller_at(offset))
        self.found.append(CallSite(name, *place, qualifier, original, route, is_local))

    def caller_at(self, offset: int) -> tuple[str | None, int]:
        bounds = self._unit.definitions.nesting.bounds
        caller, line, variable = self._callers[bisect_right(bounds, offset)]
        return (variable >= 0 and self._caller_in_variable(variable, offset)) or (caller, line)

    def _add(
        self, name_node: Node, path: tuple[str, ...], is_whole: bool, route: Route | None
    ) -> None:
        """Add a call. `path` ends with the name, and a macro's has its suffix."""
        if not path[-1]:
            return
        offset, (row, column) = name_node.start_byte, name_node.start_point
        original, is_local = None, False
        if is_whole and len(path) == 1:
            binding = self._dialect.values.look_up(path[0], offset)
            is_local = bool(binding.writes)
            original = _last_name(route) if is_local else binding.original
        name = path[-1].removesuffix(self._dialect.macro_suffix)
        qualifier = path[-2].rstrip(".()") if len(path) > 1 else None
        self._add_named(NamedCall(name, offset, row, column, qualifier, original, route, is_local))


def _last_name(route: Route | None) -> str | None:
    """The last name of what a variable was assigned: `total` after `f = cart.total`."""
    steps = (route.then or route.steps) if route else ()
    return steps[-1] if steps and isinstance(steps[-1], str) else None
