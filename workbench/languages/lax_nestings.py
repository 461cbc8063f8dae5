"""Nestings that a grammar reads as meant, though the language needs brackets for them."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_JAVASCRIPT = (
    (r"unary_expression|await_expression", r"binary_expression \*\*"),
    (r"binary_expression (\|\||&&)", r"binary_expression \?\?"),
    (r"binary_expression \?\?", r"binary_expression (\|\||&&)"),
    (r"arrow_function|yield_expression|\w*assignment", r"(binary|unary|await)_expression"),
    (r"(binary|unary|await|as|satisfies)_", r"(non_null|member|call)_expression|extends_clause"),
)
# Their programs declare operators, so their grammars cannot know which binds first.
_ANY_OPERATORS = ((r"\w+ \S", r"\w+ \S"),)

_INNER_AND_OUTER = {
    "python": (
        (r"lambda", r"\w+_operator|await|conditional_expression"),
        (r"not_operator", r"(binary|unary|comparison)_operator|await"),
        (r"\w+_operator|await", r"await"),
        (r"yield", r"(?!assignment|expression_statement|block|module|parenthesized)"),
        (r"named_expression", r"(?!if_|elif_|while_|argument_list|parenthesized)"),
    ),
    **dict.fromkeys(("javascript", "typescript", "tsx"), _JAVASCRIPT),
    "rust": ((r"type_cast", r"binary_expression <<?$|field_expression"),),
    **dict.fromkeys(("scala", "haskell", "swift"), _ANY_OPERATORS),
}
"""Patterns for a node and its parent, each as its type and any operator."""


def is_lax_nesting(grammar: str, node: "Node") -> bool:
    return any(
        re.match(inner, _label(node)) and node.parent and re.match(outer, _label(node.parent))
        for inner, outer in _INNER_AND_OUTER.get(grammar, ())
    )


def is_misread(node: "Node") -> bool:
    """Whether the grammar ends `x := a if b else c` at `a`, or has the `!` of `a + b!` on both."""
    if node.parent and node.parent.type == "non_null_expression":
        return is_lax_nesting("typescript", node)
    for each in (node, node.parent):
        if (
            each
            and each.type == "conditional_expression"
            and each.children[0].type == "named_expression"
        ):
            return node in (each, each.children[0])
    return False


def _label(node: "Node") -> str:
    operator = node.child_by_field_name("operator") or node.child_by_field_name("op")
    return f"{node.type} {(operator.text or b'').decode(errors='replace') if operator else ''}"
