"""Looking about in the index: each file's table of names, and a memory that breaks cycles."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TypeGuard

from workbench.languages.catalog import MAX_CACHED_MODULES, Catalog
from workbench.languages.facts import FILE, FIRST_FIELD, Definition, Link, Module
from workbench.languages.manifests import Manifests
from workbench.languages.walking.targets import Found, Outcome, Target

MAX_SEARCH_DEPTH = 48
MAX_SEARCH_STEPS = 5_000
MAX_REMEMBERED = 30_000

ANONYMOUS = "(anonymous)"


class NameTable:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.defined: dict[tuple[int, str], list[int]] = {}
        """The positions of definitions and fields, by owner and name. Locals are left out."""
        self.links: dict[tuple[int, str], list[Link]] = {}
        owners = module.owners
        for position, each in enumerate(module.definitions):
            if not each.is_local or position in owners:
                key = (owners.get(position, each.parent), each.name)
                self.defined.setdefault(key, []).append(position)
        for position, field in enumerate(module.fields, FIRST_FIELD):
            self.defined.setdefault((field.owner, field.name), []).append(position)
        for link in module.links:
            self.links.setdefault((link.owner, link.name), []).append(link)

    def owner(self, position: int) -> int:
        definitions = self.module.definitions
        if position < FIRST_FIELD:
            return self.module.owners.get(position, definitions[position].parent)
        return self.module.fields[position - FIRST_FIELD].owner

    def definition(self, position: int) -> Definition:
        definitions = self.module.definitions
        if position < FIRST_FIELD:
            return definitions[position]
        field = self.module.fields[position - FIRST_FIELD]
        name, line = field.name or ANONYMOUS, field.line
        parent = field.owner if field.owner < FIRST_FIELD else FILE
        owner = definitions[parent].qualified_name if parent != FILE else ""
        qualified = f"{owner}.{name}" if owner else name
        kind = "field" if field.name else "class"
        return Definition(
            name, qualified, kind, line, field.column, line, line, name, parent, is_member=True
        )

    def position_of(self, definition: Definition) -> int | None:
        name, line, column = definition.name, definition.line, definition.column
        if definition.kind == "field" or name == ANONYMOUS:
            places = [
                (each.name or ANONYMOUS, each.line, each.column) for each in self.module.fields
            ]
            wanted = (name, line, column)
            return FIRST_FIELD + places.index(wanted) if wanted in places else None
        listed = enumerate(self.module.definitions)
        return next((n for n, each in listed if each.line == line and each.column == column), None)


def _table_of(catalog: Catalog, path: str) -> NameTable:
    # A file that was skipped may hold anything.
    return NameTable(catalog.module(path) or Module([], [Link(FILE, "*", None)]))


class _TooIntricateError(Exception):
    pass


class Explorer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.manifests = Manifests(catalog.files_named, catalog.read_manifest)
        self.table = lru_cache(MAX_CACHED_MODULES)(partial(_table_of, catalog))
        self._memory: dict[Hashable, Target] = {}
        self._open: dict[Hashable, int] = {}
        self._shallowest_cycle = MAX_SEARCH_DEPTH
        self._steps = 0

    def bounded(self, find: Callable[[], Target]) -> Target:
        """Start a search. One that grows too long has an unknown end."""
        if len(self._memory) > MAX_REMEMBERED:
            self._memory.clear()
        self._open.clear()
        self._steps, self._shallowest_cycle = 0, MAX_SEARCH_DEPTH
        try:
            return find()
        except (_TooIntricateError, RecursionError):
            # A type that has no end would cost the next call of its members as much again.
            endless = (key for key in self._open if isinstance(key, tuple) and key[0] == "alias")
            self._memory |= dict.fromkeys(endless, Outcome.UNKNOWN)
            return Outcome.UNKNOWN

    def count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_SEARCH_STEPS:
            raise _TooIntricateError

    def remembered(self, key: Hashable, find: Callable[[], Target]) -> Target:
        """Search once for a key. A search that comes back to itself finds nothing there."""
        if (known := self._memory.get(key)) is not None:
            return known
        if key in self._open:
            self._shallowest_cycle = min(self._shallowest_cycle, self._open[key])
            return Outcome.MISSING
        depth = self._open[key] = len(self._open)
        self.count_step()
        if depth >= MAX_SEARCH_DEPTH:
            raise _TooIntricateError
        outer_cycle, self._shallowest_cycle = self._shallowest_cycle, MAX_SEARCH_DEPTH
        target = find()
        del self._open[key]
        # An answer that was cut short by a search still under way holds only within that search.
        if self._shallowest_cycle >= depth:
            self._memory[key] = target
        self._shallowest_cycle = min(outer_cycle, self._shallowest_cycle)
        return target

    def definition(self, found: Found) -> Definition:
        return self.table(found.path).definition(found.position)

    def is_a(self, target: Target, *kinds: str) -> TypeGuard[Found]:
        """Whether a target is a definition of one of these kinds."""
        return isinstance(target, Found) and self.definition(target).kind in kinds

    def definitions_named(self, name: str, files: Iterable[str]) -> list[Found]:
        return [
            Found(file, position)
            for file in files
            for position, each in enumerate(self.table(file).module.definitions)
            if each.name == name
        ]

    def files_defining(self, name: str, endings: str | tuple[str, ...]) -> list[str]:
        return [f for f in self.catalog.files_with("definitions", name) if f.endswith(endings)]

    def pick(self, path: str, positions: Sequence[int]) -> Target:
        """The one definition that a name means: among overloads, the implementation."""
        if len(positions) > 1:
            definition = self.table(path).definition
            positions = [p for p in positions if not definition(p).is_signature] or positions
        if len(positions) == 1:
            return Found(path, positions[0])
        return Outcome.UNKNOWN if positions else Outcome.MISSING

    def folders_above(self, path: str) -> Iterator[str]:
        """The folders from the one that holds a path up to the root."""
        while len(path) > len(self.catalog.root):
            path = os.path.dirname(path)
            yield path

    def holds(self, path: str) -> bool:
        return os.path.join(path, "").startswith(os.path.join(self.catalog.root, ""))
