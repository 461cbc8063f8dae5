"""What TypeScript's types tell."""

from collections.abc import Sequence

from tree_sitter import Node

from workbench.languages.facts import UNDERLYING
from workbench.languages.reading.values import ValueReader, builtin_of, operands, type_at, value_at
from workbench.languages.routes import (
    AWAIT,
    CALL,
    FUNCTION,
    INDEX,
    LIST,
    NEW,
    NOTHING,
    REST,
    TUPLE,
    VALUE,
    Route,
    Step,
    both,
    builtin,
    either,
    instance,
    then,
)

_NULLS = ("null", "undefined", "void", "never")
_OPEN = ("any", "unknown", "object")
# For the members that it has, each of these is its first argument.
_SAME_MEMBERS = frozenset(
    {"Readonly", "Partial", "Required", "NonNullable", "Omit", "Pick", "Exclude", "NoInfer"}
)
_OPERATIONS = {"ReturnType": CALL, "InstanceType": NEW, "Awaited": AWAIT}


class ScriptTypes(ValueReader):
    transparent = {
        "type_annotation": 0,
        "constraint": 0,
        "default_type": 0,
        "parenthesized_type": 0,
        "readonly_type": 0,
        "optional_type": 0,
        "parenthesized_expression": -1,
        "non_null_expression": 0,
        "satisfies_expression": 0,
        "instantiation_expression": 0,
        "sequence_expression": -1,
        "assignment_expression": "right",
    }

    def named_type(
        self, dotted: str, offset: int, arguments: Sequence[Route | None] = ()
    ) -> Route | None:
        route = self.type_name(dotted, offset)
        if route.kind == "generic":
            return route
        is_global = (
            route == Route("scope", steps=(dotted,)) and dotted not in self.scopes.file.names
        )
        if arguments and is_global:
            if dotted in _SAME_MEMBERS:
                return arguments[0]
            if dotted in _OPERATIONS:
                return then(arguments[0], _OPERATIONS[dotted])
        return instance(route, arguments)

    def type_of_type_identifier(self, node: Node) -> Route | None:
        return self.named_type(self.text.of(node), node.start_byte)

    type_of_nested_type_identifier = type_of_type_identifier

    def type_of_generic_type(self, node: Node) -> Route | None:
        arguments = [*map(self.type, operands(node.children[-1]))]
        return self.named_type(self.text.of(node.children[0]), node.start_byte, arguments)

    def type_of_member_expression(self, node: Node) -> Route | None:
        return instance(self.value(node))  # `import("./cart").Cart`

    def type_of_predefined_type(self, node: Node) -> Route | None:
        name = self.text.of(node)
        return NOTHING if name in _NULLS else None if name in _OPEN else builtin(name)

    def type_of_literal_type(self, node: Node) -> Route | None:
        return NOTHING if self.text.of(node) in _NULLS else builtin("string")

    type_of_template_literal_type = type_of_literal_type

    def type_of_union_type(self, node: Node) -> Route | None:
        return either(map(self.type, _flattened(node)))

    def type_of_intersection_type(self, node: Node) -> Route | None:
        return both(map(self.type, _flattened(node)))

    def type_of_conditional_type(self, node: Node) -> Route | None:
        return either(
            self.type(node.child_by_field_name(side)) for side in ("consequence", "alternative")
        )

    type_of_array_type = builtin_of(LIST, type_at(0))
    type_of_type_query = value_at(0, VALUE)
    type_of_object_type = ValueReader.inline_type

    def type_of_tuple_type(self, node: Node) -> Route:
        items = (
            each.child_by_field_name("type") if each.type.endswith("parameter") else each
            for each in operands(node)
        )
        return builtin(TUPLE, *map(self.type, items))

    def type_of_this_type(self, node: Node) -> Route | None:
        definitions = self.unit.definitions
        position = definitions.nesting.at(node.start_byte)
        while position >= 0 and definitions.found[position].kind not in ("class", "interface"):
            position = definitions.found[position].parent
        return Route("self", position) if position >= 0 else None

    def type_of_lookup_type(self, node: Node) -> Route | None:
        whole, key = self.type(node.child(0)), key_step(self.text.of(operands(node)[-1]))
        return then(whole, key, VALUE) if isinstance(key, str) else then(whole, key)

    def type_of_function_type(self, node: Node) -> Route:
        result = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        return builtin(FUNCTION, self.type(result), *self.parameter_types(node))

    type_of_constructor_type = type_of_function_type

    def parameter_types(self, function: Node) -> list[Route | None]:
        listed = self.parameters(function)
        types = [self.type(each.child_by_field_name("type")) for each in listed]
        if types and types[-1] and self.text.raw.startswith("...", listed[-1].start_byte):
            types[-1] = builtin(REST, types[-1])
        return types

    def parameters(self, function: Node) -> list[Node]:
        listed = operands(function.child_by_field_name("parameters"))
        is_receiver = listed and self.text.raw.startswith("this:", listed[0].start_byte)
        return listed[1:] if is_receiver else listed

    def record_members(self, owner: int, body: Node) -> None:
        """Record the members of an interface or an object type."""
        definitions = self.unit.definitions
        for member in operands(body):
            kind, declared = member.type, member.child_by_field_name("type")
            if kind == "property_signature" and (name := member.child_by_field_name("name")):
                self.record.field(owner, name, self.type(declared), self.text.of(name).strip("\"'"))
            elif kind in ("call_signature", "construct_signature"):
                self._record_signature(owner, member)
            elif kind == "index_signature":
                indexed = builtin("Record", None, self.type(declared))
                self.record.field(
                    owner, member, indexed, UNDERLYING, is_declared=False, is_named_here=False
                )
            elif kind == "method_signature":
                self.record.required_method(definitions.nesting.at(member.start_byte), owner)

    def _record_signature(self, owner: int, signature: Node) -> None:
        """Record an overload as a field of its own, since one route for all grows too large."""
        name, record = f"{UNDERLYING}{signature.start_byte}", self.record.field
        record(owner, signature, self.type_of_function_type(signature), name, is_named_here=False)
        route = then(Route("self", owner, (name,)), VALUE)
        record(owner, signature, route, UNDERLYING, is_declared=False, is_named_here=False)


def key_step(key: str) -> str | Step:
    """What the text between square brackets takes: a member, an item or any element."""
    if key.startswith(("'", '"')):
        return key[1:-1]
    return Step("index", int(key)) if key.isdigit() and len(key) < 3 else INDEX


def _flattened(node: Node) -> list[Node]:
    """The grammar nests `A | B | C` to the left."""
    parts, pending = [], [node]
    while pending:
        each = pending.pop()
        if each.type == node.type:
            pending += reversed(operands(each))
        else:
            parts.append(each)
    return parts
