"""From expressions, types and variables to routes.

A language's reader has a method for each node type that it understands, as `ast.NodeVisitor` has:
`value_of_TYPE(node)` for an expression, `type_of_TYPE(node)` for a type, and
`bound_in_TYPE(parent, name)` for a name or a pattern that its parent binds. Whatever has no method
is unknown. A variable is read only when a route starts at it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.reading.flow import FlowNodes, Write, reaching, write_at
from workbench.languages.reading.nesting import Nesting
from workbench.languages.reading.recorder import Recorder
from workbench.languages.reading.scopes import Binding
from workbench.languages.reading.unit import Unit
from workbench.languages.routes import NOTHING, Route, both, either, generic

MAX_EXPRESSION_DEPTH = 80
MAX_WRITES = 60


class ValueReader:
    names: ClassVar[frozenset[str]] = frozenset({"identifier"})
    literals: ClassVar[Mapping[str, Route | None]] = {}
    """Expressions and types whose node type tells their route."""
    transparent: ClassVar[Mapping[str, str | int]] = {}
    """Expressions and types that stand for one of their children, given by field or position."""
    transparent_patterns: ClassVar[frozenset[str]] = frozenset()
    """Patterns that hand their value on to their child."""
    flow: ClassVar[FlowNodes | None] = None
    """Where a variable takes its type from assignments. Else its last declaration says it."""
    assignments_narrow = False
    """Whether an assigned value says more than the variable's annotation."""

    def __init__(self, unit: Unit, record: Recorder) -> None:
        self.record = record
        self.unit = unit
        self.text = unit.text
        self.scopes = unit.scopes
        self._known: dict[tuple[str, int], Route | None] = {}
        self._depth = 0
        self._agreed: dict[int, Route | None] = {}
        self._declared: dict[int, Node | None] = {}
        self._writes: dict[int, list[Write]] = {}
        self._being_bound: set[int] = set()
        self._type_names: dict[str, Nesting[Callable[[], Route | None] | None]] = {}

    def value(self, node: Node | None) -> Route | None:
        if node is None:
            return None
        if node.type in self.names:
            return self.name(self.text.of(node), node.start_byte)
        return self._read("value_of_", node, self.value)

    def type(self, node: Node | None) -> Route | None:
        """A value of the type that a node spells."""
        return self._read("type_of_", node, self.type) if node else None

    def callee(self, node: Node) -> Route | None:
        return self.value(node)

    def _read(
        self, prefix: str, node: Node, again: Callable[[Node | None], Route | None]
    ) -> Route | None:
        kind = node.type
        read = getattr(self, prefix + kind, None)
        if read is None and kind not in self.transparent:
            return self.literals.get(kind)
        key = (prefix, node.id)
        if key in self._known or self._depth > MAX_EXPRESSION_DEPTH:
            return self._known.get(key)
        self._known[key] = None  # for a node that is defined in terms of itself
        self._depth += 1
        try:
            route: Route | None = read(node) if read else again(child(node, self.transparent[kind]))
        except IndexError:  # in broken code, a node may lack any of its children
            route = None
        self._depth -= 1
        self._known[key] = route
        return route

    def bound(self, pattern: Node) -> Route | None:
        """The value that a name or a pattern is bound to."""
        key = ("bound", pattern.id)
        if key in self._known or self._depth > MAX_EXPRESSION_DEPTH:
            return self._known.get(key)
        self._known[key] = route = None
        self._depth += 1
        self._being_bound.add(pattern.id)
        if parent := pattern.parent:
            if read := getattr(self, "bound_in_" + parent.type, None):
                with suppress(IndexError, ValueError):
                    route = read(parent, pattern)
            elif parent.type in self.transparent_patterns:
                route = self.bound(parent)
        self._being_bound.discard(pattern.id)
        self._depth -= 1
        self._known[key] = route
        return route

    def look_up(self, name: str, offset: int) -> Binding:
        return self.scopes.look_up(name, self.scopes.at(offset), offset)

    def name(self, name: str, offset: int) -> Route | None:
        binding = self.look_up(name, offset)
        return self.variable(binding.writes, offset) if binding.writes else binding.route

    def variable(self, writes: list[tuple[int, Node]], offset: int) -> Route | None:
        if len(writes) == 1:
            return self.bound(writes[0][1])
        if len(writes) > MAX_WRITES:
            return None
        if self.flow is None:
            visible = (write for write in writes if write[0] <= offset)
            return self.bound(max(visible, key=lambda write: (write[0], write[1].start_byte))[1])
        return self._assigned(writes, offset, self.flow)

    def _assigned(
        self, writes: list[tuple[int, Node]], offset: int, flow: FlowNodes
    ) -> Route | None:
        key, names = id(writes), [name for _, name in writes]
        if key not in self._declared:
            self._declared[key] = next(filter(self.is_annotated, names), None)
            # Most variables are given one kind of value, which spares tracing the flow.
            if not self._declared[key] and self._being_bound.isdisjoint(name.id for name in names):
                routes = set(map(self.bound, sorted(names, key=lambda name: name.start_byte)))
                if len(routes) == 1:
                    self._agreed[key] = routes.pop()
        if key in self._agreed:
            return self._agreed[key]
        declared = self._declared[key]
        if declared and not self.assignments_narrow:
            return self.bound(declared)
        if key not in self._writes:
            self._writes[key] = [
                write_at(self.unit.trees[0].root_node, name, flow) for name in names
            ]
        function = self.scopes.at(offset).enclosing("function")
        names = reaching(self._writes[key], offset, function.start)
        # What a loop makes of a value is taken to be of that value's type.
        names = [name for name in names if name.id not in self._being_bound]
        assigned = either(map(self.bound, names)) if names else None
        if declared is None:
            return assigned
        is_narrowed = assigned and assigned is not NOTHING and declared not in names
        return both([assigned, self.bound(declared)]) if is_narrowed else self.bound(declared)

    def is_annotated(self, name: Node) -> bool:
        parent = name.parent
        return bool(parent and parent.child_by_field_name("type"))

    def declare_types(
        self, declared: Iterable[tuple[str, Node, Callable[[], Route | None]]]
    ) -> None:
        """Names that mean a type within a node, such as type parameters. Call it once."""
        for name, within, route in sorted(
            declared, key=lambda d: (d[1].start_byte, -d[1].end_byte)
        ):
            nesting = self._type_names.setdefault(name, Nesting(None))
            nesting.advance(within.start_byte)
            nesting.open(within.start_byte, within.end_byte, route)
        for nesting in self._type_names.values():
            nesting.finish()

    def declared_type(self, name: str, offset: int) -> Route | None:
        nesting = self._type_names.get(name)
        route = nesting.at(offset) if nesting else None
        return route() if route else None

    def type_parameter(
        self, name: Node, within: Node, bound: Callable[[], Route | None]
    ) -> tuple[str, Node, Callable[[], Route | None]]:
        """An entry for `declare_types`. A definition's own parameters are recorded in order."""
        text, definitions = self.text.of(name), self.unit.definitions
        position = definitions.nesting.at(name.start_byte)
        if position >= 0 and definitions.spans[position][1] == within.end_byte:
            generics = self.unit.module.generics
            generics[position] = (*generics.get(position, ()), text)
        known: list[Route] = []

        def route() -> Route:
            if not known:
                known.append(generic(text))  # for a bound that names its own parameter
                known[0] = generic(text, bound())
            return known[0]

        return text, within, route

    def defined_by(self, node: Node) -> Route | None:
        """The definition that a function or a class expression is, if it is one."""
        definitions = self.unit.definitions
        position = definitions.nesting.at(node.end_byte - 1)
        while position >= 0 and definitions.spans[position][1] <= node.end_byte + 1:
            whole, _, match = definitions.nodes[position]
            if whole == node or node in match.get("value", ()):
                return Route("definition", position)
            position = definitions.found[position].parent
        return None


def child(node: Node, which: str | int) -> Node | None:
    if isinstance(which, str):
        return node.child_by_field_name(which)
    children = operands(node)
    return children[which] if -len(children) <= which < len(children) else None


def operands(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [each for each in node.named_children if not each.is_extra] if node else []
