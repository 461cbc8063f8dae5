"""What Python expressions, annotations and assignments tell of types."""

import re
from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from workbench.languages.python.annotations import Annotation
from workbench.languages.python.django_models import MODEL_CALLS, model_value
from workbench.languages.reading.flow import FlowNodes
from workbench.languages.reading.recorder import Recorder
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import ValueReader, builtin_of, child, operands, value_at
from workbench.languages.routes import (
    AWAIT,
    CALL,
    CLASS,
    ELEMENT,
    ENTER,
    INDEX,
    NOTHING,
    SENT,
    TUPLE,
    Route,
    Step,
    builtin,
    either,
    generic,
    instance,
    then,
)

MAX_LISTED_ELEMENTS = 6

_STR, _ITERATOR = builtin("str"), "Iterator"
_SAME_VALUE = frozenset({"copy", "deepcopy", "copy.copy", "copy.deepcopy", "dataclasses.replace"})
_SAME_ELEMENTS = {
    "list": "list",
    "sorted": "list",
    "set": "set",
    "tuple": "tuple",
    "reversed": _ITERATOR,
    "iter": _ITERATOR,
}
_SPECIAL = _SAME_VALUE | {
    *_SAME_ELEMENTS,
    "super",
    "type",
    "next",
    "enumerate",
    "zip",
    "min",
    "max",
}
_MAY_BE_ALIAS = ("subscript", "binary_operator")
_TYPING = ("cast", "TypeVar")
_ALIAS = re.compile(r"\s*(?:\w+\.)*(?:[A-Z]\w*[a-z]\w*|list|dict|tuple|set|type)\s*[\[|]")
_EXPECTS_ERROR = re.compile(r"(?:pytest\.raises|self\.assertRaises(?:Regex)?)\(")
_TYPE_NAME = re.compile(r"_*[A-Z]\w*[a-z]\w*")


