"""Kotlin: quoted names, and a grammar that has no fields."""

import re

from tree_sitter import Node

from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.respelling import blank
from workbench.languages.reading.unit import Builds

# A branch of `when` with a guard, such as `is Int if check(x) ->`.
_GUARDED = re.compile(
    rb"^([ \t]*+)(else|(?:!?i[sn] )?[\w.<>*?]++)([ \t]++)if(?=[ \t(][^\n{]*->)", re.M
)
_EXPRESSIONS = (
    *("navigation", "additive", "multiplicative", "elvis", "range", "comparison", "equality"),
    *("conjunction", "disjunction", "infix", "check", "prefix", "spread", "jump"),
)


class KotlinDialect(Dialect):
    unlabelled = {"navigation_suffix": -1, **{f"{kind}_expression": -1 for kind in _EXPRESSIONS}}

    def builds(self) -> Builds:
        """The grammar knows no guards, but takes one for a further condition."""

        def listed(guard: re.Match[bytes]) -> bytes:
            return blank(guard[0]) if guard[2] == b"else" else guard[0][:-2] + b", "

        return Builds([_GUARDED.sub(listed, self.text.source)], [])

    def name_of(self, node: Node) -> str:
        return self.text.of(node).strip("`")
