"""Renaming in Rust, where `Point { x }` is both a field and a variable."""

from tree_sitter import Node

from workbench.languages.renaming import RenameRules

_RESERVED = """_ Self abstract as async await become box break const continue crate do dyn else enum
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref
    return self static struct super trait true try type typeof unsafe unsized use virtual where
    while yield"""


class RustRenaming(RenameRules):
    reserved = _RESERVED.split()

    def respelled(self, node: Node, old: str, new: str) -> str:
        in_literal = node.parent is not None and node.parent.type == "shorthand_field_initializer"
        return f"{new}: {old}" if in_literal or node.type == "shorthand_field_identifier" else new
