"""Every occurrence of one identifier, and what it does there."""

import re
from collections.abc import Iterator
from itertools import chain

from tree_sitter import Node, Tree

from workbench.index.parsing.calls import CallReader
from workbench.index.parsing.definitions import VALUE_KINDS
from workbench.index.parsing.named_calls import words_in_text
from workbench.languages.facts import Use
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.unit import Unit

# Grammars name their nodes much alike, which spares each language a list of its own.
_IDENTIFIER = re.compile(r"identifier|^(name|constant|primitive_type|\w+_variable|\w+_name)$")
_IMPORT = re.compile(
    r"import(?!_attribute)|^use_declaration|^extern_crate|^using_d|^namespace_use|^export_specifier"
)
_TYPE = re.compile(r"^type$|^type_(annotation|argument|identifier)|_type$|^base_(list|clause)$")
_TYPE_FIELDS = ("type", "returns", "return_type", "superclasses", "superclass")
_ASSIGNMENT = re.compile(r"assignment|^short_var_declaration$|^for|^range_clause$")
_CHANGE = re.compile(r"^(update_expression|inc_statement|dec_statement|directly_assignable_\w+)$")
_DECLARATION = re.compile(
    r"declarator$|parameter(_declaration)?$|^(field|variable)_declaration$|field_definition$"
)
# Nodes that stand for the name they end with, or for each name they list.
_ACCESS = re.compile(
    r"^(attribute|(member|member_access|field|selector)_expression|field_access|variable_name"
    r"|navigation_suffix|(scoped|qualified)_\w+|(pointer|array)_declarator)$"
)
_LIST = re.compile(r"^(expression|pattern|left_assignment)_list$|^(tuple|list|array)_pattern$")
MAX_ANCESTORS = 12

_Ancestry = list[tuple[Node, str | None]]
"""From the root down: each node, and its field in its parent."""


def uses_in(unit: Unit, dialect: Dialect, name: str) -> list[Use]:
    roles = _known_roles(unit, dialect, name)
    uses: dict[int, Use] = {}
    in_each_build = (_occurrences(unit.text.source, tree, name) for tree in unit.trees)
    for offset, ancestry in chain.from_iterable(in_each_build):
        node = ancestry[-1][0]
        role = roles.get(node.start_byte) or roles.get(offset)
        if role is None:
            if not (node.is_named and _IDENTIFIER.search(node.type)):
                continue
            role = _role(ancestry[-MAX_ANCESTORS:])
        row, column = node.start_point
        column = unit.text.column(offset, column + offset - node.start_byte)
        uses.setdefault(offset, Use(row + 1, column, offset, role))
    for word, is_called in words_in_text(unit):
        if word.name == name:
            column = unit.text.column(word.offset, word.byte_column)
            role = "call" if is_called else "read"
            uses[word.offset] = Use(word.row + 1, column, word.offset, role)
    return [uses[offset] for offset in sorted(uses)]


def _known_roles(unit: Unit, dialect: Dialect, name: str) -> dict[int, str]:
    roles = {}
    bound = unit.captures.groups("local")
    targets = [match[role][0] for role, matches in bound for match in matches]
    targets += [node for _, node in unit.definitions.local_variables]
    for target in targets:
        for node in dialect.bound_names(target):
            if unit.text.of(node) == name:
                roles[node.start_byte] = "write"
    roles |= dict.fromkeys(unit.required, "import")
    roles |= {call.offset: "call" for call in CallReader(unit, dialect).found if call.name == name}
    assigned = set()
    for definition, (_, _, offset) in zip(
        unit.definitions.found, unit.definitions.spans, strict=True
    ):
        if definition.name == name and definition.kind not in ("impl", "test"):
            key = (definition.parent, definition.kind)
            again = definition.kind in VALUE_KINDS and key in assigned
            roles[offset] = "write" if again else "definition"
            assigned.add(key)
    return roles


def _occurrences(source: bytes, tree: Tree, name: str) -> Iterator[tuple[int, _Ancestry]]:
    """One cursor moves through the tree, since asking a node for its parent starts at the root."""
    cursor = tree.walk()
    ancestry: _Ancestry = [(tree.root_node, None)]
    for found in re.finditer(re.escape(name.encode(errors="replace")), source):
        start, end = found.span()
        while len(ancestry) > 1 and ancestry[-1][0].end_byte <= start:
            ancestry.pop()
            while cursor.goto_next_sibling() and (node := cursor.node):
                if node.end_byte > start:
                    ancestry.append((node, cursor.field_name))
                    break
            else:
                cursor.goto_parent()
        while ancestry[-1][0].byte_range != (start, end) or _has_one_part(ancestry[-1][0]):
            if not cursor.goto_first_child():
                break
            while (node := cursor.node) and node.end_byte <= start and cursor.goto_next_sibling():
                pass
            assert node
            ancestry.append((node, cursor.field_name))
        leaf = ancestry[-1][0]
        # `@total`, `:total`, `#total` and a name in backquotes count too.
        is_whole = leaf.start_byte <= start and end <= leaf.end_byte <= end + 1
        if is_whole and leaf.start_byte >= start - 2:
            margins = source[leaf.start_byte : start] + source[end : leaf.end_byte]
            if not margins.strip(b"@#`:"):
                yield start, ancestry


def _has_one_part(node: Node) -> bool:
    return node.named_child_count == 1


def _role(ancestry: _Ancestry) -> str:
    kinds = [node.type for node, _ in ancestry]
    if any(_IMPORT.search(kind) for kind in kinds):
        return "import"
    if _TYPE.search(kinds[-1]):
        return "type"
    level = len(ancestry) - 1
    while level > 0 and _stands_for(ancestry[level - 1][0], *ancestry[level]):
        level -= 1
    field, parent = ancestry[level][1], kinds[level - 1]
    if field == "left" and _ASSIGNMENT.search(parent) or _CHANGE.match(parent):  # noqa: RUF021
        return "write"
    is_declared = field in ("name", "declarator", "property", None) and _DECLARATION.search(parent)
    if is_declared and (field or not _TYPE.search(kinds[level])):
        return "write"
    for node, field in reversed(ancestry[max(1, level - 1) : level + 1]):
        if field in _TYPE_FIELDS or _TYPE.search(node.type):
            return "type"
    is_base = parent in ("extends_clause", "class_heritage", "class_interface_clause")
    is_argument = parent == "subscript" and "type" in kinds
    return "type" if is_base or is_argument else "read"


def _stands_for(parent: Node, child: Node, _field: str | None) -> bool:
    if _ACCESS.match(parent.type):
        return parent.end_byte == child.end_byte
    return bool(_LIST.search(parent.type))
