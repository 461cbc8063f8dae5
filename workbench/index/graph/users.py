"""One step of `impact`: the definitions that depend directly on a definition."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from workbench.index.graph.calls import calls_of, classes_built_by
from workbench.index.graph.mentions import Mentions
from workbench.index.graph.naming import is_test_path
from workbench.index.graph.subject import (
    Subject,
    SymbolId,
    family_of,
    id_of,
    innermost,
    names_its_class,
    targets_of,
)
from workbench.index.view import View
from workbench.languages.catalog import Located, Resolution
from workbench.languages.facts import CallSite, Definition, Use
from workbench.languages.table import language_of

FUNCTION_KINDS = frozenset({"function", "method"})
# What reading a file and asking for a name cost, where resolving one use costs 1.
WORK_PER_FILE = 2
WORK_PER_NAME = 10

Certainty = Literal["measured", "resolved", "name", "imports"]
Site = tuple[str, CallSite | Use]


class User(NamedTuple):
    located: Located
    certainty: Certainty


class _Sites:
    """The places that hold one name, by where they lead."""

    def __init__(self) -> None:
        self.by_target: defaultdict[SymbolId, list[Site]] = defaultdict(list)
        self.by_outside_type: defaultdict[str, list[Site]] = defaultdict(list)
        self.unresolved: list[Site] = []
        self.external: list[Site] = []

    def add(self, site: Site, resolution: Resolution) -> None:
        for target in targets_of(resolution):
            self.by_target[target].append(site)
        if resolution.confidence == "name" and not site[1].is_local:
            self.unresolved.append(site)
        elif resolution.outside_type:
            self.by_outside_type[resolution.outside_type].append(site)
        elif resolution.confidence == "external":
            self.external.append(site)


def whole_file(path: str, line: int = 1, column: int = 1) -> Located:
    """Stands for the code outside any definition."""
    name = os.path.basename(path)
    return Located(path, Definition(name, name, "file", line, column, line, line, "", -1))


class Users:
    def __init__(self, view: View) -> None:
        self._view = view
        self._resolver = view.catalog.resolver()
        self._mentions = Mentions(view)
        self._calls = cache(self._find_calls)
        self._other_uses = cache(self._find_other_uses)
        self._enclosing = cache(self._find_enclosing)
        self._followed_by_name: set[tuple[int, str]] = set()
        self._work = 0

    @property
    def work(self) -> int:
        """A measure of the time taken that is the same on every machine."""
        return self._work + WORK_PER_FILE * self._mentions.files_read

    def is_test(self, located: Located) -> bool:
        language = language_of(located.path)
        if language and language.tests_need_test_path and not self.is_test_file(located.path):
            return False
        return located.definition.is_test

    def is_test_file(self, path: str) -> bool:
        return is_test_path(path, self._view.tree.root)

    def tests_within(self, outer: Located) -> list[Located]:
        module, span = self._view.catalog.module(outer.path), outer.definition
        inside = (
            Located(outer.path, each)
            for each in (module.definitions if module else ())
            if span.kind == "file" or span.line < each.line <= span.end_line
        )
        return list(filter(self.is_test, inside))

    def name_only_calls(self, name: str) -> list[Site]:
        return self._calls(name).unresolved

    def of(self, symbol: Located) -> Iterator[User]:
        definition = symbol.definition
        if definition.kind not in FUNCTION_KINDS and self.is_test_file(symbol.path):
            yield from (User(test, "resolved") for test in self.tests_within(symbol))
        if definition.kind == "file" or self.is_test(symbol):
            return
        parent = self._parent(symbol)
        if parent.definition.kind in (*FUNCTION_KINDS, "test"):
            yield User(parent, "resolved")  # a closure may be handed on, never called by name
        if definition.is_local and not definition.is_member:
            yield from self._at(self._calls(definition.name).by_target[id_of(symbol)], "resolved")
            return
        subject = Subject(self._view, [symbol])
        prepared = [User(Located(*each), "resolved") for each in self._prepared_by(symbol)]
        yield from prepared
        classes = classes_built_by(self._view, symbol)
        yield from (User(each, "resolved") for each in classes)
        if definition.role == "fixture":
            return
        is_named = bool(prepared or classes)
        for sites in self._sites(symbol):
            is_named |= any(sites.by_target[each] for each in (id_of(symbol), *subject.bases))
            yield from self._among(sites, subject)
        # The language, a library or a test runner may call it without ever naming it.
        owner = self._resolver.owner(symbol)
        is_special = definition.name.startswith("__") and definition.name.endswith("__")
        is_implicit = is_special or (not is_named and definition.kind in FUNCTION_KINDS)
        if is_implicit and not classes and (owner or self.is_test_file(symbol.path)):
            yield User(owner or parent, "name")

    def of_removed(self, symbol: Located) -> Iterator[User]:
        """Nothing resolves to what is gone, yet its users are the ones that break."""
        for sites in self._sites(symbol):
            for site in (*sites.unresolved, *sites.external):
                if _still_seeks(site, symbol.path):
                    yield from self._at([site], "resolved")
            yield from self._at(sites.unresolved, "name")
        owner = symbol.definition.qualified_name.removesuffix(symbol.definition.name).rstrip(".:")
        module = self._view.catalog.module(symbol.path)
        for each in module.definitions if module and owner else ():
            if each.qualified_name == owner:
                yield User(Located(symbol.path, each), "name")  # an inherited one may now run

    def _sites(self, symbol: Located) -> list[_Sites]:
        name, is_member = symbol.definition.name, symbol.definition.is_member
        return [self._calls(name), self._other_uses(name, family_of(symbol.path), is_member)]

    def _among(self, sites: _Sites, subject: Subject) -> Iterator[User]:
        (own,), (family,) = subject.ids, subject.families
        yield from self._at(sites.by_target[own], "resolved")
        for base in subject.bases:
            dispatched = (site for site in sites.by_target[base] if not names_its_class(site[1]))
            yield from self._at(dispatched, "resolved")
        for outside_type, through_it in sites.by_outside_type.items():
            if outside_type in subject.outside_bases:
                yield from self._at(through_it, "name")
        for target, of_twin in sites.by_target.items():
            if are_twins(target, own):
                yield from self._at(of_twin, "name")
        # Every definition of one name has the same doubtful users, so once is enough.
        if (id(sites), family) not in self._followed_by_name:
            self._followed_by_name.add((id(sites), family))
            yield from self._at(sites.unresolved, "name")

    def _find_calls(self, name: str) -> _Sites:
        sites = _Sites()
        self._work += WORK_PER_NAME
        for path, site, resolution in calls_of(self._view, name):
            self._work += 1
            sites.add((path, site), resolution)
        return sites

    def _find_other_uses(self, name: str, family: str, is_member: bool) -> _Sites:
        sites = _Sites()
        defining = {path for path, _ in self._view.stored("definitions", name)}
        for path in self._view.catalog.files_mentioning(name):
            if family_of(path) == family:
                for use in self._mentions.of(
                    name, path, after_dot=is_member and path not in defining
                ):
                    self._work += 1
                    sites.add((path, use), self._resolver.resolve_use(path, use))
        return sites

    def _at(self, sites: Iterable[Site], certainty: Certainty) -> Iterator[User]:
        for path, site in sites:
            found = self._enclosing(path, site.caller_line or site.line)
            yield User(found or whole_file(path, site.line, site.column), certainty)

    def _find_enclosing(self, path: str, line: int) -> Located | None:
        self._work += 1
        found = innermost(self._view, path, line)
        return Located(path, found) if found else None

    def _parent(self, symbol: Located) -> Located:
        module, position = self._view.catalog.module(symbol.path), symbol.definition.parent
        if module and 0 <= position < len(module.definitions):
            return Located(symbol.path, module.definitions[position])
        return whole_file(symbol.path)

    def _prepared_by(self, set_up: Located) -> Iterable[tuple[str, Definition]]:
        view, path, language = self._view, set_up.path, language_of(set_up.path)
        if not (language and self.is_test_file(path)):
            return ()
        return language.prepared_by(
            path, set_up.definition, lambda: view.text(path), lambda: self._test_files, view.catalog
        )

    @cached_property
    def _test_files(self) -> list[str]:
        return list(filter(self.is_test_file, self._view.paths()))


def are_twins(one: SymbolId, other: SymbolId) -> bool:
    """One package may define a name once for each platform, in files of which one is built."""
    language = language_of(one.path)
    is_beside = one.path != other.path and os.path.dirname(one.path) == os.path.dirname(other.path)
    same_name = one.qualified_name == other.qualified_name
    return is_beside and same_name and language is not None and language.shares_packages


def _still_seeks(site: Site, home: str) -> bool:
    """Whether a use looks for its name in the file that it has left."""
    path, route = site[0], site[1].route
    if route is None or route.then:
        return False
    if route.kind != "import":
        return path == home
    names = os.path.splitext(home)[0].split("/")[-2:]
    return any(word in names for word in (*re.split(r"[/.]", route.source), *route.steps))
