"""The Kotlin grammar is old, so most of its errors are false."""

from tree_sitter import Node

from workbench.languages.syntax_rules import SyntaxRules


class KotlinSyntax(SyntaxRules):
    def brackets_pair(self, root: Node, source: bytes) -> bool:
        # In a `$$` string, `${` is text.
        return b'$$"' in source or super().brackets_pair(root, source)
