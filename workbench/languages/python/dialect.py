"""Python: imports, `self` and `super()`, and `__all__`."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from workbench.languages.facts import FIXTURE, Link
from workbench.languages.python.values import PythonValues
from workbench.languages.reading.dialect import Dialect, Path
from workbench.languages.reading.scopes import UNKNOWN, Binding, LexicalScope
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import child, operands
from workbench.languages.routes import CLASS, KEYWORD, Route, builtin, either, instance, then

_SUPER = "super()"
_RECEIVERS = frozenset({"self", "cls", "mcs", "mcls", "klass"})
_PLAIN_ALL = re.compile(
    r"""__all__\b[^=\n]*=\s*[\[(](?>(?:[\s,]|#[^\n]*|"\w*"|'\w*')*)[\])](?! *\+)"""
)
_ALL = re.compile(r"__all__\b[^\[(\n]*(?:\[str\][^\[(\n]*)?[\[(][^\])]*", re.M)
_FIXTURE = re.compile(r"@(?:\w+\.)*(?:yield_)?fixture\b")
_FIXTURE_NAME = re.compile(r"""\bname\s*=\s*["'](\w+)""")
_PROPERTY = re.compile(r"@(?:\w+\.)*(?:\w*property|reify)\b|@\w+\.(?:setter|getter|deleter)\b")
_TYPED_RECEIVER = re.compile(r"""\((?:self: |cls: (?:\w+\.)?[tT]ype\[)["']?(\w+)""")
_CLASS_NAME = re.compile(r"_*[A-Z]\w*[a-z]\w*|list|dict|set|deque|defaultdict")
_QUOTED = re.compile(r"""#[^\n]*|["'](\w+)["']""")


class PythonDialect(Dialect):
    binds_names = True
    value_reader = PythonValues
    members = {"attribute": ("object", "attribute")}
    # The grammar sometimes reads `*a.b()` as `(*a).b()`.
    wrappers = {"parenthesized_expression": 0, "list_splat": 0}
    patterns = dict.fromkeys(
        (
            *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern"),
            *("as_pattern_target", "tuple", "list", "list_splat", "parenthesized_expression"),
        )
    )
    class_body_is_scope = True
    capitals_are_constant = True
    chained_assignment = "assignment"
    overload_attribute = "overload"

    def special_head(self, node: Node) -> str | None:
        is_super = node.end_byte - node.start_byte == len(_SUPER) and self.text.of(node) == _SUPER
        return _SUPER if is_super else None

    def calls(self, unit: Unit) -> Iterable[Path]:
        # `Box[int]()` calls Box, while `handlers[kind]()` calls something else.
        for node in unit.captures.nodes("subscripted"):
            path = self.path_of(node)
            if path[1] and _CLASS_NAME.fullmatch(path[1][-1]):
                yield path
        # The grammar takes `type(x).y = 1` for a type alias.
        for alias in unit.captures.nodes("misread"):
            keyword, left = alias.children[:2]
            if self.text.raw.startswith("(", left.start_byte):
                yield keyword, ("type",), True

    def bind(self, unit: Unit) -> None:
        for statement in unit.captures.nodes("import"):
            self._bind_import(unit, statement)
        for node in unit.captures.nodes("global"):
            unit.scopes.link(unit.scopes.file, self.text.of(node), UNKNOWN)
        self._bind_receivers(unit)
        self._mark_roles(unit)
        self.values.declare_types()

    def _bind_import(self, unit: Unit, statement: Node) -> None:
        scope = unit.scopes.at(statement.start_byte)
        origin = statement.child_by_field_name("module_name")
        source = self.text.of(origin).replace(" ", "") if origin else ""
        is_barrel = all(each.name.startswith("__") for each in unit.definitions.found)
        imported = statement.children_by_field_name("name")
        if origin and not imported:
            unit.scopes.link(scope, "*", Binding(Route("import", source=source)))
            unit.module.imports.append(Route("import", source=source))
        for node in imported:
            alias = node.child_by_field_name("alias")
            name = self.text.of(node.child_by_field_name("name") or node)
            bound = self.text.of(alias) if alias else name.partition(".")[0]
            if origin:
                route = Route("import", steps=(name,), source=source)
            else:
                route = Route("import", source=name if alias else bound)
            unit.module.imports.append(route if origin else Route("import", source=name))
            unit.imported_at[node.start_byte + name.rfind(".") + 1] = unit.module.imports[-1]
            if alias:
                unit.imported_at[alias.start_byte] = route
            if origin and not scope.parent and is_barrel:
                unit.add_export(bound, node, statement)
            original = name if origin and name != bound else None
            self._link(unit, scope, alias or node, bound, Binding(route, original))
            if original and not scope.parent:
                unit.renames.append((original, bound))

    def _link(
        self, unit: Unit, scope: LexicalScope, node: Node, name: str, binding: Binding
    ) -> None:
        if scope.kind != "class":
            unit.scopes.link(scope, name, binding)
            return
        scope.members = (scope.members or {}) | {name: binding}
        unit.scopes.inner_names.add(name)
        self.record.field(scope.owner, node, binding.route, name, is_declared=False)

    def _bind_receivers(self, unit: Unit) -> None:
        scopes, definitions, raw = unit.scopes, unit.definitions, self.text.raw
        bindings = {s: Binding(Route("self", s.owner)) for s in scopes.bodies if s.owner >= 0}
        static = {
            definitions.spans[index][0]
            for index, attributes in definitions.attributes.items()
            if "staticmethod" in attributes
        }
        for node in unit.captures.nodes("receiver"):
            start = node.start_byte
            name = raw[start : node.end_byte]
            if name in _RECEIVERS:
                scope = scopes.at(start)
                if scope.parent and scope.parent in bindings and scope.start not in static:
                    binding = bindings[scope.parent]
                    if name == "cls" or name == "klass":
                        owner = definitions.found[scope.parent.owner]
                        binding = Binding(then(binding.route, CLASS), owner.name)
                    scope.names[name] = binding
                    unit.claimed.add(start)
        scopes.inner_names |= _RECEIVERS

    def _mark_roles(self, unit: Unit) -> None:
        for position, attributes in unit.definitions.attributes.items():
            if unit.definitions.found[position].kind == "class":
                continue
            if fixture := _FIXTURE.search(attributes):
                self.record.role(position, "fixture")
                if renamed := _FIXTURE_NAME.search(attributes, fixture.end()):
                    owner = unit.definitions.found[position].parent
                    unit.scopes.links.append(
                        Link(owner, FIXTURE + renamed[1], Route("definition", position))
                    )
            elif _PROPERTY.search(attributes):
                self.record.role(position, "property")

    def finish(self, unit: Unit) -> None:
        scopes, raw, values = unit.scopes, self.text.raw, self.values
        # What a function assigns to a `nonlocal` name also reaches the function around it.
        for node in unit.captures.nodes("assigned"):
            scopes.rebind(self.text.of(node), node, scopes.at(node.start_byte).parent)
        for listed in unit.captures.nodes("bases"):
            self._record_bases(unit, listed)
        for match in unit.captures.matches("field"):
            node = match["name"][0]
            start, end = node.byte_range
            receiver, _, name = raw[start:end].partition(".")
            if receiver in _RECEIVERS and "." not in name:
                owner, route = values.enclosing_class(start), values.bound(node, match["field"][0])
                is_declared = raw.startswith(":", end)
                self.record.field(owner, node.children[-1], route, is_declared=is_declared)
        self._record_results(unit)
        if "__all__" in raw:
            self._record_public(unit)

    def _record_bases(self, unit: Unit, listed: Node) -> None:
        owner = unit.definitions.nesting.at(listed.start_byte)
        for node in operands(listed):
            if node.type == "keyword_argument":
                continue
            is_generic = node.type == "subscript"
            route = self.values.type(node) if is_generic else None
            if node.type in ("identifier", "attribute"):
                route = instance(self.values.value(node))
            self.record.base(owner, route)
            if route and route.steps[-1:] == ("Protocol",):
                for position, each in enumerate(unit.definitions.found):
                    if each.parent == owner:
                        self.record.required_method(position, owner)
            if is_generic and route and route.steps[-1:] in (("Generic",), ("Protocol",)):
                names = node.children_by_field_name("subscript")
                unit.module.generics[owner] = tuple(map(self.text.of, names))

    def _record_results(self, unit: Unit) -> None:
        definitions, values = unit.definitions, self.values
        returned: dict[int, list[Node]] = {}
        yielded: dict[int, list[Node | None]] = {}
        for node in unit.captures.nodes("returned"):
            returned.setdefault(definitions.nesting.at(node.start_byte), []).append(node)
        for node in unit.captures.nodes("yielded"):
            plain = child(node, 0) if node.child_count == 2 else None
            yielded.setdefault(definitions.nesting.at(node.start_byte), []).append(plain)
        has_annotations = "->" in self.text.raw
        for position, (node, _, _) in enumerate(definitions.nodes):
            if has_annotations and (annotation := node.child_by_field_name("return_type")):
                route = self._own_type(unit, position, annotation) or values.type(annotation)
            elif position in yielded:
                route = builtin("Iterator", either(map(values.value, yielded[position])))
            elif position in returned:
                route = either(map(values.value, returned[position]))
            elif definitions.found[position].kind == "type":
                route = values.type(node.child_by_field_name("right"))
            else:
                continue
            self.record.value(position, route)

    def _own_type(self, unit: Unit, position: int, annotation: Node) -> Route | None:
        """Spot a method such as `copy(self: T) -> T`, which returns what it is called on."""
        definition = unit.definitions.found[position]
        typed = definition.kind == "method" and _TYPED_RECEIVER.search(definition.signature)
        is_own = typed and typed[1] == self.text.of(annotation).strip("\"'")
        return Route("self", definition.parent) if is_own else None

    def _record_public(self, unit: Unit) -> None:
        raw = self.text.raw
        for statement in _ALL.finditer(raw):
            for quoted in _QUOTED.finditer(raw, *statement.span()):
                if quoted[1]:
                    unit.imported_at[quoted.start(1)] = Route("scope", steps=(quoted[1],))
        if raw.count("__all__") == 1 and (listed := _PLAIN_ALL.match(raw, raw.find("__all__"))):
            unit.module.public = [name for name in _QUOTED.findall(listed.group()) if name]

    def is_bare(self, name: Node, parent: Node) -> bool:
        is_member = parent.type == "dotted_name" and parent.start_byte != name.start_byte
        return super().is_bare(name, parent) and not (is_member or _is_keyword(name, parent))

    def use_route(self, name: Node, parent: Node) -> Route | None:
        if parent.type == "dotted_name":
            return self._dotted_route(parent, name.end_byte)
        if not _is_keyword(name, parent):
            return super().use_route(name, parent)
        if parent.type == "keyword_pattern":
            return then(instance(self._matched_class(parent)), self.text.of(name))
        call = parent.parent.parent if parent.parent else None
        return then(self.values.value(call.child(0)), self.text.of(name), KEYWORD) if call else None

    def _matched_class(self, keyword: Node) -> Route | None:
        pattern = keyword.parent
        while pattern and pattern.type != "class_pattern":
            pattern = pattern.parent
        return self._dotted_route(pattern.children[0], keyword.start_byte) if pattern else None

    def _dotted_route(self, dotted: Node, end: int) -> Route | None:
        """Follow `a.b` in a `case` pattern, where it is one node, up to an offset."""
        first, *rest = (part for part in dotted.named_children if part.end_byte <= end)
        route = self.values.value(first)
        return then(route, *map(self.text.of, rest)) if rest else route


def _is_keyword(name: Node, parent: Node) -> bool:
    is_pair = parent.type in ("keyword_argument", "keyword_pattern")
    return is_pair and parent.start_byte == name.start_byte
