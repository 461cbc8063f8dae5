"""Renaming in Rust, where `Point { x }` is both a field and a variable."""

import re

from tree_sitter import Node

from workbench.languages.facts import Use
from workbench.languages.reading.values import ValueReader
from workbench.languages.renaming import RenameRules
from workbench.languages.routes import Route

_RESERVED = """_ Self abstract as async await become box break const continue crate do dyn else enum
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref
    return self static struct super trait true try type typeof unsafe unsized use virtual where
    while yield"""
_IN_STRUCT = re.compile(rb"[A-Z]\w* [{,] [,}]")


class RustRenaming(RenameRules):
    reserved = _RESERVED.split()
    keeps_fields_apart = True
    has_shorthands = True

    def shorthand_start(self, node: Node) -> int | None:
        """The key stands before a `ref` or a `mut`."""
        if (parent := node.parent) is None:
            return None
        if node.type == "shorthand_field_identifier" or parent.type.startswith("shorthand_field"):
            return parent.start_byte
        # Inside a macro's call there are only tokens.
        around = (parent.prev_sibling, node.prev_sibling, node.next_sibling)
        tokens = b" ".join((each and each.text) or b"" for each in around)
        is_in_struct = parent.type == "token_tree" and parent.children[0].type == "{"
        return node.start_byte if is_in_struct and _IN_STRUCT.fullmatch(tokens) else None

    def route_of(self, values: ValueReader, node: Node, use: Use) -> Route | None:
        """Route a name in a pattern, where a capital starts a constant or a variant."""
        name = values.text.of(node)
        if not (use.is_local and name[0].isupper()):
            return None
        return Route("scope", values.scopes.at(use.offset).enclosing("module").owner, (name,))
