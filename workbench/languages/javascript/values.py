"""What declarations, patterns and the place of a callback tell of a variable's type."""

from tree_sitter import Node

from workbench.languages.javascript.expressions import ScriptExpressions, module_of
from workbench.languages.reading.values import MAX_EXPRESSION_DEPTH, operands
from workbench.languages.routes import (
    ELEMENT,
    FUNCTION,
    INDEX,
    LIST,
    NOTHING,
    Route,
    Step,
    builtin,
    then,
)


class ScriptValues(ScriptExpressions):
    def expected(self, node: Node) -> Route | None:
        """The type that its place gives to a function or an object, and so to its parameters."""
        parent = node.parent
        if parent is None:
            return None
        kind = parent.type
        if kind in ("variable_declarator", "public_field_definition"):
            return self.type(parent.child_by_field_name("type"))
        if kind in ("as_expression", "satisfies_expression"):
            return self.type(parent.children[-1])
        if kind == "arguments" and (call := parent.parent):
            callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
            step = Step("parameter", operands(parent).index(node))
            is_then = callee and self.text.raw.endswith(".then", 0, callee.end_byte)
            if callee and is_then and (module := module_of(self.text, callee.children[0])):
                return builtin(FUNCTION, None, module)
            return self._applied(self.callee(callee), call, step) if callee else None
        if kind == "assignment_expression" and parent.children[0].type == "member_expression":
            return self.value(parent.children[0])
        if kind == "arrow_function" and node == parent.child_by_field_name("body"):
            return self.type(parent.child_by_field_name("return_type"))
        if kind == "return_statement":
            definitions, offset = self.unit.definitions, parent.start_byte
            position = definitions.nesting.at(offset)
            function = definitions.function_at(position) if position >= 0 else None
            if function and function.end_byte == self.scopes.at(offset).enclosing("function").end:
                return self.type(function.child_by_field_name("return_type"))
            return None
        if self._depth > MAX_EXPRESSION_DEPTH:
            return None
        self._depth += 1
        route = self._expected_within(node, parent)
        self._depth -= 1
        return route

    def _expected_within(self, node: Node, parent: Node) -> Route | None:
        if parent.type in ("parenthesized_expression", "ternary_expression", "pair"):
            return self.expected(parent)
        if parent.type == "array":
            return then(self.expected(parent), ELEMENT)
        key = node.child_by_field_name("key") or node.child_by_field_name("name")
        if parent.type == "object" and key:
            return then(self.expected(parent), self.text.of(key))
        return None

    def is_annotated(self, name: Node, parent: Node | None = None) -> bool:
        parent = parent or name.parent
        return super().is_annotated(name, parent) or bool(
            parent and parent.type == "variable_declarator" and self.documented(name, "type")
        )

    def bound_in_variable_declarator(self, parent: Node, name: Node) -> Route | None:
        declared, value = parent.child_by_field_name("type"), parent.child_by_field_name("value")
        if declared and self.text.of(declared).lstrip(": ") != "any":
            return self.type(declared)
        return self.documented(parent, "type") or (
            self.value(value) if value else None if declared else NOTHING
        )

    bound_in_public_field_definition = bound_in_field_definition = bound_in_variable_declarator

    def bound_in_assignment_expression(self, parent: Node, name: Node) -> Route | None:
        return self.documented(parent, "type") or self.value(parent)

    def bound_in_required_parameter(self, parent: Node, name: Node) -> Route | None:
        if declared := parent.child_by_field_name("type"):
            return self.type(declared)
        return self.bound(parent)

    bound_in_optional_parameter = bound_in_required_parameter

    def bound_in_formal_parameters(self, parent: Node, name: Node) -> Route | None:
        function = parent.parent
        if function is None or name not in (parameters := self.parameters(function)):
            return None
        word = self.text.of(name).partition("=")[0].strip()
        documented = self.documented(function, "param", word) if word.isidentifier() else None
        step = Step("parameter", parameters.index(name))
        return documented or then(self.expected(function), step)

    def bound_in_object(self, parent: Node, method: Node) -> Route | None:
        """Type `this` in one of an object's methods."""
        return self.expected(parent) or self.value(parent)

    def bound_in_arrow_function(self, parent: Node, name: Node) -> Route | None:
        return then(self.expected(parent), Step("parameter", 0))

    def bound_in_function_expression(self, parent: Node, name: Node) -> Route | None:
        return self.defined_by(parent)

    def bound_in_for_in_statement(self, parent: Node, name: Node) -> Route | None:
        operator = parent.child_by_field_name("operator")
        is_of = operator and operator.type == "of"
        return then(self.value(parent.child_by_field_name("right")), ELEMENT) if is_of else None

    def bound_in_object_pattern(self, parent: Node, name: Node) -> Route | None:
        if name.type == "rest_pattern":
            return self.bound(parent)
        key = name.child_by_field_name("key") or name.child_by_field_name("left") or name
        is_computed = key.type == "computed_property_name"
        return then(self.bound(parent), INDEX if is_computed else self.text.of(key).strip("\"'"))

    def bound_in_array_pattern(self, parent: Node, name: Node) -> Route | None:
        if name.type == "rest_pattern":
            return builtin(LIST, then(self.bound(parent), ELEMENT))
        commas = sum(
            each.type == "," and each.start_byte < name.start_byte for each in parent.children
        )
        return then(self.bound(parent), Step("item", commas))

    transparent_patterns = frozenset(
        {"pair_pattern", "assignment_pattern", "object_assignment_pattern", "rest_pattern"}
    )
