"""What following a route takes in any language: tables of names, memory, and class members."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from typing import NamedTuple

import msgspec

from workbench.languages.catalog import MAX_CACHED_MODULES, Catalog
from workbench.languages.facts import FILE, Definition, Link, Module, Route

MAX_SEARCH_DEPTH = 60
MAX_SEARCH_STEPS = 20_000
MAX_REMEMBERED = 30_000


class Outcome(Enum):
    EXTERNAL = auto()
    UNKNOWN = auto()
    MISSING = auto()
    """Certainly not here, so the search may go on elsewhere."""


class Found(msgspec.Struct, frozen=True, gc=False):
    path: str
    position: int


class Namespace(msgspec.Struct, frozen=True, gc=False):
    """A file, a folder, or a module within a file."""

    path: str
    anchor: int = FILE


Target = Found | Namespace | Outcome


class NameTable(NamedTuple):
    module: Module
    defined: dict[tuple[int, str], list[int]]
    """The positions of definitions, by parent and name. Locals are left out."""
    links: dict[tuple[int, str], list[Link]]


def _table_of(catalog: Catalog, path: str) -> NameTable:
    # A file that was skipped may hold anything.
    module = catalog.module(path) or Module([], [Link(FILE, "*", None)])
    table = NameTable(module, {}, {})
    for position, each in enumerate(module.definitions):
        if not each.is_local:
            table.defined.setdefault((each.parent, each.name), []).append(position)
    for link in module.links:
        table.links.setdefault((link.owner, link.name), []).append(link)
    return table


class _TooIntricateError(Exception):
    pass


class Walker(ABC):
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.table = lru_cache(MAX_CACHED_MODULES)(partial(_table_of, catalog))
        self._memory: dict[Hashable, Target] = {}
        self._open: dict[Hashable, int] = {}
        self._shallowest_cycle = MAX_SEARCH_DEPTH
        self._steps = 0

    @abstractmethod
    def follow(self, path: str, route: Route | None) -> Target: ...

    def callee(self, path: str, route: Route) -> Target:
        if len(self._memory) > MAX_REMEMBERED:
            self._memory.clear()
        self._open.clear()
        self._steps, self._shallowest_cycle = 0, MAX_SEARCH_DEPTH
        try:
            return self.called(self.follow(path, route))
        except _TooIntricateError:
            return Outcome.UNKNOWN

    def called(self, target: Target) -> Target:
        """What calling a target means."""
        return target

    def remembered(self, key: Hashable, find: Callable[[], Target]) -> Target:
        """A search that comes back to itself finds nothing there."""
        if key in self._memory:
            return self._memory[key]
        if key in self._open:
            self._shallowest_cycle = min(self._shallowest_cycle, self._open[key])
            return Outcome.MISSING
        depth = self._open[key] = len(self._open)
        self._steps += 1
        if depth >= MAX_SEARCH_DEPTH or self._steps > MAX_SEARCH_STEPS:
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
        return self.table(found.path).module.definitions[found.position]

    def pick(self, path: str, positions: Sequence[int]) -> Target:
        """The one definition that a name means: among overloads, the implementation."""
        if len(positions) > 1:
            definitions = self.table(path).module.definitions
            positions = [p for p in positions if not definitions[p].is_signature] or positions
        if len(positions) == 1:
            return Found(path, positions[0])
        return Outcome.UNKNOWN if positions else Outcome.MISSING

    def folders_above(self, path: str) -> Iterator[str]:
        """From the folder that holds a path up to the root."""
        while len(path) > len(self.catalog.root):
            path = os.path.dirname(path)
            yield path

    def holds(self, path: str) -> bool:
        return os.path.join(path, "").startswith(os.path.join(self.catalog.root, ""))


class ClassWalker(Walker):
    """For languages whose classes hold their methods and inherit others."""

    def class_member(self, owner: Found, name: str) -> Target:
        def find() -> Target:
            table = self.table(owner.path)
            if name in table.module.fields.get(owner.position, ()):
                return Outcome.UNKNOWN
            own = self.pick(owner.path, table.defined.get((owner.position, name), ()))
            return self.inherited(owner, name) if own is Outcome.MISSING else own

        return self.remembered(("member", owner, name), find)

    def inherited(self, owner: Found, name: str) -> Target:
        """A base outside the index makes it unknown, since a subclass may supply the name."""
        results: list[Target] = []
        for route in self.table(owner.path).module.bases.get(owner.position, ()):
            if self.is_empty_base(route):
                continue
            base = self.follow(owner.path, route)
            if not (isinstance(base, Found) and self.definition(base).kind == "class"):
                results.append(Outcome.UNKNOWN)
                continue
            member = self.class_member(base, name)
            is_first = all(result is Outcome.MISSING for result in results)
            if is_first and isinstance(member, Found) and self._is_child(member, base):
                return member
            results.append(member)
        return agreed(results)

    def is_empty_base(self, route: Route | None) -> bool:
        return False

    def _is_child(self, member: Found, owner: Found) -> bool:
        return member.path == owner.path and self.definition(member).parent == owner.position

    def receiver_member(self, path: str, route: Route) -> Target:
        """`self.name` or `super().name`. Anything longer depends on a value."""
        if len(route.steps) != 1 or route.anchor == FILE:
            return Outcome.UNKNOWN
        find = self.class_member if route.kind == "self" else self.inherited
        return certain(find(Found(path, route.anchor), route.steps[0]))


def agreed(targets: Iterable[Target]) -> Target:
    """The one answer of several sources, leaving aside those that have none."""
    distinct = set(targets) - {Outcome.MISSING}
    if len(distinct) > 1:
        return Outcome.UNKNOWN
    return distinct.pop() if distinct else Outcome.MISSING


def certain(target: Target) -> Target:
    """For a name that ought to be there: its absence tells nothing."""
    return Outcome.UNKNOWN if target is Outcome.MISSING else target
