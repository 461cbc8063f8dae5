"""What Rust expressions, types and patterns tell."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from workbench.languages.reading.scopes import Binding
from workbench.languages.reading.values import (
    ValueReader,
    builtin_of,
    child,
    operands,
    type_at,
    value_at,
)
from workbench.languages.routes import (
    AWAIT,
    CALL,
    ELEMENT,
    FUNCTION,
    INDEX,
    LIST,
    MAX_PARTS,
    NOTHING,
    TUPLE,
    UNWRAP,
    VALUE,
    Route,
    Step,
    both,
    builtin,
    instance,
    parts_of,
    then,
)
from workbench.languages.rust.macros import SELF_VALUE, dotted

_WRAPPING = re.compile(
    r"(?:\w+::)*(Box|Rc|Arc|Mutex|RwLock|RefCell|Cell)::(?:new|pin|clone)|(Some|Ok)"
)
_WRAPPERS = {"Some": "Option", "Ok": "Result"}
_STR = builtin("str")


class RustValues(ValueReader):
    names = frozenset({"identifier", "type_identifier", "super", "crate"})
    literals = {
        "string_literal": _STR,
        "raw_string_literal": _STR,
        "return_expression": NOTHING,
        "break_expression": NOTHING,
        "continue_expression": NOTHING,
    }
    transparent = {
        "reference_expression": "value",
        "reference_type": "type",
        "pointer_type": "type",
        "abstract_type": "trait",
        "dynamic_type": "trait",
        "higher_ranked_trait_bound": "type",
        "type_binding": "type",
        "bracketed_type": 0,
        "unsafe_block": 0,
        "else_clause": 0,
        "expression_statement": 0,
    }
    transparent_patterns = frozenset(
        {
            "ref_pattern",
            "mut_pattern",
            "reference_pattern",
            "or_pattern",
            "captured_pattern",
            "match_pattern",
        }
    )

    def look_up(self, name: str, offset: int) -> Binding:
        binding = super().look_up(name, offset)
        if not name.endswith("!"):
            return binding
        # A `use` binds a macro under its bare name.
        imported = super().look_up(name[:-1], offset)
        if imported.route and imported.route.kind == "import":
            *modules, last = imported.route.steps
            return Binding(
                Route("import", imported.route.anchor, (*modules, last + "!")), imported.original
            )
        return Binding(binding.route, imported.original)

    def path(self, node: Node | None) -> Route | None:
        """The first name of a longer path is no variable, even where one has that name."""
        if node is None or node.type not in (*self.names, "self"):
            return self.value(node)
        name = self.text.of(node)
        module = self.scopes.at(node.start_byte).enclosing("module").owner
        binding = self.look_up(name, node.start_byte)
        return Route("scope", module, (name,)) if binding.writes else binding.route

    def value_of_self(self, node: Node) -> Route | None:
        return self.name(SELF_VALUE, node.start_byte)

    def value_of_primitive_type(self, node: Node) -> Route:
        return builtin(self.text.of(node))

    type_of_primitive_type = value_of_primitive_type

    def value_of_scoped_identifier(self, node: Node) -> Route | None:
        start, name = node.child_by_field_name("path"), self.text.of(node.children[-1])
        if start is None:
            return Route("import", steps=("", name))
        return then(self.type(start) if start.type == "bracketed_type" else self.path(start), name)

    value_of_scoped_type_identifier = value_of_scoped_identifier

    def value_of_generic_type(self, node: Node) -> Route | None:
        return self.path(node.child_by_field_name("type"))

    value_of_generic_type_with_turbofish = value_of_generic_type

    value_of_generic_function = value_at("function")
    value_of_try_expression = value_at(0, UNWRAP)
    value_of_await_expression = value_at(0, AWAIT)
    value_of_type_cast_expression = type_at("type")
    value_of_array_expression = builtin_of(LIST, value_at(0))
    value_of_closure_expression = ValueReader.defined_by

    def value_of_parenthesized_expression(self, node: Node) -> Route | None:
        inner = child(node, 0)
        # `(self.f)()` calls a field, never a method.
        is_field = inner and inner.type == "field_expression"
        return then(self.value(inner), VALUE) if is_field else self.value(inner)

    def value_of_field_expression(self, node: Node) -> Route | None:
        return dotted(self.value(node.child(0)), self.text.of(node.children[-1]))

    def value_of_call_expression(self, node: Node) -> Route | None:
        callee = node.children[0]
        if wrapping := _WRAPPING.fullmatch(self.text.raw, *callee.byte_range):
            held = self.value(child(node.children[-1], 0))
            is_clone = wrapping.group().endswith("clone")
            return held if is_clone else builtin(wrapping[1] or _WRAPPERS[wrapping[2]], held)
        route = self.value(callee)
        if (
            route
            and callee.type == "generic_function"
            and route.kind != "builtin"
            and not route.then
        ):
            route = then(route, Step("given", parts=parts_of(self._type_arguments(callee))))
        return then(route, CALL)

    def value_of_struct_expression(self, node: Node) -> Route | None:
        return then(self.path(node.child_by_field_name("name")), CALL)

    def value_of_unary_expression(self, node: Node) -> Route | None:
        return self.value(child(node, 0)) if node.children[0].type == "*" else None

    def value_of_index_expression(self, node: Node) -> Route | None:
        whole, index = self.value(node.child(0)), child(node, -1)
        return whole if index and index.type == "range_expression" else then(whole, INDEX)

    def value_of_tuple_expression(self, node: Node) -> Route:
        return builtin(TUPLE, *map(self.value, operands(node)[:MAX_PARTS]))

    def value_of_block(self, node: Node) -> Route | None:
        last = child(node, -1)
        is_statement = last is None or self.text.raw[last.end_byte - 1] == ";"
        return NOTHING if is_statement else self.value(last)

    def value_of_if_expression(self, node: Node) -> Route | None:
        return self._any_branch(
            node.child_by_field_name(side) for side in ("consequence", "alternative")
        )

    def value_of_match_expression(self, node: Node) -> Route | None:
        arms = operands(node.child_by_field_name("body"))[:MAX_PARTS]
        return self._any_branch(arm.child_by_field_name("value") for arm in arms)

    def _any_branch(self, branches: Iterable[Node | None]) -> Route | None:
        """Type the branches by the first that is known, since all have one type."""
        known = (each for each in map(self.value, branches) if each and each is not NOTHING)
        return next((each for each in known if each.steps != ("None",)), None)

    def value_of_macro_invocation(self, node: Node) -> Route | None:
        known = {"vec": builtin("Vec"), "format": builtin("String")}
        return known.get(self.text.of(node.children[0]))

    def type_of_type_identifier(self, node: Node) -> Route | None:
        return instance(self.path(node))

    type_of_scoped_type_identifier = type_of_type_identifier

    def type_of_generic_type(self, node: Node) -> Route | None:
        return instance(self.value(node), self._type_arguments(node))

    def _type_arguments(self, node: Node) -> list[Route | None]:
        arguments = operands(node.child_by_field_name("type_arguments"))
        return [self.type(each) for each in arguments if each.type != "lifetime"]

    type_of_qualified_type = type_at("type")
    type_of_array_type = builtin_of(LIST, type_at("element"))

    def type_of_bounded_type(self, node: Node) -> Route | None:
        return both(filter(None, map(self.type, operands(node))))

    type_of_trait_bounds = type_of_bounded_type

    def type_of_tuple_type(self, node: Node) -> Route:
        return builtin(TUPLE, *map(self.type, operands(node)))

    def type_of_function_type(self, node: Node) -> Route:
        parameters = map(self.type, operands(node.child_by_field_name("parameters")))
        return builtin(FUNCTION, self.type(node.child_by_field_name("return_type")), *parameters)

    bound_in_parameter = bound_in_const_item = bound_in_static_item = type_at("type")
    bound_in_for_expression = value_at("value", ELEMENT)

    def bound_in_let_declaration(self, parent: Node, name: Node) -> Route | None:
        declared = parent.child_by_field_name("type")
        return self.type(declared) if declared else self.value(parent.child_by_field_name("value"))

    bound_in_let_condition = bound_in_let_declaration

    def bound_in_match_arm(self, parent: Node, name: Node) -> Route | None:
        match = parent.parent.parent if parent.parent else None
        return self.value(match.child_by_field_name("value")) if match else None

    def bound_in_closure_parameters(self, parent: Node, name: Node) -> Route | None:
        closure = parent.parent
        listed = closure.parent if closure else None
        if closure is None or listed is None or listed.type != "arguments" or listed.parent is None:
            return None
        callback = Step("parameter", operands(listed).index(closure))
        own = Step("parameter", operands(parent).index(name))
        return then(self.value(listed.parent.child(0)), callback, own)

    def bound_in_tuple_pattern(self, parent: Node, name: Node) -> Route | None:
        number = _number(parent, name)
        return then(self.bound(parent), Step("item", number)) if number >= 0 else None

    def bound_in_slice_pattern(self, parent: Node, name: Node) -> Route | None:
        return None if name.type == "captured_pattern" else then(self.bound(parent), ELEMENT)

    def bound_in_tuple_struct_pattern(self, parent: Node, name: Node) -> Route | None:
        variant, number = parent.children[0], _number(parent, name)
        if self.text.of(variant) in _WRAPPERS:
            return then(self.bound(parent), UNWRAP)
        return then(instance(self.path(variant)), str(number), VALUE) if number >= 0 else None

    def bound_in_field_pattern(self, parent: Node, name: Node) -> Route | None:
        whole, field = parent.parent, parent.child_by_field_name("name")
        if not (whole and field):
            return None
        return then(instance(self.path(whole.child(0))), self.text.of(field), VALUE)


def _number(pattern: Node, item: Node) -> int:
    """Its place in brackets, or -1 after `..`."""
    before = [each.type for each in pattern.children if each.start_byte < item.start_byte]
    return -1 if "remaining_field_pattern" in before else before.count(",")
