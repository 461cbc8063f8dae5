"""Entering a file's definitions, parameters and variables into its scopes."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from workbench.index.parsing.definitions import VALUE_KINDS
from workbench.languages.facts import Link
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.scopes import UNKNOWN, Binding, LexicalScope, Write
from workbench.languages.reading.unit import Unit
from workbench.languages.routes import Route, either


def bind_names(unit: Unit, dialect: Dialect) -> None:
    definitions, scopes = unit.definitions, unit.scopes
    for scope in scopes.bodies:
        owner = definitions.nesting.at(scope.start - 1)  # a body may start with a definition
        if owner >= 0 and definitions.spans[owner][1] == scope.end:
            scope.owner = owner
        elif scope.kind == "module":
            scope.kind = "block"
    _bind_definitions(unit, dialect)
    dialect.bind(unit)
    for role in ("local", "local.hoisted"):
        targets: list[Write] = [(0, node, None) for node in unit.captures.plain(role)]
        targets += [
            (match["after"][0].end_byte, match[role][0], None)
            for match in unit.captures.matches(role)
        ]
        _bind_locals(unit, dialect, targets, role.endswith("hoisted"))
    for role, variables in groupby(definitions.local_variables, itemgetter(0)):
        targets = [(0, name, whole) for _, name, whole in variables]
        _bind_locals(unit, dialect, targets, role.endswith("hoisted"))
    for target in unit.captures.nodes("assigned"):
        for node in dialect.bound_names(target):
            scopes.rebind(unit.text.of(node), node)


def _bind_definitions(unit: Unit, dialect: Dialect) -> None:
    scopes, definitions = unit.scopes, unit.definitions
    bounds, owners = scopes.nesting.bounds, scopes.nesting.owners
    for index, (start, end, _) in enumerate(definitions.spans):
        definition = definitions.found[index]
        scope = owners[bisect_right(bounds, start)]
        if scope.start == start and scope.end == end and scope.parent and scope.kind != "class":
            scope = scope.parent
        if scope.kind in ("block", "function") and definition.kind != "variant":
            definitions.found[index] = replace(definition, is_local=True)
        if definition.is_member or definition.kind in dialect.unbound_kinds:
            continue
        name = definition.name + (dialect.macro_suffix if definition.kind == "macro" else "")
        if scope.kind == "module":
            scopes.bind(scope, name, Binding(Route("scope", scope.owner, (name,))))
            if definition.kind in VALUE_KINDS and scope is scopes.file:
                scopes.reassigned[name] = []
        elif scope.kind != "class":
            if not definition.is_signature:
                scopes.bind(scope, name, Binding(Route("definition", index)))
        elif dialect.class_body_is_scope:
            # Whether the body sees its member or an outer name depends on the order of events.
            _add_member(unit, scope, name)


def _add_member(unit: Unit, scope: LexicalScope, name: str) -> None:
    if scope.members is None:
        scope.members = {}
    scope.members[name] = UNKNOWN
    unit.scopes.inner_names.add(name)


def _bind_locals(unit: Unit, dialect: Dialect, targets: Iterable[Write], hoisted: bool) -> None:
    """Bind local variables, whose targets are names or patterns of names."""
    scopes, raw, claimed = unit.scopes, unit.text.raw, unit.claimed
    bounds, owners, inner_names = scopes.nesting.bounds, scopes.nesting.owners, scopes.inner_names
    is_ascii = unit.text.is_ascii
    for write in targets:
        visible_from, node, parent = write
        if node.child_count:
            leaves = (each for each in dialect.bound_names(node) if not each.child_count)
            _bind_locals(unit, dialect, [(visible_from, each, None) for each in leaves], hoisted)
            continue
        start = node.start_byte
        if start in claimed:
            continue
        name = raw[start : node.end_byte] if is_ascii else unit.text.of(node)
        scope = owners[bisect_right(bounds, start)]
        if hoisted:
            scope = scope.enclosing("function", "module", "class")
        if scope.kind == "module":
            scopes.bind(scope, name, Binding(Route("scope", scope.owner, (name,))))
            unit.outer_variables.append((scope, node, parent))
        elif scope.kind == "class":
            _add_member(unit, scope, name)
            unit.outer_variables.append((scope, node, parent))
        elif (writes := scope.locals.get(name)) is None:
            scope.locals[name] = [write]
            inner_names.add(name)
        else:
            writes.insert(0 if visible_from < writes[0][0] else len(writes), write)


def record_variables(unit: Unit, dialect: Dialect) -> None:
    """What the variables of modules and classes hold, once every name is bound."""
    values, text, definitions = dialect.values, unit.text, unit.definitions
    for scope, node, parent in unit.outer_variables:
        route = values.bound(node, parent)
        if scope.kind == "class":
            is_declared = values.is_annotated(node, parent)
            dialect.record.field(scope.owner, node, route, is_declared=is_declared)
        else:
            unit.scopes.links.append(Link(scope.owner, text.of(node), route))
    for position, definition in enumerate(definitions.found):
        if definition.kind in VALUE_KINDS:
            whole, name, _ = definitions.nodes[position]
            route = values.bound(name, whole if whole.children[:1] == [name] else None)
            again = unit.scopes.reassigned.get(definition.name)
            if again and not values.is_annotated(name):
                route = either([route, *map(values.bound, again)])
            dialect.record.value(position, route)
            if route and route.steps and not route.then and route.steps[-1] != definition.name:
                unit.renames.append((route.steps[-1], definition.name))
