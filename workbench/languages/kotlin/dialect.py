"""Kotlin: quoted names, and a grammar that has no fields."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from workbench.languages.reading.dialect import Dialect

_EXPRESSIONS = (
    *("navigation", "additive", "multiplicative", "elvis", "range", "comparison", "equality"),
    *("conjunction", "disjunction", "infix", "check", "prefix", "spread", "jump"),
)


class KotlinDialect(Dialect):
    unlabelled: ClassVar[Mapping[str, int]] = {
        "navigation_suffix": -1,
        **{f"{kind}_expression": -1 for kind in _EXPRESSIONS},
    }

    def name_of(self, node: Node) -> str:
        return self.text.of(node).strip("`")
