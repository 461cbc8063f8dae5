"""What JavaScript and TypeScript expressions tell of types."""

from functools import cached_property

from tree_sitter import Node

from workbench.languages.javascript.jsdoc import DocType, documented_type
from workbench.languages.javascript.types import ScriptTypes, key_step
from workbench.languages.reading.flow import FlowNodes
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.values import child, operands, value_at
from workbench.languages.routes import (
    AWAIT,
    ELEMENT,
    FUNCTION,
    LIST,
    NEW,
    NOTHING,
    VALUE,
    Route,
    Step,
    builtin,
    either,
    instance,
    parts_of,
    then,
)

MAX_LISTED_ELEMENTS = 6
MAX_LITERAL_MEMBERS = 200

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_MISREAD = ("await_expression", "unary_expression", "binary_expression", "non_null_expression")
_TELLING = ("identifier", "this", "member_expression", "call_expression", "new_expression")
_SAME_VALUE = ("Object.freeze", "Object.seal", "structuredClone")


class ScriptExpressions(ScriptTypes):
    names = frozenset({"identifier", "this", "super", "shorthand_property_identifier"})
    literals = {
        "null": NOTHING,
        "undefined": NOTHING,
        "string": builtin("string"),
        "template_string": builtin("string"),
        "number": builtin("number"),
        "true": builtin("boolean"),
        "false": builtin("boolean"),
        "regex": builtin("RegExp"),
    }
    flow = FlowNodes(
        assignments=("assignment_expression", "variable_declarator"),
        branches=(
            "statement_block",
            "if_statement",
            "else_clause",
            "switch_case",
            "switch_default",
            "ternary_expression",
            "binary_expression",
        ),
        loops=("for_statement", "for_in_statement", "while_statement", "do_statement"),
        functions=(
            *FUNCTIONS,
            "function_declaration",
            "generator_function_declaration",
            "method_definition",
        ),
        class_test=("binary_expression", "{} instanceof "),
    )

    @cached_property
    def _returned(self) -> dict[int, list[Node]]:
        """Find what each function returns, keyed by its end."""
        returned: dict[int, list[Node]] = {}
        for node in self.unit.captures.nodes("returned"):
            scope = self.scopes.at(node.start_byte)
            if scope.kind == "function" and scope.start == node.start_byte and scope.parent:
                scope = scope.parent  # a function is what is returned
            returned.setdefault(scope.enclosing("function").end, []).append(node)
        return returned

    def tested_type(self, test: Node) -> Route | None:
        return instance(then(self.value(test.children[-1]), VALUE))

    def callee(self, node: Node) -> Route | None:
        return self.value(meant_callee(node))

    value_of_member_expression = ScriptTypes.member_access
    value_of_await_expression = value_at(0, AWAIT)
    value_of_spread_element = value_at(0, ELEMENT)
    value_of_class = ScriptTypes.defined_by

    def value_of_subscript_expression(self, node: Node) -> Route | None:
        route, index = self.value(node.child(0)), node.child_by_field_name("index")
        key = self.text.of(index) if index and index.type in ("string", "number") else ""
        return then(route, key_step(key))

    def value_of_call_expression(self, node: Node) -> Route | None:
        raw, callee, listed = self.text.raw, node.children[0], node.children[-1]
        start, end = callee.byte_range
        if raw.startswith(("require(", "import("), start) and end - start < 8:
            return module_of(self.text, node)
        if raw.startswith(_SAME_VALUE, start) and raw[start:end] in _SAME_VALUE:
            return self.value(child(listed, 0))
        if raw.endswith(".bind", start, end):
            return self.value(callee.child(0))
        if (route := self.callee(callee)) is None:
            return None
        # A generic function's result mostly takes its type from the first argument.
        count = listed.named_child_count
        first = child(listed, 0) if count else None
        parts = parts_of([self.value(first)]) if first and first.type in _TELLING else ()
        return self._applied(route, node, Step("call", count, parts))

    def value_of_new_expression(self, node: Node) -> Route | None:
        return self._applied(self.value(node.child_by_field_name("constructor")), node, NEW)

    def _applied(self, callee: Route | None, node: Node, step: Step) -> Route | None:
        if callee and (types := node.child_by_field_name("type_arguments")):
            given = parts_of(map(self.type, operands(types)))
            is_named = callee.kind == "scope" and not callee.then
            if step is NEW and is_named and callee.steps[0] not in self.scopes.file.names:
                return instance(callee, given)
            return then(callee, Step("given", parts=given), step)
        return then(callee, step)

    def value_of_as_expression(self, node: Node) -> Route | None:
        """Type a cast. One to `any` only silences the checker."""
        value, declared = node.children[0], node.children[-1]
        is_silent = self.text.of(declared) in ("any", "const", "unknown")
        return self.value(value) if is_silent else self.type(declared)

    def value_of_type_assertion(self, node: Node) -> Route | None:
        is_silent = self.text.of(node.children[0]) in ("<any>", "<const>")
        return self.value(node.children[-1]) if is_silent else self.type(child(node.children[0], 0))

    def value_of_ternary_expression(self, node: Node) -> Route | None:
        return either(map(self.value, operands(node)[1:]))

    def value_of_binary_expression(self, node: Node) -> Route | None:
        operator = node.child_by_field_name("operator")
        if operator is None or operator.type not in ("||", "??", "&&"):
            return None
        return either(map(self.value, operands(node)[1 if operator.type == "&&" else 0 :]))

    def value_of_array(self, node: Node) -> Route:
        if not 0 < node.named_child_count <= MAX_LISTED_ELEMENTS:
            return builtin(LIST)
        return builtin(LIST, either(map(self.value, operands(node))))

    def value_of_object(self, node: Node) -> Route | None:
        """Type an object literal. What is spread into it may replace the members before."""
        if not 0 < node.named_child_count <= MAX_LITERAL_MEMBERS:
            return None
        members = operands(node)
        spread = [number for number, each in enumerate(members) if each.type == "spread_element"]
        owner = self.record.anonymous_type(node)
        if owner is None:
            return None
        for number, member in enumerate(members):
            value = member.child_by_field_name("value") or member
            key = member.child_by_field_name("key") or member
            is_function = value.type in (*FUNCTIONS, "method_definition")
            if is_function and (defined := self.defined_by(value)):
                self.unit.module.owners[defined.anchor] = owner
            elif key.type in ("property_identifier", "shorthand_property_identifier", "string"):
                route = None if spread and number < spread[-1] else self.value(value)
                self.record.field(
                    owner, key, route, self.text.of(key).strip("\"'"), is_named_here=key != member
                )
        for number in reversed(spread):
            self.record.base(owner, self.value(child(members[number], 0)), is_supertype=False)
        return instance(Route("definition", owner))

    def value_of_arrow_function(self, node: Node) -> Route | None:
        return self.defined_by(node) or builtin(FUNCTION, self.result(node))

    value_of_function_expression = value_of_arrow_function

    def result(self, function: Node) -> Route | None:
        if declared := function.child_by_field_name("return_type"):
            return self.type(declared)
        if documented := self.documented(function, "returns?"):
            return documented
        body = function.child_by_field_name("body")
        if body is None or "generator" in function.type:
            return None
        returned = (
            self._returned.get(function.end_byte, ()) if body.type == "statement_block" else [body]
        )
        route = either(map(self.value, returned)) if returned else None
        is_async = route and any(each.type == "async" for each in function.children[:3])
        return builtin("Promise", then(route, AWAIT)) if is_async else route

    def documented(self, node: Node, tag: str, name: str = "") -> Route | None:
        """The type that the JSDoc comment of a declaration gives with a tag."""
        raw, offset = self.text.raw, node.start_byte
        if "/**" not in raw or (text := documented_type(raw, offset, tag, name)) is None:
            return None
        return DocType(text, lambda dotted, given: self.named_type(dotted, offset, given)).route


def meant_callee(node: Node) -> Node:
    """The grammar reads `await f<T>()` as `(await f)<T>()`, and likewise after an operator."""
    while node.type in _MISREAD:
        node = node.children[0 if node.type == "non_null_expression" else -1]
    return node


def module_of(text: SourceText, call: Node) -> Route | None:
    """Where `require("x")` or `import("x")` leads."""
    if call.type != "call_expression" or text.of(call.children[0]) not in ("require", "import"):
        return None
    source = child(call.children[-1], 0)
    if source and [each.type for each in source.named_children] == ["string_fragment"]:
        return Route("import", source=text.of(source)[1:-1])
    return None
