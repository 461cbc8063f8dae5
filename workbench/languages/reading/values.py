"""From expressions, types and variables to routes.

A language's reader has a method for each node type that it understands, as `ast.NodeVisitor` has:
`value_of_TYPE(node)` for an expression, `type_of_TYPE(node)` for a type, and
`bound_in_TYPE(parent, name)` for a name or a pattern that its parent binds. `value_at`, `type_at`
and `builtin_of` make the simple ones. Whatever has no method is unknown. A variable is read only
when a route starts at it.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.facts import FILE
from workbench.languages.reading.flow import (
    Assignment,
    FlowNodes,
    assignment_at,
    class_tests,
    passed_test,
    reaching,
)
from workbench.languages.reading.nesting import Nesting
from workbench.languages.reading.recorder import Recorder
from workbench.languages.reading.scopes import Binding, Write
from workbench.languages.reading.unit import Unit
from workbench.languages.routes import (
    NOTHING,
    Route,
    Step,
    both,
    builtin,
    either,
    generic,
    instance,
    then,
)

MAX_EXPRESSION_DEPTH = 80
MAX_WRITES = 60
MAX_TESTS_TRIED = 8

_Reader = Callable[..., Route | None]
TypeName = tuple[str, Node, Callable[[], Route | None]]
"""A name, the node within which it means a type, and what works out that type."""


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

    _value_readers: ClassVar[dict[str, _Reader]] = {}
    _type_readers: ClassVar[dict[str, _Reader]] = {}
    _bound_readers: ClassVar[dict[str, _Reader]] = {}

    def __init_subclass__(cls) -> None:
        def methods(prefix: str) -> dict[str, _Reader]:
            names = (name for name in dir(cls) if name.startswith(prefix))
            return {name.removeprefix(prefix): getattr(cls, name) for name in names}

        inner = cls.transparent.items()
        cls._value_readers = {kind: value_at(at) for kind, at in inner} | methods("value_of_")
        cls._type_readers = {kind: type_at(at) for kind, at in inner} | methods("type_of_")
        cls._bound_readers = methods("bound_in_")

    def __init__(self, unit: Unit, record: Recorder) -> None:
        self.record = record
        self.unit = unit
        self.text = unit.text
        self.scopes = unit.scopes
        self._values: dict[int, Route | None] = {}
        self._types: dict[int, Route | None] = {}
        self._bound: dict[int, Route | None] = {}
        self._depth = 0
        self._agreed: dict[int, Route | None] = {}
        self._declared: dict[int, Write | None] = {}
        self._assignments: dict[int, list[Assignment]] = {}
        self._tested = class_tests(unit.text.raw, self.flow) if self.flow else {}
        self._passed: dict[int, tuple[Node | None, list[tuple[int, int]]]] = {}
        self._being_bound: set[int] = set()
        self._type_names: dict[str, Nesting[Callable[[], Route | None] | None]] = {}

    def value(self, node: Node | None) -> Route | None:
        if node is None:
            return None
        kind = node.type
        if kind in self.names:
            return self.name(self.text.of(node), node.start_byte)
        if read := self._value_readers.get(kind):
            return self._read(read, node, self._values)
        return self.literals.get(kind)

    def type(self, node: Node | None) -> Route | None:
        """A value of the type that a node spells."""
        if node is None:
            return None
        read = self._type_readers.get(node.type)
        return self._read(read, node, self._types) if read else self.literals.get(node.type)

    def callee(self, node: Node) -> Route | None:
        return self.value(node)

    def member_access(self, node: Node) -> Route | None:
        """Read `a.b`."""
        children = node.children
        route = self.value(children[0])
        return route and route.to(self.text.of(children[-1]))

    def inline_type(self, node: Node) -> Route | None:
        """Read a type that lists its members in place of a name."""
        if (position := self.record.anonymous_type(node)) is None:
            return None
        self.record_members(position, node)
        return instance(Route("definition", position))

    def record_members(self, owner: int, body: Node) -> None:
        raise NotImplementedError

    def enclosing_class(self, offset: int) -> int:
        return self.scopes.at(offset).enclosing("class").owner

    def type_name(self, dotted: str, offset: int) -> Route:
        """Look up a type's name, which no variable hides, as in `date: date`."""
        first, *rest = dotted.split(".")
        route = self.declared_type(first, offset) or self.look_up(first, offset).route
        return (route or Route("scope", steps=(first,))).to(*rest)

    def _read(self, read: _Reader, node: Node, known: dict[int, Route | None]) -> Route | None:
        key = node.id
        if key in known or self._depth > MAX_EXPRESSION_DEPTH:
            return known.get(key)
        known[key] = route = None  # for a node that is defined in terms of itself
        self._depth += 1
        try:
            known[key] = route = read(self, node)
        except IndexError:  # in broken code, a node may lack any of its children
            pass
        finally:
            self._depth -= 1
        return route

    def bound(self, pattern: Node, parent: Node | None = None) -> Route | None:
        """The value that a name or a pattern is bound to. Finding its parent is slow."""
        key, known = pattern.id, self._bound
        if key in known or self._depth > MAX_EXPRESSION_DEPTH:
            return known.get(key)
        known[key] = route = None
        if (parent := parent or pattern.parent) is None:
            return None
        self._depth += 1
        self._being_bound.add(key)
        try:
            if read := self._bound_readers.get(parent.type):
                known[key] = route = read(self, parent, pattern)
            elif parent.type in self.transparent_patterns:
                known[key] = route = self.bound(parent)
        except (IndexError, ValueError):
            pass
        finally:
            self._being_bound.discard(key)
            self._depth -= 1
        return route

    def look_up(self, name: str, offset: int) -> Binding:
        scopes = self.scopes
        if name in scopes.inner_names or scopes.has_inner_modules:
            return scopes.look_up(name, scopes.at(offset), offset)
        return scopes.file.names.get(name) or Binding(Route("scope", FILE, (name,)))

    def name(self, name: str, offset: int) -> Route | None:
        binding = self.look_up(name, offset)
        return self.variable(name, binding.writes, offset) if binding.writes else binding.route

    def variable(self, name: str, writes: list[Write], offset: int) -> Route | None:
        if len(writes) == 1:
            route = self.bound(writes[0][1], writes[0][2])
        elif len(writes) > MAX_WRITES:
            return None
        elif self.flow is None:
            visible = (write for write in writes if write[0] <= offset)
            route = self.bound(*max(visible, key=lambda write: (write[0], write[1].start_byte))[1:])
        else:
            route = self._assigned(writes, offset, self.flow)
        return self._narrowed(name, writes, offset, route) if name in self._tested else route

    def _narrowed(
        self, name: str, writes: list[Write], offset: int, route: Route | None
    ) -> Route | None:
        """Where a test of its class has passed, and nothing has been assigned since."""
        assert self.flow
        tests = self._tested[name]
        written = [node.start_byte for _, node, _ in writes]
        scope_start = min(written)
        before = bisect_left(tests, offset)
        for start in reversed(tests[max(0, before - MAX_TESTS_TRIED) : before]):
            if start < scope_start or any(start < each < offset for each in written):
                break
            if start not in self._passed:
                self._passed[start] = passed_test(self.unit.trees, start, self.flow)
            test, ranges = self._passed[start]
            if test and any(first <= offset < last for first, last in ranges):
                tested = self.tested_type(test)
                return both([tested, route]) if tested and route else tested or route
        return route

    def tested_type(self, test: Node) -> Route | None:
        """A value of the class that `flow.class_test` found."""
        return None

    def _assigned(self, writes: list[Write], offset: int, flow: FlowNodes) -> Route | None:
        key = id(writes)
        if key not in self._declared:
            annotated = (each for each in writes if self.is_annotated(*each[1:]))
            self._declared[key] = next(annotated, None)
            is_circular = any(name.id in self._being_bound for _, name, _ in writes)
            # Most variables are given one kind of value, which spares tracing the flow.
            if not (self._declared[key] or is_circular):
                ordered = sorted(writes, key=lambda write: write[1].start_byte)
                routes = {self.bound(name, parent) for _, name, parent in ordered}
                if len(routes) == 1:
                    self._agreed[key] = routes.pop()
        if key in self._agreed:
            return self._agreed[key]
        declared = self._declared[key]
        if declared and not self.assignments_narrow:
            return self.bound(*declared[1:])
        if key not in self._assignments:
            root = self.unit.trees[0].root_node
            self._assignments[key] = [assignment_at(root, name, flow) for _, name, _ in writes]
        function = self.scopes.at(offset).enclosing("function")
        names = reaching(self._assignments[key], offset, function.start)
        # What a loop makes of a value is taken to be of that value's type.
        names = [name for name in names if name.id not in self._being_bound]
        assigned = either(map(self.bound, names)) if names else None
        if declared is None:
            return assigned
        stated = self.bound(*declared[1:])
        is_narrowed = assigned and assigned is not NOTHING and declared[1] not in names
        return both([assigned, stated]) if is_narrowed else stated

    def is_annotated(self, name: Node, parent: Node | None = None) -> bool:
        parent = parent or name.parent
        return bool(parent and parent.child_by_field_name("type"))

    def type_parameters(self, declaration: Node) -> Iterable[tuple[Node, Node | None]]:
        """The names that one item of a list of type parameters declares, each with its bound."""
        field = declaration.child_by_field_name
        bound = field("constraint") or field("type")
        return ((name, bound) for name in declaration.children_by_field_name("name"))

    def declare_types(self, others: Iterable[TypeName] = ()) -> None:
        """Declare, once, the names that mean a type within a node: type parameters and `others`."""
        declared = [
            self._type_parameter(name, listed.parent or listed, bound)
            for listed in self.unit.captures.nodes("generics")
            for each in operands(listed)
            for name, bound in self.type_parameters(each)
        ]
        declared += others
        declared.sort(key=lambda each: (each[1].start_byte, -each[1].end_byte))
        for name, within, route in declared:
            nesting = self._type_names.setdefault(name, Nesting(None))
            nesting.advance(within.start_byte)
            nesting.open(within.start_byte, within.end_byte, route)
        for nesting in self._type_names.values():
            nesting.finish()

    def declared_type(self, name: str, offset: int) -> Route | None:
        nesting = self._type_names.get(name)
        route = nesting.at(offset) if nesting else None
        return route() if route else None

    def _type_parameter(self, name: Node, within: Node, bound: Node | None) -> TypeName:
        """Make an entry for `declare_types`. A definition's own are recorded in order."""
        text, definitions = self.text.of(name), self.unit.definitions
        position = definitions.nesting.at(name.start_byte)
        if position >= 0 and definitions.spans[position][1] == within.end_byte:
            generics = self.unit.module.generics
            generics[position] = (*generics.get(position, ()), text)
        known: list[Route] = []

        def route() -> Route:
            if not known:
                known.append(generic(text))  # for a bound that names its own parameter
                known[0] = generic(text, self.type(bound))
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


def value_at(which: str | int, *steps: Step) -> _Reader:
    """Make the reader of a node that stands for a child's value, or for what steps make of it."""
    return lambda reader, node, *_: then(reader.value(child(node, which)), *steps)


def type_at(which: str | int) -> _Reader:
    """Make the reader of a node that stands for a value of the type that a child spells."""
    return lambda reader, node, *_: reader.type(child(node, which))


def builtin_of(name: str, *arguments: _Reader) -> _Reader:
    """Make the reader of a node that stands for a builtin type, with its type arguments."""
    return lambda reader, node, *_: builtin(name, *(read(reader, node) for read in arguments))


def child(node: Node, which: str | int) -> Node | None:
    if isinstance(which, str):
        return node.child_by_field_name(which)
    children = operands(node)
    return children[which] if -len(children) <= which < len(children) else None


def operands(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [each for each in node.named_children if not each.is_extra] if node else []
