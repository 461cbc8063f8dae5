"""C++: operators that are called by their names, most of which the grammar misreads."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.c.dialect import PreprocessedDialect
from workbench.languages.reading.unit import Unit

_OPERATOR = re.compile(r"operator\s*+(\(\s*\)|\[\s*\]|[-+*/%^&|~!=<>,]{1,3})(?=\s*\()")


class CppDialect(PreprocessedDialect):
    def name_of(self, node: Node) -> str:
        """Spell a name so that `operator ==` and `operator==` are one."""
        found = _OPERATOR.match(self.text.raw, node.start_byte)
        return "".join(found[0].split()) if found else super().name_of(node)

    def called_operators(self, unit: Unit) -> Iterator[Node]:
        defined = {offset for _, _, offset in unit.definitions.spans}
        for found in _OPERATOR.finditer(self.text.raw):
            start, end = found.start(), found.start() + len("operator")
            if start in defined or unit.scopes.at(start).kind != "function":
                continue
            tokens = (tree.root_node.descendant_for_byte_range(start, end) for tree in unit.trees)
            yield from (token for token in tokens if token and token.byte_range == (start, end))
