"""The imports and exports of one file, in the forms of ES modules and of CommonJS."""

import re
from collections.abc import Callable

from tree_sitter import Node

from workbench.languages.facts import EXPORTS, WHOLE, Link
from workbench.languages.javascript.expressions import module_of
from workbench.languages.javascript.values import ScriptValues
from workbench.languages.reading.scopes import Binding
from workbench.languages.reading.source_text import SourceText
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import child, operands
from workbench.languages.routes import Route

DEFAULT = "default"
MAX_NAME = 200

_EXPORTS_MEMBER = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_LOADS_MODULE = re.compile(
    r"(?:require|import|(?:jest|vi)\.(?:mock|doMock|requireActual|importActual))\("
)


class ModuleSyntax:
    def __init__(
        self, unit: Unit, values: ScriptValues, bound_names: Callable[[Node], list[Node]]
    ) -> None:
        self.unit = unit
        self.text = unit.text
        self._values = values
        self.bound_names = bound_names

    def bind_imports(self) -> None:
        captures = self.unit.captures
        for statement in captures.nodes("import"):
            self._bind_import(statement)
        for match in captures.matches("require"):
            if route := required(self.text, match["require"][0]):
                self._bind_required(match["name"][0], route)
        for call in captures.nodes("test"):  # any call that starts with a string
            if _LOADS_MODULE.match(self.text.raw, call.start_byte):
                self._add_source(child(call.children[-1], 0))

    def add_exports(self) -> None:
        for statement in self.unit.captures.nodes("export"):
            if self.unit.scopes.at(statement.start_byte) is self.unit.scopes.file:
                self._add_export(statement)

    def _add_source(self, source: Node | None) -> None:
        if source:
            self.unit.module.imports.append(Route("import", source=self.text.of(source)[1:-1]))

    def _unquoted(self, node: Node) -> str:
        return self.text.of(node).strip("\"'")

    def _bind_import(self, statement: Node) -> None:
        origin = statement.child_by_field_name("source")
        self._add_source(origin)
        pending = statement.named_children[:]
        while pending:
            node = whole = pending.pop()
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
                self._add_source(origin)
            else:
                continue
            if origin:
                route = Route("import", steps=steps, source=self._unquoted(origin))
                self.unit.imported_at[whole.start_byte] = route
                self._bind(node, route)

    def _bind_required(self, target: Node, module: Route) -> None:
        bound = [(target, module.steps)] if target.type == "identifier" else []
        for part in target.named_children if target.type == "object_pattern" else ():
            key, value = (part.children[0], part.children[-1]) if part.child_count else (part, part)
            if value.type.endswith(("identifier", "identifier_pattern")) and (
                value is part or part.type == "pair_pattern"
            ):
                bound.append((value, (*module.steps, self._unquoted(key))))
        for node, steps in bound:
            self._bind(node, Route("import", steps=steps, source=module.source))
            self.unit.claimed.add(node.start_byte)

    def _bind(self, node: Node, route: Route) -> None:
        name, original = self.text.of(node), route.steps[-1] if route.steps else DEFAULT
        binding = Binding(route, original if original != name else None)
        self.unit.scopes.link(self.unit.scopes.at(node.start_byte), name, binding)
        self.unit.imported_at[node.start_byte] = route

    def _add_export(self, statement: Node) -> None:
        origin = statement.child_by_field_name("source")
        source = self._unquoted(origin) if origin else None
        self._add_source(origin)
        tokens = {each.type: each for each in statement.children}
        if declaration := statement.child_by_field_name("declaration"):
            for name in self._declared_names(declaration):
                exported = DEFAULT if DEFAULT in tokens else self.text.of(name)
                route = Route("scope", steps=(self.text.of(name),))
                self._export(exported, route, self.text.of(name))
        elif clause := tokens.get("export_clause"):
            for specifier in clause.named_children:
                if local := specifier.child_by_field_name("name"):
                    exported = self._unquoted(specifier.child_by_field_name("alias") or local)
                    steps = (self._unquoted(local),)
                    route = Route("import" if source else "scope", steps=steps, source=source or "")
                    self._export(exported, route, steps[0])
                    for name in operands(specifier):
                        self.unit.imported_at[name.start_byte] = route
                    bound = self.unit.scopes.file.names.get(steps[0])
                    if source or (bound and bound.route and bound.route.kind == "import"):
                        self.unit.add_export(exported, specifier, statement)
        elif source:
            alias = tokens.get("namespace_export")
            exported = self._unquoted(alias.children[-1]) if alias else "*"
            self._export(exported, Route("import", source=source), exported)
            self.unit.add_export(exported, statement, statement)
        elif DEFAULT in tokens or "=" in tokens:
            value = statement.child_by_field_name("value") or statement.named_children[-1]
            self._export_value(DEFAULT if DEFAULT in tokens else WHOLE, value)

    def _declared_names(self, declaration: Node) -> list[Node]:
        if declaration.type == "ambient_declaration" and declaration.named_children:
            declaration = declaration.named_children[0]
        if declaration.type in ("lexical_declaration", "variable_declaration"):
            targets = [each.child_by_field_name("name") for each in declaration.named_children]
            return [name for target in targets if target for name in self.bound_names(target)]
        name = declaration.child_by_field_name("name")
        return [name] if name else []

    def add_assigned_export(self, target: Node, value: Node) -> None:
        written = self.text.of(target)
        if member := _EXPORTS_MEMBER.fullmatch(written):
            self._export_value(member.group(1), value)
        elif written == "module.exports" and value.type != "object":
            self._export_value(WHOLE, value)
        elif written == "module.exports":
            for part in value.named_children:
                key = part.child_by_field_name("key") or part.child_by_field_name("name")
                if key or part.type == "shorthand_property_identifier":
                    exported = self._unquoted(key or part)
                    self._export_value(exported, part.child_by_field_name("value") or part)

    def _export_value(self, exported: str, value: Node) -> None:
        definitions = self.unit.definitions
        index = definitions.nesting.at(value.start_byte)
        if index >= 0 and definitions.spans[index][1] == value.end_byte:
            self._export(exported, Route("definition", index), definitions.found[index].name)
            return
        route, name = required(self.text, value) or self._values.value(value), exported
        if route and not route.then:
            name = self.text.of(value)[-MAX_NAME:].rpartition(".")[2]
            if route.kind == "import":
                shown = DEFAULT if exported == WHOLE else exported
                self.unit.add_export(shown, value, value.parent or value)
        self._export(exported, route, name)

    def _export(self, exported: str, route: Route | None, name: str) -> None:
        self.unit.scopes.links.append(Link(EXPORTS, exported, route))
        alias = DEFAULT if exported == WHOLE else exported
        binding = self.unit.scopes.file.names.get(name)
        for original in (name, binding.original if binding else None):
            if original and original not in (alias, WHOLE) and route:
                self.unit.renames.append((original, alias))


def required(text: SourceText, value: Node) -> Route | None:
    """Where `require("x")`, `require("x").y` or `await import("x")` leads."""
    if not text.raw.startswith(("require(", "await import("), value.start_byte):
        return None
    steps: tuple[str, ...] = ()
    if value.type == "member_expression":
        steps, value = (text.of(value.children[-1]),), value.children[0]
    if value.type == "await_expression":
        value = value.children[-1]
    module = module_of(text, value)
    return module and module.to(*steps)
