"""Ruby: symbols that name methods."""

from tree_sitter import Node

from workbench.languages.reading.dialect import Dialect


class RubyDialect(Dialect):
    def name_of(self, node: Node) -> str:
        name = self.text.of(node)
        return name[1:] if node.type == "simple_symbol" else name  # `attr_reader :total`
