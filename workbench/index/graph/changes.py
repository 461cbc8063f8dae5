"""The symbols that differ between a commit and the working tree."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.text import source_lines
from workbench.index.graph.changed_files import changed_files
from workbench.index.storage.rows import GROUPING_KINDS
from workbench.index.view import View
from workbench.languages.facts import Definition
from workbench.languages.table import language_of


class SymbolChange(NamedTuple):
    path: str
    definition: Definition
    how: str
    """added, modified or removed. A removed definition keeps the line it had."""


class SymbolChanges(NamedTuple):
    symbols: list[SymbolChange]
    files_changed_outside_symbols: list[str]
    other_files: list[str]
    """Changed, but not read: config, data, and sources that were skipped."""


def working_tree_changes(view: View, base: str | None) -> SymbolChanges:
    """Each definition's own text is compared, so a change belongs to the innermost symbol."""
    from workbench.index.parsing.extract import extract

    changes = SymbolChanges([], [], [])
    for path, before in changed_files(view, base):
        view.context.cancel.check()
        language, module = language_of(path), view.catalog.module(path)
        if before is None or language is None or (module is None and os.path.lexists(path)):
            changes.other_files.append(path)
            continue
        old = _own_texts(before, extract(language, before).module.definitions)
        new = _own_texts(view.text(path), module.definitions) if module else {}
        old_rest, new_rest = old.pop(None)[1], new.pop(None, (None, []))[1]
        if module and old_rest != new_rest:
            changes.files_changed_outside_symbols.append(path)
        for key, (definition, text) in new.items():
            if definition and (key not in old or old[key][1] != text):
                changes.symbols.append(
                    SymbolChange(path, definition, "modified" if key in old else "added")
                )
        changes.symbols.extend(
            SymbolChange(path, definition, "removed")
            for key, (definition, _) in old.items()
            if definition and key not in new
        )
    return changes


_Key = tuple[str, str, int] | None


def _own_texts(
    source: bytes, definitions: Sequence[Definition]
) -> dict[_Key, tuple[Definition | None, list[str]]]:
    """Each definition's lines without its members' or blank ones. None stands for the rest."""
    lines = source_lines(source)
    owners: list[list[_Key]] = [[None] for _ in lines]
    texts: dict[_Key, tuple[Definition | None, list[str]]] = {None: (None, [])}
    seen: dict[tuple[str, str], int] = {}
    for definition in definitions:
        if definition.kind in GROUPING_KINDS:
            continue
        identity = (definition.qualified_name, definition.kind)
        seen[identity] = seen.get(identity, 0) + 1  # overloads share a name
        key = (*identity, seen[identity])
        texts[key] = (definition, [])
        for index in range(definition.start_line - 1, min(definition.end_line, len(lines))):
            # A line that holds another definition's name belongs to both.
            other = texts[owners[index][0]][0]
            if other and other.line == index + 1:
                owners[index].append(key)
            else:
                owners[index] = [key]
    for line, keys in zip(lines, owners, strict=True):
        if line.strip():
            for owner in keys:
                texts[owner][1].append(line)
    return texts
