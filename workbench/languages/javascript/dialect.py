"""JavaScript and TypeScript: ES and CommonJS modules, `this`, JSX and test callbacks."""

import re
from collections.abc import Iterable, Mapping
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.facts import EXPORTS, WHOLE, Link, Route
from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.dialect import Dialect, Path
from workbench.languages.reading.scopes import UNKNOWN, Binding
from workbench.languages.reading.unit import Unit

DEFAULT = "default"

_TEST = re.compile(r"(?:Deno\.)?[xf]?(?:test|it)(?:\.(?!describe|step|before|after)\w+)*(?![\w$.])")
_NOT_CALLEES = ("super", "import", "this")
_MISREAD = ("await_expression", "unary_expression", "binary_expression", "non_null_expression")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_EXPORTS_MEMBER = re.compile(r"(?:module\.)?exports\.([\w$]+)")


class ScriptDialect(Dialect):
    binds_names = True
    names = frozenset(
        {"identifier", "type_identifier", "this", "super", "shorthand_property_identifier"}
        | {"shorthand_property_identifier_pattern"}
    )
    members: ClassVar[Mapping[str, tuple[str, str]]] = {"member_expression": ("object", "property")}
    wrappers: ClassVar[Mapping[str, str | int]] = {
        "non_null_expression": 0,
        "parenthesized_expression": 0,
        "as_expression": 0,
        "satisfies_expression": 0,
        "type_assertion": -1,
        "instantiation_expression": 0,
        "sequence_expression": -1,
    }
    patterns: ClassVar[Mapping[str, str | None]] = {
        "object_pattern": None,
        "array_pattern": None,
        "rest_pattern": None,
        "pair_pattern": "value",
        "assignment_pattern": "left",
        "object_assignment_pattern": "left",
    }
    unbound_kinds = frozenset({"interface", "type"})

    def split(self, written: str) -> tuple[tuple[str, ...], bool] | None:
        return None if written in _NOT_CALLEES else super().split(written)

    def path_of(self, start: Node) -> Path:
        # The grammar reads `await f<T>()` as `(await f)<T>()`, and likewise after an operator.
        while start.type in _MISREAD:
            start = start.children[0 if start.type == "non_null_expression" else -1]
        found = super().path_of(start)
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
        for match in captures.matches("test"):
            call = match["test"][0]
            if _TEST.match(self.text.raw, call.start_byte):
                arguments = call.children[-1].named_children
                callback = next((node for node in arguments if node.type in _FUNCTIONS), None)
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
        return bool(value and self._required(value))

    def _required(self, value: Node) -> Route | None:
        """Where `require("x")`, `require("x").y` or `await import("x")` leads."""
        if not self.text.raw.startswith(("require(", "await import("), value.start_byte):
            return None
        steps: tuple[str, ...] = ()
        if value.type == "member_expression":
            steps, value = (self.text.of(value.children[-1]),), value.children[0]
        if value.type == "await_expression":
            value = value.children[-1]
        if value.type != "call_expression" or value.children[0].type not in (
            "identifier",
            "import",
        ):
            return None
        arguments = value.children[-1].named_children
        if len(arguments) != 1 or arguments[0].type != "string":
            return None
        return Route("import", steps=steps, source=self._unquoted(arguments[0]))

    def _unquoted(self, node: Node) -> str:
        return self.text.of(node).strip("\"'")

    def bind(self, unit: Unit) -> None:
        scopes = unit.scopes
        for statement in unit.captures.nodes("import"):
            self._bind_import(unit, statement)
        for match in unit.captures.matches("require"):
            if route := self._required(match["require"][0]):
                self._bind_required(unit, match["name"][0], route)
        for scope in scopes.bodies:
            if scope.kind == "class":
                known = scope.owner >= 0
                scope.names["this"] = Binding(Route("self", scope.owner) if known else None)
                scope.names["super"] = Binding(Route("super", scope.owner) if known else None)
        for node in unit.captures.nodes("receiver"):
            scope = scopes.at(node.start_byte)
            if node.type != "method_definition" or not scope.parent or scope.parent.kind != "class":
                scope.names["this"] = scope.names["super"] = UNKNOWN
        scopes.file.names["this"] = scopes.file.names["super"] = UNKNOWN
        scopes.inner_names |= {"this", "super"}

    def _bind_import(self, unit: Unit, statement: Node) -> None:
        scope = unit.scopes.at(statement.start_byte)
        origin = statement.child_by_field_name("source")
        pending = statement.named_children[:]
        while pending:
            node = pending.pop()
            steps: tuple[str, ...] = ()
            if node.type in ("import_clause", "named_imports"):
                pending += node.named_children
                continue
            if node.type == "identifier":
                steps = (DEFAULT,)
            elif node.type == "import_specifier" and (name := node.child_by_field_name("name")):
                steps, node = (self._unquoted(name),), node.child_by_field_name("alias") or name
            elif node.type in ("namespace_import", "import_require_clause") and node.named_children:
                origin, node = origin or node.child_by_field_name("source"), node.named_children[0]
            else:
                continue
            if origin:
                route = Route("import", steps=steps, source=self._unquoted(origin))
                unit.scopes.link(scope, self.text.of(node), _imported(route, self.text.of(node)))

    def _bind_required(self, unit: Unit, target: Node, module: Route) -> None:
        bound = [(target, module.steps)] if target.type == "identifier" else []
        for part in target.named_children if target.type == "object_pattern" else ():
            key, value = (part.children[0], part.children[-1]) if part.child_count else (part, part)
            if value.type in self.names and (value is part or part.type == "pair_pattern"):
                bound.append((value, (*module.steps, self._unquoted(key))))
        for node, steps in bound:
            name, route = self.text.of(node), Route("import", steps=steps, source=module.source)
            unit.scopes.link(unit.scopes.at(node.start_byte), name, _imported(route, name))
            unit.claimed.add(node.start_byte)
            unit.required.append(node.start_byte)

    def finish(self, unit: Unit) -> None:
        super().finish(unit)
        for statement in unit.captures.nodes("export"):
            if unit.scopes.at(statement.start_byte) is unit.scopes.file:
                self._add_export(unit, statement)
        for match in unit.captures.matches("assignment"):
            self._add_assignment(unit, match["assignment"][0], match["value"][0])
        for node in unit.captures.nodes("field"):
            owner = unit.scopes.at(node.start_byte).enclosing("class").owner
            unit.add_field(owner, self.text.of(node))

    def _add_export(self, unit: Unit, statement: Node) -> None:
        origin = statement.child_by_field_name("source")
        source = self._unquoted(origin) if origin else None
        tokens = {child.type: child for child in statement.children}
        if declaration := statement.child_by_field_name("declaration"):
            for name in self._declared_names(declaration):
                exported = DEFAULT if DEFAULT in tokens else self.text.of(name)
                route = Route("scope", steps=(self.text.of(name),))
                _export(unit, exported, route, self.text.of(name))
        elif clause := tokens.get("export_clause"):
            for specifier in clause.named_children:
                if local := specifier.child_by_field_name("name"):
                    exported = self._unquoted(specifier.child_by_field_name("alias") or local)
                    steps = (self._unquoted(local),)
                    route = Route("import" if source else "scope", steps=steps, source=source or "")
                    _export(unit, exported, route, steps[0])
        elif source:
            alias = tokens.get("namespace_export")
            exported = self._unquoted(alias.children[-1]) if alias else "*"
            _export(unit, exported, Route("import", source=source), exported)
        elif DEFAULT in tokens or "=" in tokens:
            value = statement.child_by_field_name("value") or statement.named_children[-1]
            self._export_value(unit, DEFAULT if DEFAULT in tokens else WHOLE, value)

    def _declared_names(self, declaration: Node) -> list[Node]:
        if declaration.type == "ambient_declaration" and declaration.named_children:
            declaration = declaration.named_children[0]
        if declaration.type in ("lexical_declaration", "variable_declaration"):
            targets = [each.child_by_field_name("name") for each in declaration.named_children]
            return [name for target in targets if target for name in self.bound_names(target)]
        name = declaration.child_by_field_name("name")
        return [name] if name else []

    def _add_assignment(self, unit: Unit, target: Node, value: Node) -> None:
        start = target.start_byte
        if not self.text.raw.startswith(("this.", "module.exports", "exports."), start):
            return
        written = self.text.of(target)
        if written.startswith("this."):
            name = written.removeprefix("this.")
            # `this.f = this.f.bind(this)` changes nothing that matters here.
            if not self.text.raw.startswith(f"{written}.bind(", value.start_byte):
                unit.add_field(unit.scopes.at(start).enclosing("class").owner, name)
        elif member := _EXPORTS_MEMBER.fullmatch(written):
            self._export_value(unit, member.group(1), value)
        elif written == "module.exports" and value.type != "object":
            self._export_value(unit, WHOLE, value)
        elif written == "module.exports":
            for part in value.named_children:
                key = part.child_by_field_name("key") or part.child_by_field_name("name")
                if key or part.type == "shorthand_property_identifier":
                    exported = self._unquoted(key or part)
                    self._export_value(unit, exported, part.child_by_field_name("value") or part)

    def _export_value(self, unit: Unit, exported: str, value: Node) -> None:
        definitions = unit.definitions
        index = definitions.nesting.at(value.start_byte)
        if index >= 0 and definitions.spans[index][1] == value.end_byte:
            _export(unit, exported, Route("definition", index), definitions.found[index].name)
        else:
            path = self.path_of(value)[1]
            route = self._required(value) or self.route_of(unit, value)
            _export(unit, exported, route, path[-1] if path else exported)


def _imported(route: Route, bound: str) -> Binding:
    original = route.steps[-1] if route.steps else DEFAULT
    return Binding(route, original if original != bound else None)


def _export(unit: Unit, exported: str, route: Route | None, name: str) -> None:
    unit.scopes.links.append(Link(EXPORTS, exported, route))
    alias = DEFAULT if exported == WHOLE else exported
    binding = unit.scopes.file.names.get(name)
    for original in (name, binding.original if binding else None):
        if original and original not in (alias, WHOLE) and route:
            unit.renames.append((original, alias))
