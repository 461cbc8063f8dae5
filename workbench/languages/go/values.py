"""What Go expressions and declarations tell of types."""

from tree_sitter import Node

from workbench.languages.reading.scopes import Write
from workbench.languages.reading.values import (
    ValueReader,
    builtin_of,
    child,
    operands,
    type_at,
    value_at,
)
from workbench.languages.routes import (
    CALL,
    ELEMENT,
    FUNCTION,
    INDEX,
    KEY,
    LIST,
    MAP,
    NOTHING,
    TUPLE,
    Route,
    Step,
    builtin,
    instance,
    then,
)

MAX_REPEATED_CONSTANTS = 64


class GoValues(ValueReader):
    names = frozenset({"identifier", "type_identifier", "package_identifier"})
    literals = {"nil": NOTHING}
    transparent = {
        "parenthesized_expression": 0,
        "parenthesized_type": 0,
        "pointer_type": 0,
        "type_elem": 0,
        "type_constraint": 0,
        "slice_expression": "operand",
        "generic_type": "type",
    }

    def variable(self, name: str, writes: list[Write], offset: int) -> Route | None:
        """Find a variable's value. In a type switch, it has the type of each case."""
        start, node, _ = writes[0]
        is_switched = self.text.raw.startswith(".(type)", start)
        switch = node.parent.parent if is_switched and node.parent else None
        if switch is None or len(writes) > 1:
            return super().variable(name, writes, offset)
        case = switch.first_named_child_for_byte(offset)
        types = case.children_by_field_name("type") if case else []
        types = [each for each in types if each.is_named]
        return self.type(types[0]) if len(types) == 1 else self.value(child(switch, "value"))

    value_of_selector_expression = value_of_qualified_type = ValueReader.member_access
    value_of_index_expression = value_at("operand", INDEX)
    value_of_composite_literal = type_at("type")
    value_of_type_assertion_expression = value_of_type_conversion_expression = type_at("type")

    def value_of_call_expression(self, node: Node) -> Route | None:
        callee = node.children[0]
        name = self.text.of(callee) if callee.type == "identifier" else ""
        if name in ("new", "make", "append"):
            first = child(node.children[-1], 0)
            return self.value(first) if name == "append" else self.type(first)
        return then(self.value(callee), CALL)

    def value_of_unary_expression(self, node: Node) -> Route | None:
        operand = self.value(node.child_by_field_name("operand"))
        return then(operand, ELEMENT) if node.children[0].type == "<-" else operand

    def value_of_literal_value(self, node: Node) -> Route | None:
        """Type a literal inside another, where its type may be left out."""
        holder = node.parent
        if holder is None or holder.type == "composite_literal":
            return self.value(holder)
        outer, step = holder.parent, INDEX
        if outer and outer.type == "keyed_element":
            step = KEY if outer.start_byte == holder.start_byte else INDEX
            outer = outer.parent
        return then(self.value(outer), step)

    def value_of_func_literal(self, node: Node) -> Route | None:
        return self.defined_by(node) or self.type_of_function_type(node)

    def type_of_type_identifier(self, node: Node) -> Route | None:
        route = self.type_name(self.text.of(node), node.start_byte)
        return route if route.kind == "generic" else instance(route)

    type_of_identifier = type_of_qualified_type = type_of_type_identifier
    type_of_selector_expression = type_of_type_identifier
    type_of_slice_type = builtin_of(LIST, type_at("element"))
    type_of_array_type = type_of_implicit_length_array_type = type_of_slice_type
    type_of_map_type = builtin_of(MAP, type_at("key"), type_at("value"))
    type_of_channel_type = builtin_of("chan", type_at("value"))
    type_of_struct_type = type_of_interface_type = ValueReader.inline_type

    def type_of_generic_type(self, node: Node) -> Route | None:
        arguments = map(self.type, operands(node.child_by_field_name("type_arguments")))
        return instance(self.type_name(self.text.of(node.children[0]), node.start_byte), arguments)

    def type_of_function_type(self, node: Node) -> Route:
        field = node.child_by_field_name
        return builtin(FUNCTION, self.type(field("result")), *self.listed(field("parameters")))

    def type_of_parameter_list(self, node: Node) -> Route | None:
        """The results of a function."""
        results = self.listed(node)
        return results[0] if len(results) == 1 else builtin(TUPLE, *results)

    def listed(self, parameters: Node | None) -> list[Route | None]:
        return [
            self.type(each.child_by_field_name("type"))
            for each in operands(parameters)
            for _ in each.children_by_field_name("name") or [each]
        ]

    def record_members(self, owner: int, body: Node) -> None:
        """Record a struct's or an interface's members. An embedded type is also a base."""
        is_struct = body.type == "struct_type"
        for member in operands(child(body, 0) if is_struct else body):
            if member.type == "method_elem":
                position = self.unit.definitions.nesting.at(member.start_byte)
                self.record.required_method(position, owner)
                continue
            declared = member.child_by_field_name("type") if is_struct else member
            route, names = self.type(declared), member.children_by_field_name("name")
            for name in names:
                self.record.field(owner, name, route)
            if declared and not names:
                self.record.base(owner, route)
                if is_struct:
                    name_text = self.text.of(declared).partition("[")[0].rpartition(".")[2]
                    self.record.field(owner, member, route, name_text, is_named_here=False)

    bound_in_parameter_declaration = type_at("type")
    bound_in_variadic_parameter_declaration = builtin_of(LIST, type_at("type"))

    def bound_in_var_spec(self, parent: Node, name: Node) -> Route | None:
        if declared := parent.child_by_field_name("type"):
            return self.type(declared)
        names = [each for each in parent.children_by_field_name("name") if each.is_named]
        return self._share(names, name, operands(parent.child_by_field_name("value")))

    def bound_in_const_spec(self, parent: Node, name: Node) -> Route | None:
        """Find a constant's value. One without any repeats the last that has one."""
        spec: Node | None = parent
        for _ in range(MAX_REPEATED_CONSTANTS):
            if spec is None or spec.child_by_field_name("value"):
                break
            spec = spec.prev_named_sibling
        return self.bound_in_var_spec(spec, name) if spec else None

    def bound_in_expression_list(self, parent: Node, name: Node) -> Route | None:
        statement, names = parent.parent, operands(parent)
        right = statement.child_by_field_name("right") if statement else None
        if statement is None or right is None:
            return None
        if statement.type == "range_clause":
            return then(self.value(right), KEY if name == names[0] else ELEMENT)
        values = operands(right) if right.type == "expression_list" else [right]
        return self._share(names, name, values)

    def _share(self, names: list[Node], name: Node, values: list[Node]) -> Route | None:
        if name not in names or not values:
            return None
        number = names.index(name)
        if len(values) == len(names):
            return self.value(values[number])
        if values[0].type == "call_expression":
            return then(self.value(values[0]), Step("item", number))
        return self.value(values[0]) if number == 0 else None  # `value, ok := m[key]`
