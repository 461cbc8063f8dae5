"""Renaming in JavaScript and TypeScript, where `{ name }` is both a key and a variable."""

import re

from tree_sitter import Node

from workbench.languages.renaming import RenameRules

_RESERVED = """await break case catch class const continue debugger default delete do else enum
    export extends false finally for function if import in instanceof let new null return super
    switch this throw true try typeof var void while with yield"""
_MODULE_BOUNDARY = re.compile(rb"module\.exports\s*=|[^;]*?=\s*(require|await import)\(")


class JavaScriptRenaming(RenameRules):
    reserved = _RESERVED.split()
    identifier = re.compile(r"#?(?!\d)[\w$]+")

    def respelled(self, node: Node, old: str, new: str) -> str:
        statement = node.parent and node.parent.parent
        # The keys of a CommonJS module are its exports, and those follow the rename.
        if statement is None or _MODULE_BOUNDARY.match(statement.text or b""):
            return new
        if node.type == "shorthand_property_identifier":
            return f"{old}: {new}"
        return f"{new}: {old}" if node.type == "shorthand_property_identifier_pattern" else new
