"""Renaming in JavaScript and TypeScript, where `{ name }` is both a key and a variable."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.catalog import Located
from workbench.languages.facts import EXPORTS, FILE, Definition, Module, Use
from workbench.languages.javascript.values import ScriptValues
from workbench.languages.reading.values import ValueReader
from workbench.languages.renaming import RenameRules
from workbench.languages.routes import Route, then

_RESERVED = """await break case catch class const continue debugger default delete do else enum
    export extends false finally for function if import in instanceof let new null return super
    switch this throw true try typeof var void while with yield"""
_EXPORTS = (b"exports", b"module.exports")


class JavaScriptRenaming(RenameRules):
    reserved = _RESERVED.split()
    identifier = re.compile(r"#?(?!\d)[\w$]+")
    has_shorthands = True
    is_duck_typed = True
    called_unseen = "next|then|toJSON|toString|valueOf"

    def shorthand_start(self, node: Node) -> int | None:
        return node.start_byte if node.type.startswith("shorthand_property_identifier") else None

    def route_of(self, values: ValueReader, node: Node, use: Use) -> Route | None:
        unit, name = values.unit, values.text.of(node)
        # The keys of a CommonJS module are its exports, and those follow the rename.
        if node.type == "property_identifier" and _is_export_key(node):
            wanted = (EXPORTS, name)
            return next((e.route for e in unit.scopes.links if (e.owner, e.name) == wanted), None)
        # A key is the member of the type that is expected of its object.
        pair = node.parent if node.type == "property_identifier" else None
        if pair and pair.type == "pair" and pair.parent and isinstance(values, ScriptValues):
            return then(values.expected(pair.parent), name)
        # A constructor's parameter may declare a field too.
        writes = values.look_up(name, use.offset).writes if use.is_local else None
        field = unit.declared_at.get(writes[0][1].start_byte) if writes else None
        return None if field is None else Route("definition", field)

    def may_merge(self, module: Module, definition: Definition) -> bool:
        """Whether it may merge, as an interface in `declare module` or in a plain script does."""
        is_global = not module.imports and all(each.owner != EXPORTS for each in module.links)
        return definition.kind == "interface" and (is_global or definition.parent != FILE)

    def caveats(self, located: Located, header: str, new: str) -> Iterator[str]:
        old = located.definition.name
        if old[0].isupper() and new[0].islower() and located.path.endswith(("x", ".js")):
            yield "JSX takes a tag in lower case for one of HTML's"
        if new.startswith("#") and not old.startswith("#"):
            yield "nothing outside its class can see a name with a #"


def _is_export_key(node: Node) -> bool:
    holder = node.parent
    if holder and holder.type == "member_expression":
        return holder.children[0].text in _EXPORTS
    assignment = holder and holder.parent and holder.parent.parent
    if not (holder and holder.type == "pair" and assignment):
        return False
    return assignment.type == "assignment_expression" and assignment.children[0].text in _EXPORTS
