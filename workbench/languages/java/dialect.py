"""Java: imports, and the members of classes, anonymous ones too."""

from tree_sitter import Node

from workbench.languages.facts import FILE, Link
from workbench.languages.java.values import JavaValues
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.unit import Unit
from workbench.languages.reading.values import child, operands
from workbench.languages.routes import Route, instance


class JavaDialect(Dialect):
    binds_names = True
    value_reader = JavaValues
    values: JavaValues
    members = {"field_access": ("object", "field")}

    def bind(self, unit: Unit) -> None:
        for node in unit.captures.nodes("package"):
            unit.module.package = "".join(self.text.of(node).split())
        for statement in unit.captures.nodes("import"):
            self._add_import(unit, statement)
        for body in unit.captures.nodes("anonymous"):
            self._add_anonymous(unit, body)
        self.values.declare_types()

    def _add_import(self, unit: Unit, statement: Node) -> None:
        path = child(statement, 0)
        if path is None:
            return
        route = Route("import", source="".join(self.text.of(path).split()))
        is_wildcard = any(each.type == "asterisk" for each in statement.children)
        unit.scopes.links.append(
            Link(FILE, "*" if is_wildcard else route.source.rpartition(".")[2], route)
        )
        unit.module.imports.append(route)
        unit.imported_at[(path.child_by_field_name("name") or path).start_byte] = route

    def _add_anonymous(self, unit: Unit, body: Node) -> None:
        owner = self.record.anonymous_type(body.parent or body)
        assert owner is not None
        unit.scopes.at(body.start_byte).owner = owner
        for member in operands(body):
            position = unit.definitions.nesting.at(member.start_byte)
            if position >= 0 and unit.definitions.spans[position][0] == member.start_byte:
                unit.module.owners[position] = owner

    def finish(self, unit: Unit) -> None:
        values, record, definitions = self.values, self.record, unit.definitions
        for position, (node, _, _) in enumerate(definitions.nodes):
            listed = operands(node.child_by_field_name("parameters"))
            parameters = [each for each in listed if each.type != "receiver_parameter"]
            if node.type in ("method_declaration", "annotation_type_element_declaration"):
                record.value(position, values.type(node.child_by_field_name("type")))
                record.parameters(position, map(values.parameter, parameters))
            elif definitions.found[position].kind in ("class", "interface", "enum"):
                self._record_bases(position, node)
                for component in parameters:
                    if name := component.child_by_field_name("name"):
                        record.field(position, name, values.parameter(component))
        for body in unit.captures.nodes("anonymous"):
            made = body.parent or body
            base = values.type(made.child_by_field_name("type"))
            if made.type == "enum_constant":
                base = instance(Route("definition", values.enclosing_class(made.start_byte)))
            record.base(unit.scopes.at(body.start_byte).owner, base)
        defined = zip(definitions.spans, definitions.found, strict=True)
        constants = {offset for (_, _, offset), each in defined if each.kind == "constant"}
        for declaration in unit.captures.nodes("field"):
            for declarator in declaration.children_by_field_name("declarator"):
                if (name := declarator.children[0]).start_byte not in constants:
                    record.field(values.enclosing_class(name.start_byte), name, values.bound(name))

    def _record_bases(self, position: int, node: Node) -> None:
        for clause in node.children:
            if clause.type == "superclass":
                self.record.base(position, self.values.type(clause))
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                for base in operands(child(clause, 0)):
                    self.record.base(position, self.values.type(base))

    def use_route(self, name: Node, parent: Node) -> Route | None:
        if name.type == "type_identifier":
            is_last = parent.type == "scoped_type_identifier" and parent.end_byte == name.end_byte
            return self.values.type(parent if is_last else name)
        if parent.type in ("annotation", "marker_annotation"):
            return instance(self.values.class_named(name))
        is_key = parent.type == "element_value_pair" and parent.start_byte == name.start_byte
        return None if is_key else super().use_route(name, parent)
