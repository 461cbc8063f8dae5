"""Every occurrence of one identifier, and what it does there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node, Tree

from workbench.index.parsing.definitions import VALUE_KINDS
from workbench.index.parsing.named_calls import NamedCall, words_in_text
from workbench.index.parsing.reader import FileReader
from workbench.languages.facts import Use
from workbench.languages.routes import Route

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


class _Meaning(NamedTuple):
    role: str
    route: Route | None = None
    is_local: bool = False


class UseFinder(FileReader):
    """One parse serves any number of names."""

    def uses(self, name: str) -> list[Use]:
        unit = self.unit
        known = self._known.get(name, {})
        uses: dict[int, Use] = {}
        in_each_build = (_occurrences(unit.text.source, tree, name) for tree in unit.trees)
        for offset, ancestry in chain.from_iterable(in_each_build):
            node = ancestry[-1][0]
            meaning = known.get(node.start_byte) or known.get(offset)
            if meaning is None and node.start_byte in unit.imported_at:
                meaning = _Meaning("import", unit.imported_at[node.start_byte])
            elif meaning is None:
                if not (node.is_named and _IDENTIFIER.search(node.type)):
                    continue
                meaning = self._meaning(name, ancestry[-MAX_ANCESTORS:])
            row, column = node.start_point
            column = unit.text.column(offset, column + offset - node.start_byte)
            uses.setdefault(
                offset, Use(row + 1, column, offset, *meaning, *self.calls.caller_at(offset))
            )
        for word, is_called in self._words:
            if word.name == name:
                column = unit.text.column(word.offset, word.byte_column)
                meaning = _Meaning("call" if is_called else "read")
                caller = self.calls.caller_at(word.offset)
                uses[word.offset] = Use(word.row + 1, column, word.offset, *meaning, *caller)
        return [uses[offset] for offset in sorted(uses)]

    def _meaning(self, name: str, ancestry: _Ancestry) -> _Meaning:
        role, dialect = _role(ancestry), self.dialect
        node = ancestry[-1][0]
        if (field := self.unit.declared_at.get(node.start_byte)) is not None:
            return _Meaning(role, Route("definition", field))
        if not dialect.binds_names or role == "import" or len(ancestry) < 2:
            return _Meaning(role)
        parent = ancestry[-2][0]
        is_bare = role != "type" and dialect.is_bare(node, parent)
        if is_bare and dialect.values.look_up(name, node.start_byte).writes:
            return _Meaning(role, None, True)
        return _Meaning(role, dialect.use_route(node, parent))

    @cached_property
    def _words(self) -> list[tuple[NamedCall, bool]]:
        return list(words_in_text(self.unit))

    @cached_property
    def _known(self) -> dict[str, dict[int, _Meaning]]:
        """The variables, calls and definitions, by name and offset."""
        unit = self.unit
        known: defaultdict[str, dict[int, _Meaning]] = defaultdict(dict)
        targets = unit.captures.nodes("local") + unit.captures.nodes("local.hoisted")
        targets += [node for _, node, _ in unit.definitions.local_variables]
        for node in chain.from_iterable(map(self.dialect.bound_names, targets)):
            offset = node.start_byte
            if offset in unit.declared_at:
                known[unit.text.of(node)][offset] = _Meaning(
                    "write", Route("definition", unit.declared_at[offset])
                )
            elif offset not in unit.imported_at:
                is_local = unit.scopes.at(offset).kind not in ("module", "class")
                has_route = self.dialect.binds_names and not is_local
                route = self.dialect.values.value(node) if has_route else None
                known[unit.text.of(node)][offset] = _Meaning("write", route, is_local)
        for call in self.calls.found:
            route = None if call.is_local else call.route
            known[call.name][call.offset] = _Meaning("call", route, call.is_local)
        assigned = set()
        for position, definition in enumerate(unit.definitions.found):
            if definition.kind not in ("impl", "test"):
                key = (definition.name, definition.parent, definition.kind)
                is_reassigned = definition.kind in VALUE_KINDS and key in assigned
                role = "write" if is_reassigned else "definition"
                offset = unit.definitions.spans[position][2]
                known[definition.name][offset] = _Meaning(role, Route("definition", position))
                assigned.add(key)
        return known


def _occurrences(source: bytes, tree: Tree, name: str) -> Iterator[tuple[int, _Ancestry]]:
    """Find a name with one cursor, since asking a node for its parent starts at the root."""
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
        while ancestry[-1][0].byte_range != (start, end) or ancestry[-1][0].named_child_count == 1:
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
