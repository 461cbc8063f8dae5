"""JavaScript and TypeScript: classes and interfaces, `this`, JSX and test callbacks."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from tree_sitter import Node

from workbench.languages.facts import EXPECTED, FILE
from workbench.languages.javascript.expressions import FUNCTIONS, meant_callee
from workbench.languages.javascript.module_syntax import ModuleSyntax, required
from workbench.languages.javascript.values import ScriptValues
from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.dialect import MAX_BASE_TEXT, Dialect, Path
from workbench.languages.reading.scopes import UNKNOWN, Binding
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import TypeName, child, operands
from workbench.languages.routes import CALL, VALUE, Route, instance, then

_TEST = re.compile(r"(?:Deno\.)?[xf]?(?:test|it)(?:\.(?!describe|step|before|after)\w+)*(?![\w$.])")
_PROTOTYPE = re.compile(r"([\w$]+)\.prototype\.[\w$]+\s*=")
_ACCESSOR = re.compile(r"(?:\w+ )*[gs]et [\w$#\[]")
_NOT_CALLEES = ("super", "import", "this")


class ScriptDialect(Dialect):
    binds_names = True
    value_reader = ScriptValues
    values: ScriptValues
    names = frozenset(
        {"identifier", "type_identifier", "this", "super", "shorthand_property_identifier"}
        | {"shorthand_property_identifier_pattern"}
    )
    members = {"member_expression": ("object", "property")}
    wrappers = {
        "non_null_expression": 0,
        "parenthesized_expression": 0,
        "as_expression": 0,
        "satisfies_expression": 0,
        "type_assertion": -1,
        "instantiation_expression": 0,
        "sequence_expression": -1,
    }
    patterns = {
        "object_pattern": None,
        "array_pattern": None,
        "rest_pattern": None,
        "pair_pattern": "value",
        "assignment_pattern": "left",
        "object_assignment_pattern": "left",
    }
    unbound_kinds = frozenset({"interface", "type"})

    def split(self, written: str) -> tuple[str, ...] | None:
        return None if written in _NOT_CALLEES else super().split(written)

    def path_of(self, start: Node) -> Path:
        found = super().path_of(meant_callee(start))
        return (None, (), False) if len(found[1]) == 1 and found[1][0] in _NOT_CALLEES else found

    def defined_name(self, node: Node, match: Match) -> Node | None:
        if node.type == "nested_identifier":
            match["owner"] = node.children[:1]
            return node.children[-1]
        if node.type == "string" and node.named_child_count == 1:
            return node.named_children[0]
        return node

    def definitions(self, captures: Captures) -> Iterable[tuple[str, list[Match]]]:
        tests = []
        for call in captures.nodes("test"):
            if _TEST.match(self.text.raw, call.start_byte):
                arguments = call.children[-1].named_children
                callback = next((node for node in arguments if node.type in FUNCTIONS), None)
                if callback and arguments[0].type in ("string", "template_string"):
                    title = arguments[:1]
                    tests.append({"definition.test": [call], "name": title, "value": [callback]})
        return [("definition.test", tests)]

    def calls(self, unit: Unit) -> Iterable[Path]:
        for node in unit.captures.nodes("element"):
            if node.child_count or not self.text.of(node)[:1].islower():  # <div> calls nothing
                yield self.path_of(node)

    def is_import(self, variable: Node) -> bool:
        value = variable.child_by_field_name("value")
        return bool(value and required(self.text, value))

    def bind(self, unit: Unit) -> None:
        scopes = unit.scopes
        self._module = ModuleSyntax(unit, self.values, self.bound_names)
        self._module.bind_imports()
        for scope in scopes.bodies:
            if scope.kind == "class":
                if scope.owner < 0:
                    scope.owner = _class_with_body(unit, scope.start)
                known = scope.owner >= 0
                scope.names["this"] = Binding(Route("self", scope.owner) if known else None)
                scope.names["super"] = Binding(Route("super", scope.owner) if known else None)
        for node in unit.captures.nodes("receiver"):
            scope = scopes.at(node.start_byte)
            if node.type != "method_definition" or not scope.parent or scope.parent.kind != "class":
                scope.names["this"] = scope.names["super"] = UNKNOWN
                if node.type == "method_definition":
                    scope.names["this"] = Binding(None, None, [(0, node, None)])
        scopes.file.names["this"] = scopes.file.names["super"] = UNKNOWN
        scopes.inner_names |= {"this", "super"}
        self.values.declare_types(self._local_types(unit))
        self._bind_prototypes(unit)
        self._bind_declared_receivers(unit)

    def _local_types(self, unit: Unit) -> Iterator[TypeName]:
        """Find the interfaces and aliases in a block or a namespace."""
        for position, each in enumerate(unit.definitions.found):
            if each.kind in self.unbound_kinds and (each.is_local or each.parent >= 0):
                block = unit.definitions.nodes[position][0].parent
                if block and block.type == "export_statement":
                    block = block.parent
                if block:
                    yield each.name, block, partial(Route, "definition", position)

    def _bind_prototypes(self, unit: Unit) -> None:
        """Make a class of `Cart` where `Cart.prototype.total = function () {}` stands."""
        if ".prototype." not in self.text.raw:
            return
        definitions = unit.definitions
        makers = {
            (each.parent, each.name): n
            for n, each in enumerate(definitions.found)
            if not each.is_member
        }
        for position, each in enumerate(definitions.found):
            assigned = _PROTOTYPE.match(self.text.raw, definitions.spans[position][0])
            owner = makers.get((each.parent, assigned[1])) if assigned else None
            if owner is not None and each.kind == "function":
                unit.module.owners[position] = owner
                for function in map(definitions.function_at, (position, owner)):
                    scope = unit.scopes.at(function.end_byte - 1).enclosing("function")
                    if "this" in scope.names and scope.start == function.start_byte:
                        scope.names["this"] = Binding(Route("self", owner))

    def _bind_declared_receivers(self, unit: Unit) -> None:
        """Bind the `this` of `function (this: Cart) {}`."""
        for node in unit.captures.nodes("local") if "this:" in self.text.raw else ():
            if node.type == "this":
                unit.scopes.at(node.start_byte).names["this"] = Binding(self.values.bound(node))
                unit.claimed.add(node.start_byte)

    def finish(self, unit: Unit) -> None:
        values = self.values
        for heritage in unit.captures.nodes("bases"):
            self._record_heritage(unit, heritage)
        for position in range(len(unit.definitions.found)):
            self._record_definition(unit, position)
        defined = {offset for _, _, offset in unit.definitions.spans}
        for node in unit.captures.nodes("field"):
            if node.start_byte not in defined:
                owner = values.enclosing_class(node.start_byte)
                is_declared = values.is_annotated(node) or bool(values.documented(node, "type"))
                self.record.field(owner, node, values.bound(node), is_declared=is_declared)
        for match in unit.captures.matches("assignment"):
            target, value = match["assignment"][0], match["value"][0]
            if self.text.raw.startswith("this.", target.start_byte):
                self._record_assigned_field(target, value)
            elif self.text.raw.startswith(("module.exports", "exports."), target.start_byte):
                self._module.add_assigned_export(target, value)
        self._module.add_exports()

    def _record_assigned_field(self, target: Node, value: Node) -> None:
        written, receiver = self.text.of(target), self.values.value(target.child(0))
        # `this.f = this.f.bind(this)` changes nothing that matters here.
        is_rebound = self.text.raw.startswith(f"{written}.bind(", value.start_byte)
        if receiver and receiver == Route("self", receiver.anchor) and not is_rebound:
            is_declared = bool(self.values.documented(target, "type"))
            name, route = target.children[-1], self.values.bound(target)
            self.record.field(receiver.anchor, name, route, is_declared=is_declared)

    def _record_heritage(self, unit: Unit, heritage: Node) -> None:
        body = heritage.parent and heritage.parent.child_by_field_name("body")
        owner = unit.scopes.at(body.start_byte).owner if body else FILE
        for clause in operands(heritage) if owner >= 0 else ():
            if clause.type == "implements_clause":
                self._record_supertypes(owner, clause)
            else:
                base = clause.child_by_field_name("value") or clause
                arguments = map(self.values.type, operands(child(clause, "type_arguments")))
                route = instance(then(self.values.value(base), VALUE), arguments)
                self.record.base(owner, route, self.text.of(base)[:MAX_BASE_TEXT])

    def _record_supertypes(self, owner: int, clause: Node) -> None:
        for base in operands(clause):
            self.record.base(owner, self.values.type(base), self.text.of(base).partition("<")[0])

    def _record_definition(self, unit: Unit, position: int) -> None:
        values, definition = self.values, unit.definitions.found[position]
        node = unit.definitions.nodes[position][0]
        if definition.kind in ("function", "method"):
            self._record_function(unit, position)
        elif definition.kind == "interface":
            if body := node.child_by_field_name("body"):
                values.record_members(position, body)
            for clause in node.children:
                if clause.type == "extends_type_clause":
                    self._record_supertypes(position, clause)
        elif definition.kind == "enum":
            for member in operands(node.child_by_field_name("body")):
                name = member.child_by_field_name("name") or member
                if name.type == "property_identifier":
                    self.record.field(position, name, None)
        elif definition.kind == "type":
            aliased = node.child_by_field_name("value")
            if aliased and aliased.type == "object_type":
                values.record_members(position, aliased)
            else:
                self.record.value(position, values.type(aliased))

    def _record_function(self, unit: Unit, position: int) -> None:
        values, definition = self.values, unit.definitions.found[position]
        node, function = unit.definitions.nodes[position][0], unit.definitions.function_at(position)
        declared = values.type(node.child_by_field_name("type")) if node != function else None
        result = None if function.child_by_field_name("return_type") else then(declared, CALL)
        self.record.value(position, result or values.result(function))
        parameters = values.parameter_types(function)
        if definition.is_signature or any(parameters):
            self.record.parameters(position, parameters)
        if _ACCESSOR.match(definition.signature):
            self.record.role(position, "property")
        holder = node.parent if definition.is_local and definition.is_member else None
        # The methods of an object may implement an interface.
        made = values.value(holder) if holder and holder.type == "object" else None
        if holder and made and (expected := values.expected(holder)):
            self.record.field(made.anchor, holder, expected, EXPECTED, is_named_here=False)

    def use_route(self, name: Node, parent: Node) -> Route | None:
        if name.type == "type_identifier":
            return self.values.type(parent if parent.type == "nested_type_identifier" else name)
        if name.type == "property_identifier" and parent.type == "pair_pattern":
            return self.values.bound(parent)
        if name.type == "property_identifier" and parent.type == "pair":
            return then(self.values.expected(parent), self.text.of(name))
        return super().use_route(name, parent)


def _class_with_body(unit: Unit, start: int) -> int:
    """The grammar takes a comment after the closing brace for a part of the class."""
    position = unit.definitions.nesting.at(start - 1)
    if position < 0 or unit.definitions.found[position].kind != "class":
        return FILE
    body = unit.definitions.nodes[position][0].child_by_field_name("body")
    return position if body and body.start_byte == start else FILE