class PythonValues(ValueReader):
    literals = {
        "none": NOTHING,
        "string": _STR,
        "concatenated_string": _STR,
        "dictionary": builtin("dict"),
        "dictionary_comprehension": builtin("dict"),
        "set": builtin("set"),
        "set_comprehension": builtin("set"),
        "integer": builtin("int"),
        "true": builtin("bool"),
        "false": builtin("bool"),
    }
    transparent = {
        "parenthesized_expression": 0,
        "list_splat": 0,  # the grammar sometimes reads `*a.b()` as `(*a).b()`
        "assignment": "right",
        "named_expression": "value",
    }
    transparent_patterns = frozenset({"as_pattern_target", "parenthesized_expression"})
    assignments_narrow = True
    flow = FlowNodes(
        assignments=("assignment", "named_expression", "with_item"),
        branches=(
            "if_statement",
            "try_statement",
            "except_clause",
            "elif_clause",
            "else_clause",
            "case_clause",
            "block",
        ),
        loops=("for_statement", "while_statement"),
        functions=("function_definition", "lambda"),
        class_test=("call", "isinstance({},"),
    )

    def __init__(self, unit: Unit, record: Recorder) -> None:
        super().__init__(unit, record)
        self._annotations: dict[str, Route | None] = {}
        self._is_placeless = True

    def type(self, node: Node | None) -> Route | None:
        return self.annotation(self.text.of(node), node.start_byte) if node else None

    def annotation(self, text: str, offset: int) -> Route | None:
        if text in self._annotations:
            return self._annotations[text]
        self._is_placeless = True
        route = Annotation(text, partial(self._type_named, offset)).route
        if self._is_placeless:
            self._annotations[text] = route
        return route

    def _type_named(self, offset: int, dotted: str) -> Route | None:
        first, is_self = dotted.partition(".")[0], dotted.rpartition(".")[2] == "Self"
        if is_self or first in self.scopes.inner_names or first in self._type_names:
            self._is_placeless = False
        if not is_self:
            return self.type_name(dotted, offset)
        return Route("self", owner) if (owner := self.enclosing_class(offset)) >= 0 else None

    def type_parameters(self, declaration: Node) -> Iterable[tuple[Node, Node | None]]:
        inner = child(declaration, 0)
        if inner and inner.type == "constrained_type":
            return [(inner.children[0], inner.children[-1])]
        return [(declaration, None)]

    def tested_type(self, test: Node) -> Route | None:
        return self._instance_of(child(test.children[-1], 1))

    def _instance_of(self, classes: Node | None) -> Route | None:
        """Type an instance of a class, or of any in a tuple or a union of them."""
        if classes and classes.type == "binary_operator":
            return self.type(classes)
        listed = operands(classes) if classes and classes.type == "tuple" else [classes]
        return either(instance(self.value(each)) for each in listed)

    value_of_attribute = ValueReader.member_access
    value_of_await = value_at(0, AWAIT)
    value_of_list_comprehension = builtin_of("list", value_at("body"))
    value_of_generator_expression = builtin_of(_ITERATOR, value_at("body"))
    value_of_lambda = ValueReader.defined_by

    def value_of_call(self, node: Node) -> Route | None:
        callee = node.children[0]
        start, end = callee.byte_range
        written = self.text.raw[start:end] if end - start < 24 else ""
        if written in _SPECIAL and written not in self.scopes.inner_names:
            known = self.scopes.file.names.get(written)
            if known is None or (known.route and known.route.source == "copy"):
                return self._standard_call(written, node)
        if written.endswith(_TYPING) and (name := written.rpartition(".")[2]) in _TYPING:
            return self._typing_call(name, operands(node.children[-1]))
        if callee.type == "subscript" and _ALIAS.match(self.text.raw, start):
            return self.type(callee)
        if self.text.raw.endswith(MODEL_CALLS, start, end):
            return self._model_call(node) or then(self.value(callee), CALL)
        return then(self.value(callee), CALL)

    def _model_call(self, node: Node) -> Route | None:
        arguments = operands(node.children[-1])
        keywords = [each for each in arguments if each.type == "keyword_argument"]
        given = [each.children[-1] for each in keywords if self.text.of(each.children[0]) == "to"]
        if (model := next(iter(given or arguments), None)) is None:
            return None
        call, owner = self.text.of(node.children[0]), self.enclosing_class(node.start_byte)
        return model_value(call, self.text.of(model), self.value(model), owner)

    def _standard_call(self, name: str, node: Node) -> Route | None:
        if name == "super":
            return self._super(node)
        listed = node.children[-1]
        arguments = operands(listed) if listed.type == "argument_list" else [listed]
        first = self.value(arguments[0]) if arguments else None
        element = then(first, ELEMENT)
        if name in _SAME_ELEMENTS:
            return builtin(_SAME_ELEMENTS[name], element)
        if name == "enumerate":
            return builtin(_ITERATOR, builtin(TUPLE, builtin("int"), element))
        if name == "zip":
            elements = (then(self.value(each), ELEMENT) for each in arguments[:MAX_LISTED_ELEMENTS])
            return builtin(_ITERATOR, builtin(TUPLE, *elements))
        if name == "type":
            return then(first, CLASS) if len(arguments) == 1 else None
        return first if name in _SAME_VALUE else element

    def _super(self, node: Node) -> Route | None:
        if (owner := self.enclosing_class(node.start_byte)) < 0:
            return None
        named = child(node.children[-1], 0)
        is_own = not named or self.text.of(named) == self.unit.definitions.found[owner].name
        return Route("super", owner) if is_own else None

    def _typing_call(self, name: str, arguments: list[Node]) -> Route | None:
        if not arguments:
            return None
        if name == "cast":
            return self.type(arguments[0])
        bounds = (each.children[-1] for each in arguments if self.text.of(each).startswith("bound"))
        return generic(self.text.of(arguments[0]).strip("\"'"), self.type(next(bounds, None)))

    def value_of_yield(self, node: Node) -> Route | None:
        definitions = self.unit.definitions
        position = definitions.nesting.at(node.start_byte)
        if position < 0 or any(each.type == "from" for each in node.children):
            return None
        function, _, _ = definitions.nodes[position]
        return then(self.type(function.child_by_field_name("return_type")), SENT)

    def value_of_subscript(self, node: Node) -> Route | None:
        route, index = self.value(node.child(0)), node.child_by_field_name("subscript")
        if route is None or index is None or index.type == "slice":
            return route
        is_number = index.type == "integer" and self.text.of(index) in ("0", "1", "2", "3", "4")
        return then(route, Step("index", int(self.text.of(index))) if is_number else INDEX)

    def value_of_conditional_expression(self, node: Node) -> Route | None:
        return either(map(self.value, operands(node)[::2]))

    def value_of_boolean_operator(self, node: Node) -> Route | None:
        is_or = node.children[1].type == "or"
        return either(map(self.value, operands(node) if is_or else operands(node)[-1:]))

    def value_of_list(self, node: Node) -> Route:
        if not 0 < node.named_child_count <= MAX_LISTED_ELEMENTS:
            return builtin("list")
        elements = (
            None if each.type == "list_splat" else self.value(each) for each in operands(node)
        )
        return builtin("list", either(elements))

    def value_of_tuple(self, node: Node) -> Route:
        items = operands(node) if node.named_child_count <= MAX_LISTED_ELEMENTS else []
        if not items or any(each.type == "list_splat" for each in items):
            return builtin("tuple")
        return builtin(TUPLE, *map(self.value, items))

    value_of_expression_list = value_of_tuple

    def bound_in_assignment(self, parent: Node, name: Node) -> Route | None:
        children = parent.children
        if len(children) == 3 and children[1].type == "=" and children[2].type not in _MAY_BE_ALIAS:
            return self.value(children[2]) or self._aliased_method(name, children[2])
        annotation, value = parent.child_by_field_name("type"), parent.child_by_field_name("right")
        if annotation and not self.text.of(annotation).endswith(("TypeAlias", "Final", "ClassVar")):
            return self.type(annotation)
        if value and (annotation or value.type in _MAY_BE_ALIAS):
            is_type_name = _TYPE_NAME.fullmatch(self.text.of(name))
            is_alias = is_type_name and _ALIAS.match(self.text.raw, value.start_byte)
            if is_alias or (annotation and self.text.of(annotation).endswith("TypeAlias")):
                return self.type(value)
        return self.value(value)

    def _aliased_method(self, alias: Node, value: Node) -> Route | None:
        """Find the method that `sum = total` in a class body names."""
        scope, definitions = self.scopes.at(value.start_byte), self.unit.definitions
        if not scope.members or (name := self.text.of(value)) not in scope.members:
            return None
        for position in range(scope.owner + 1, len(definitions.found)):
            if definitions.spans[position][1] > value.start_byte:
                break
            found = definitions.found[position]
            if (found.parent, found.name, found.kind) == (scope.owner, name, "method"):
                self.unit.renames.append((name, self.text.of(alias)))
                return Route("definition", position)
        return None

    bound_in_named_expression = value_at("value")
    bound_in_for_statement = bound_in_for_in_clause = value_at("right", ELEMENT)

    def bound_in_typed_parameter(self, parent: Node, name: Node) -> Route | None:
        return self.type(child(parent, "type")) or self.bound_in_parameters(parent, name)

    bound_in_typed_default_parameter = bound_in_typed_parameter

    def bound_in_parameters(self, parent: Node, name: Node) -> Route | None:
        """Find a parameter's value. pytest passes the fixtures that parameters name."""
        definitions, text = self.unit.definitions, self.text.of(name)
        position = definitions.nesting.at(name.start_byte)
        function = definitions.found[position] if position >= 0 else None
        if not (function and (function.is_test or function.role == "fixture")):
            return None
        marks = "".join(definitions.attributes.get(n, "") for n in (position, function.parent))
        is_parametrised = "patch" in marks or (
            "parametrize" in marks and re.search(rf"[\"', ]{re.escape(text)}[\"',]", marks)
        )
        return None if is_parametrised else Route("fixture", position, source=text)

    def bound_in_list_splat_pattern(self, parent: Node, name: Node) -> Route | None:
        return builtin("list", self.bound(parent) if self.is_annotated(parent) else None)

    def bound_in_dictionary_splat_pattern(self, parent: Node, name: Node) -> Route | None:
        return builtin("dict", _STR, self.bound(parent) if self.is_annotated(parent) else None)

    def bound_in_pattern_list(self, parent: Node, name: Node) -> Route | None:
        whole = self.bound(parent)
        items = operands(parent) if whole else []
        before = items[: items.index(name)] if name in items else []
        is_counted = not any("splat" in each.type for each in before)
        return then(whole, Step("item", len(before))) if is_counted else None

    bound_in_tuple_pattern = bound_in_list_pattern = bound_in_tuple = bound_in_pattern_list

    def bound_in_as_pattern(self, parent: Node, name: Node) -> Route | None:
        subject, holder = parent.children[0], parent.parent
        if holder and holder.type == "except_clause":
            return self._instance_of(subject)
        if subject.type == "case_pattern":
            matched = child(subject, 0)
            is_class = matched and matched.type == "class_pattern"
            return self.type(matched.child(0)) if matched and is_class else None
        if _EXPECTS_ERROR.match(self.text.raw, subject.start_byte) and subject.type == "call":
            return builtin("ExceptionInfo", self._instance_of(child(subject.children[-1], 0)))
        clause = holder.parent if holder else None
        statement = clause.parent if clause else None
        is_async = statement and self.text.raw.startswith("async", statement.start_byte)
        return then(self.value(subject), Step("async-enter") if is_async else ENTER)
