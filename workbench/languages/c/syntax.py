"""In C and C++, macros make most of the grammar's errors false."""

import re
from collections import Counter

from tree_sitter import Node

from workbench.languages.syntax_rules import SyntaxRules, is_balanced

_NOT_CODE = (
    rb"""(?sm)/\*.*?(?:\*/|\Z)|//[^\n]*|\b(?:u8|[uUL])?R"(\w{0,16})\(.*?(?:\)\1"|\Z)"""
    rb"""|"(?>(?:\\.|[^"\\\n])*)"?|'(?:\\.|[^'\\\n]){1,4}'"""
    rb"""|^[ \t]*\#[ \t]*(?:define|error|warning|pragma)(?>(?:\\\r?\n|[^\n])*)"""
)


class CSyntax(SyntaxRules):
    def brackets_pair(self, root: Node, source: bytes) -> bool:
        code = re.sub(_NOT_CODE, b"", source)
        # Each branch may open the same bracket.
        has_branches = bool(re.search(rb"#\s*(?:el|if\s+0)", code))
        return has_branches or is_balanced(Counter(code.decode(errors="replace")))
