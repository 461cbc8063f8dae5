"""The names that a change removed from a file."""

import os
import re
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from workbench.audit.model import ChangedFile, decoded, module_of
from workbench.files.patches import unified_hunks
from workbench.languages.facts import Module
from workbench.languages.language import Language
from workbench.languages.parser import parse
from workbench.languages.table import language_of

_HUNK = re.compile(r"@@ -(\d+)")
_FUNCTION = re.compile("function|method|lambda|func_literal")


class Removal(NamedTuple):
    module: Module
    """The file as it is now, with what was removed appended, so that positions still hold."""
    names: set[str]
    is_deleted: bool


def removal_in(file: ChangedFile) -> Removal | None:
    language = language_of(file.path)
    if not (language and file.before) or not _may_lose_a_name(language, file):
        return None
    old = module_of(file.path, file.before)
    if file.after is None:
        stem = os.path.splitext(os.path.basename(file.path))[0]
        folder = os.path.basename(os.path.dirname(file.path))
        names = {
            each.name
            for each in old.definitions
            if not (each.is_local or each.is_test or _is_in_a_class(old, each.parent))
        }
        return Removal(old, {*names, folder if stem in language.folder_modules else stem}, True)
    removal = _restored(old, module_of(file.path, file.after))
    return removal if removal.names else None


def _is_in_a_class(module: Module, parent: int) -> bool:
    """Whether it is a member. Where a class went, the uses of its members add nothing."""
    return parent >= 0 and module.definitions[parent].kind == "class"


def _may_lose_a_name(language: Language, file: ChangedFile) -> bool:
    """Whether an edit could remove a name. Most only add lines or stay inside functions."""
    if file.after is None:
        return True
    old, new = (decoded(content).split("\n") for content in (file.before, file.after))
    rows, row = [], 0
    for line in unified_hunks(old, new):
        if hunk := _HUNK.match(line):
            row = int(hunk[1]) - 1
        elif not line.startswith("+"):
            rows += [row] if line.startswith("-") and line[1:].strip() else []
            row += 1
    root = parse(language.grammar, "\n".join(old).encode() if rows else b"").root_node
    for row in rows:
        point = (row, len(old[row].encode()) - len(old[row].lstrip().encode()))
        node = root.descendant_for_point_range(point, point)
        if not _is_comment_or_in_a_function(node):
            return True
    return False


def _is_comment_or_in_a_function(node: Node | None) -> bool:
    while node and (parent := node.parent):
        is_body = _FUNCTION.search(parent.type) and node == parent.child_by_field_name("body")
        if is_body or "comment" in node.type:
            return True
        node = parent
    return False


def _restored(old: Module, new: Module) -> Removal:
    definitions, links, names = list(new.definitions), list(new.links), set[str]()
    present = {each.qualified_name: at for at, each in enumerate(definitions)}
    linked = {(link.owner, link.name) for link in new.links}
    assigned = {(field.owner, field.name) for field in new.fields}
    positions: dict[int, int] = {}
    for position, each in enumerate(old.definitions):
        if each.qualified_name in present:
            positions[position] = present[each.qualified_name]
            continue
        parent = positions.get(each.parent, each.parent)
        positions[position] = len(definitions)
        is_rebound = (parent, each.name) in linked or (parent, each.name) in assigned
        is_rebound |= any(name == each.name for name, _ in new.unread)
        # A local is found by no path, so one that is bound anew hides nothing.
        definitions.append(replace(each, parent=parent, is_local=each.is_local or is_rebound))
        went_with_class = _is_in_a_class(old, each.parent) and parent >= len(new.definitions)
        if not (each.is_local or each.is_test or is_rebound or went_with_class):
            names.add(each.name)
    defined = {(each.parent, each.name) for each in new.definitions}
    for link in old.links:
        key = (positions.get(link.owner, link.owner), link.name)
        if link.route and key not in linked and key not in defined:
            anchor = positions.get(link.route.anchor, link.route.anchor)
            links.append(replace(link, owner=key[0], route=replace(link.route, anchor=anchor)))
            names.add(link.name)
    bases = {positions[at]: routes for at, routes in old.bases.items() if at in positions}
    parameters = {positions[at]: (None,) * len(types) for at, types in old.parameters.items()}
    module = replace(
        new,
        definitions=definitions,
        links=links,
        bases=bases | new.bases,
        parameters=parameters | new.parameters,
    )
    return Removal(module, names - {"*"}, False)
