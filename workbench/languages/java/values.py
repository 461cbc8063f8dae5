"""What Java expressions and declarations tell of types."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.java.library import ARITHMETIC, VARIADIC
from workbench.languages.reading.scopes import Binding
from workbench.languages.reading.values import ValueReader, child, operands, type_at, value_at
from workbench.languages.routes import (
    CALL,
    ELEMENT,
    FUNCTION,
    INDEX,
    LIST,
    Route,
    Step,
    both,
    builtin,
    either,
    instance,
    parts_of,
    then,
)

MAX_ARGUMENTS = 12
MAX_TYPE_TEXT = 400

_STRING = instance(Route("import", source="java.lang.String"))
_BOOLEAN, _INT = builtin("boolean"), builtin("int")
_NAME = re.compile(r"[\w$]+")
_NOT_NAMES = re.compile(r"<.*>|@\w+")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")


class JavaValues(ValueReader):
    literals = {
        "null_literal": builtin("null"),
        "string_literal": _STRING,
        "character_literal": builtin("char"),
        "true": _BOOLEAN,
        "false": _BOOLEAN,
        "instanceof_expression": _BOOLEAN,
        "boolean_type": _BOOLEAN,
        "method_reference": builtin(FUNCTION),
        "lambda_expression": builtin(FUNCTION),
    }
    transparent = {
        "parenthesized_expression": 0,
        "assignment_expression": "left",
        "update_expression": 0,
        "annotated_type": -1,
        "superclass": 0,
    }

    def type_parameters(self, declaration: Node) -> Iterator[tuple[Node, Node | None]]:
        parts = {each.type: each for each in declaration.children}
        if name := parts.get("type_identifier"):
            yield name, parts.get("type_bound")

    def name(self, name: str, offset: int) -> Route | None:
        binding = self.look_up(name, offset)
        if binding.writes:
            return self.variable(name, binding.writes, offset)
        return self._unshadowed(name, offset, binding)

    def _unshadowed(self, name: str, offset: int, binding: Binding) -> Route:
        """Find a local class, or what the classes around the offset make of the name."""
        if binding.route and binding.route.kind == "definition":
            return binding.route
        return Route("scope", self.enclosing_class(offset), (name,))

    def callee(self, node: Node) -> Route | None:
        """Route what a call, `new Name()` or a method reference names."""
        if node.type == "method_invocation":
            return self.value(node)
        parent = node.parent
        if parent and parent.type == "method_reference" and parent.end_byte == node.end_byte:
            receiver = parent.children[0]
            return then(self.value(receiver) or self.type(receiver), self.text.of(node), CALL)
        is_last = parent and parent.type in ("scoped_type_identifier", "field_access")
        return instance(self.class_named(parent if parent and is_last else node))

    def value_of_this(self, node: Node) -> Route | None:
        owner = self.enclosing_class(node.start_byte)
        return Route("super" if node.type == "super" else "self", owner) if owner >= 0 else None

    value_of_super = value_of_this

    def value_of_field_access(self, node: Node) -> Route | None:
        owner, field = node.children[0], node.children[-1]
        if field.type == "this":
            return instance(self.class_named(owner))
        return then(self.value(owner), self.text.of(field))

    def value_of_method_invocation(self, node: Node) -> Route | None:
        receiver, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        if name is None:
            return None
        route: Route | None
        if receiver is None:
            route = Route("scope", self.enclosing_class(node.start_byte), (self.text.of(name),))
        elif node.child_count > 5 and node.children[2].type == "super":  # `Greeter.super.greet()`
            route = then(instance(self.class_named(receiver)), self.text.of(name))
            route = None if self._is_own_class(receiver) else route
        else:
            route = then(self.value(receiver), self.text.of(name))
        if route is None:
            return None
        arguments = operands(node.children[-1])
        given = parts_of(map(self.value, arguments[:MAX_ARGUMENTS]))
        return then(route, Step("call", len(arguments), given))

    def _is_own_class(self, name: Node) -> bool:
        return any(
            each.name == self.text.of(name) and each.kind == "class"
            for each in self.unit.definitions.found
        )

    def value_of_object_creation_expression(self, node: Node) -> Route | None:
        if (body := node.children[-1]).type == "class_body":
            return instance(Route("definition", self.enclosing_class(body.start_byte)))
        return self.type(node.child_by_field_name("type"))

    value_of_cast_expression = type_at("type")
    value_of_array_access = value_at("array", INDEX)

    def value_of_array_creation_expression(self, node: Node) -> Route | None:
        route = self.type(node.child_by_field_name("type"))
        for dimensions in node.children_by_field_name("dimensions"):
            is_sized = dimensions.type == "dimensions_expr"
            route = builtin(LIST, route) if is_sized else self._with_dimensions(route, dimensions)
        return route

    def value_of_class_literal(self, node: Node) -> Route | None:
        return instance(Route("import", source="java.lang.Class"), [self.type(node.child(0))])

    def value_of_ternary_expression(self, node: Node) -> Route | None:
        return either(
            self.value(each) for each in operands(node)[1:] if each.type != "null_literal"
        )

    def value_of_unary_expression(self, node: Node) -> Route | None:
        is_negation = node.children[0].type == "!"
        return _BOOLEAN if is_negation else builtin(ARITHMETIC, self.value(node.children[-1]))

    def value_of_binary_expression(self, node: Node) -> Route | None:
        operator = node.child_by_field_name("operator")
        if operator is None or operator.type in _COMPARISONS:
            return _BOOLEAN
        is_shift = operator.type.startswith(("<<", ">>"))
        sides = [*map(self.value, operands(node)[: 1 if is_shift else 2])]
        return _STRING if _STRING in sides else builtin(ARITHMETIC, *sides)

    def value_of_decimal_integer_literal(self, node: Node) -> Route:
        return builtin("long") if self.text.raw[node.end_byte - 1] in "lL" else _INT

    value_of_hex_integer_literal = value_of_octal_integer_literal = value_of_decimal_integer_literal
    value_of_binary_integer_literal = value_of_decimal_integer_literal

    def value_of_decimal_floating_point_literal(self, node: Node) -> Route:
        return builtin("float" if self.text.raw[node.end_byte - 1] in "fF" else "double")

    def class_named(self, node: Node) -> Route:
        text = self.text.of(node)[:MAX_TYPE_TEXT]
        names = [text] if text.isidentifier() else _NAME.findall(_NOT_NAMES.sub("", text))
        (first, *rest), offset = names or [""], node.start_byte
        return self._unshadowed(first, offset, self.look_up(first, offset)).to(*rest)

    def type_of_type_identifier(self, node: Node) -> Route | None:
        parameter = self.declared_type(self.text.of(node), node.start_byte)
        return parameter or instance(self.class_named(node))

    type_of_scoped_type_identifier = type_of_type_identifier

    def type_of_generic_type(self, node: Node) -> Route | None:
        arguments = map(self.type, operands(node.children[-1]))
        return instance(self.class_named(node.children[0]), arguments)

    def type_of_wildcard(self, node: Node) -> Route | None:
        return self.type(node.children[-1]) if node.child_count > 2 else None

    def type_of_type_bound(self, node: Node) -> Route | None:
        return both(map(self.type, operands(node)))

    def type_of_integral_type(self, node: Node) -> Route:
        return builtin(self.text.of(node))

    type_of_floating_point_type = type_of_integral_type

    def type_of_array_type(self, node: Node) -> Route | None:
        return self._with_dimensions(self.type(node.child(0)), child(node, "dimensions"))

    def _with_dimensions(self, route: Route | None, dimensions: Node | None) -> Route | None:
        depth = self.text.of(dimensions).count("[") if dimensions else 0
        for _ in range(min(depth, MAX_ARGUMENTS)):
            route = builtin(LIST, route)
        return route

    def parameter(self, node: Node) -> Route | None:
        if node.type == "spread_parameter":
            return builtin(VARIADIC, self.type(operands(node)[-2]))
        return self._stated(node, node)

    def _stated(self, declaration: Node, declarator: Node) -> Route | None:
        declared = declaration.child_by_field_name("type")
        if declared and self.text.of(declared) == "var":
            value = self.value(declarator.child_by_field_name("value"))
            return then(value, ELEMENT) if declaration.type == "enhanced_for_statement" else value
        return self._with_dimensions(self.type(declared), child(declarator, "dimensions"))

    def bound_in_variable_declarator(self, parent: Node, name: Node) -> Route | None:
        declaration = parent.parent
        if declaration and declaration.type == "spread_parameter":
            return builtin(LIST, self.type(operands(declaration)[-2]))
        return self._stated(declaration, parent) if declaration else None

    def bound_in_formal_parameter(self, parent: Node, name: Node) -> Route | None:
        return self._stated(parent, parent)

    bound_in_enhanced_for_statement = bound_in_resource = bound_in_formal_parameter

    def bound_in_catch_formal_parameter(self, parent: Node, name: Node) -> Route | None:
        caught = next((each for each in parent.children if each.type == "catch_type"), None)
        return either(map(self.type, operands(caught)))

    bound_in_instanceof_expression = type_at("right")
    bound_in_type_pattern = bound_in_record_pattern_component = type_at(-2)

    def bound_in_lambda_expression(self, parent: Node, name: Node) -> Route | None:
        return then(self._expected(parent), Step("parameter", 0))

    def bound_in_inferred_parameters(self, parent: Node, name: Node) -> Route | None:
        expected = self._expected(parent.parent) if parent.parent else None
        return then(expected, Step("parameter", operands(parent).index(name)))

    def _expected(self, function: Node) -> Route | None:
        """The interface that a lambda implements."""
        holder = function.parent
        if holder is None or holder.parent is None:
            return None
        if holder.type == "variable_declarator":
            return self._stated(holder.parent, holder)
        if holder.type == "cast_expression":
            return self.value(holder)
        call = self.value(holder.parent) if holder.parent.type == "method_invocation" else None
        if call is None or holder.type != "argument_list":
            return None
        return then(call.without_last(), Step("parameter", operands(holder).index(function)))
