"""One step of `impact`: the definitions that depend directly on a definition."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Literal, NamedTuple

from workbench.index.graph.calls import calls_of, classes_built_by
from workbench.index.graph.mentions import Mentions
from workbench.index.graph.subject import (
    Subject,
    SymbolId,
    id_of,
    innermost,
    names_its_class,
    targets_of,
)
from workbench.index.view import View
from workbench.languages.catalog import Located, Resolution
from workbench.languages.facts import CallSite, Definition, Use
from workbench.languages.table import family_of, language_of

FUNCTION_KINDS = frozenset({"function", "method"})
# What each step costs, where resolving one use costs 1.
WORK_PER_FILE_READ = 1
WORK_PER_FILE_LOADED = 5
WORK_PER_NAME = 10

Certainty = Literal["measured", "resolved", "name", "imports"]
Site = tuple[str, CallSite | Use]


class DirectUsers(NamedTuple):
    """Both are lazy, since finding where a use stands means loading its file."""

    sure: Iterable[Located] = ()
    doubtful: Iterable[Located] = ()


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
    """Make the definition that stands for a file's code outside any other."""
    name = os.path.basename(path)
    return Located(path, Definition(name, name, "file", line, column, line, line, "", -1))


class Users:
    def __init__(self, view: View) -> None:
        self._view = view
        self._resolver = view.catalog.resolver()
        self._mentions = Mentions(view)
        self._calls = cache(self._find_calls)
        self._other_uses: dict[tuple[str, str, bool], _Sites] = {}
        self._definers = cache(self._find_definers)
        self._definitions_by_line = cache(self._find_definitions_by_line)
        self._followed_by_name: set[tuple[int, str]] = set()
        self._work = 0

    @property
    def work(self) -> int:
        """A measure of the time taken that is the same on every machine."""
        return self._work + WORK_PER_FILE_READ * self._mentions.files_read

    def close(self) -> None:
        self._mentions.close()
        self._other_uses.clear()
        self._definitions_by_line.cache_clear()

    def is_test(self, located: Located) -> bool:
        return located.definition.is_test and self.may_hold_tests(located.path)

    def may_hold_tests(self, path: str) -> bool:
        language = language_of(path)
        return not (language and language.tests_need_test_path) or self._view.is_test_file(path)

    def tests_within(self, outer: Located) -> list[Located]:
        span = outer.definition
        inside = (
            Located(outer.path, each)
            for each in self._view.definitions_in(outer.path)
            if span.kind == "file" or span.line < each.line <= span.end_line
        )
        return list(filter(self.is_test, inside))

    def name_only_calls(self, name: str) -> list[Site]:
        return self._calls(name).unresolved

    def of(self, symbol: Located, *, may_parse: bool) -> DirectUsers:
        definition, sure = symbol.definition, []
        if definition.kind not in FUNCTION_KINDS and self._view.is_test_side(symbol.path):
            sure += self.tests_within(symbol)
        if definition.kind == "file" or self.is_test(symbol):
            return DirectUsers(sure)
        parent = self._parent(symbol)
        if parent.definition.kind in (*FUNCTION_KINDS, "test"):
            sure.append(parent)  # a closure may be handed on, never called by name
        if definition.is_local and not definition.is_member:
            return DirectUsers(
                [*sure, *self._at(self._calls(definition.name).by_target[id_of(symbol)])]
            )
        sure += map(Located._make, self._prepared_by(symbol))
        classes = classes_built_by(self._view, symbol)
        if definition.role == "fixture":
            return DirectUsers(sure)
        subject, owner = Subject(self._view, [symbol]), self._resolver.owner(symbol)
        all_sites = [self._calls(definition.name), self._uses(symbol, owner, may_parse)]
        naming = [site for sites in all_sites for site in _leading_to(sites, subject)]
        doubtful = [self._at(self._perhaps_meaning(sites, subject)) for sites in all_sites]
        # The language, a library or a test runner may call it without ever naming it.
        is_special = definition.name.startswith("__") and definition.name.endswith("__")
        is_implicit = is_special or (not (sure or naming) and definition.kind in FUNCTION_KINDS)
        if is_implicit and not classes and (owner or self._view.is_test_side(symbol.path)):
            doubtful.append(iter([owner or parent]))
        return DirectUsers(chain(sure, classes, self._at(naming)), chain(*doubtful))

    def of_removed(self, symbol: Located) -> DirectUsers:
        """Find the users of a removed symbol, to which nothing resolves any more."""
        path, definition = symbol
        all_sites = [self._calls(definition.name), self._uses(symbol, None, may_parse=True)]
        unresolved = [site for sites in all_sites for site in sites.unresolved]
        external = [site for sites in all_sites for site in sites.external]
        orphans = [site for site in unresolved + external if _still_seeks(site, path)]
        # In place of a method, an inherited one may now run.
        owner = definition.qualified_name.removesuffix(definition.name).rstrip(".:")
        present = self._definitions_by_line(path).values()
        owners = [Located(path, each) for each in present if each.qualified_name == owner]
        return DirectUsers(self._at(orphans), chain(self._at(unresolved), owners))

    def _perhaps_meaning(self, sites: _Sites, subject: Subject) -> Iterator[Site]:
        (own,), (family,) = subject.ids, subject.families
        for outside_type, through_it in sites.by_outside_type.items():
            if outside_type in subject.outside_ancestors:
                yield from through_it
        for target, of_target in list(sites.by_target.items()) if _may_have_twins(own) else ():
            if target.qualified_name == own.qualified_name and are_twins(target, own):
                yield from of_target
        # Every definition of one name has the same doubtful users, so once is enough.
        if (id(sites), family) not in self._followed_by_name:
            self._followed_by_name.add((id(sites), family))
            yield from sites.unresolved

    def _find_calls(self, name: str) -> _Sites:
        sites = _Sites()
        self._work += WORK_PER_NAME
        for path, site, resolution in calls_of(self._view, name):
            self._work += 1
            sites.add((path, site), resolution)
        return sites

    def _uses(self, symbol: Located, owner: Located | None, may_parse: bool) -> _Sites:
        """The uses that are no calls. A plain method is sought only where its class is named."""
        path, definition = symbol
        name, is_member, family = definition.name, definition.is_member, family_of(path)
        is_plain_method = definition.kind == "method" and definition.role != "property"
        words = f"{name} {owner.definition.name}" if owner and is_plain_method else name
        if (key := (words, family, is_member)) not in self._other_uses:
            sites = self._other_uses[key] = _Sites()
            self._work += WORK_PER_NAME
            for file in self._view.catalog.files_mentioning(words):
                if family_of(file) != family:
                    continue
                after_dot = is_member and file not in self._definers(name)
                for use in self._mentions.of(name, file, after_dot=after_dot, may_parse=may_parse):
                    self._work += 1
                    sites.add((file, use), self._resolver.resolve_use(file, use))
        return self._other_uses[key]

    def _find_definers(self, name: str) -> set[str]:
        paths = set(self._view.catalog.files_with("definitions", name))
        self._work += len(paths)
        return paths

    def _at(self, sites: Iterable[Site]) -> Iterator[Located]:
        for path, site in sites:
            self._work += 1
            caller = self._definitions_by_line(path).get(site.caller_line)
            is_caller = caller and caller.qualified_name == site.caller
            found = caller if is_caller else innermost(self._view, path, site.line)
            yield Located(path, found) if found else whole_file(path, site.line, site.column)

    def _find_definitions_by_line(self, path: str) -> dict[int, Definition]:
        self._work += WORK_PER_FILE_LOADED
        return {each.line: each for each in self._view.definitions_in(path)}

    def _parent(self, symbol: Located) -> Located:
        definitions, position = self._view.definitions_in(symbol.path), symbol.definition.parent
        if 0 <= position < len(definitions):
            return Located(symbol.path, definitions[position])
        return whole_file(symbol.path)

    def _prepared_by(self, set_up: Located) -> Iterable[tuple[str, Definition]]:
        view, path, language = self._view, set_up.path, language_of(set_up.path)
        if not (language and self._view.is_test_side(path)):
            return ()
        return language.prepared_by(
            path, set_up.definition, lambda: view.text(path), lambda: self._test_files, view.catalog
        )

    @cached_property
    def _test_files(self) -> list[str]:
        return list(filter(self._view.is_test_side, self._view.paths()))


def _leading_to(sites: _Sites, subject: Subject) -> Iterator[Site]:
    (own,) = subject.ids
    yield from sites.by_target[own]
    # Working out the bases is costly, and of no use unless another definition is named.
    if any(found and target != own for target, found in sites.by_target.items()):
        for base in subject.bases:
            yield from (site for site in sites.by_target[base] if not names_its_class(site[1]))


def are_twins(one: SymbolId, other: SymbolId) -> bool:
    """Whether one package defines both, once for each platform, of which one is built."""
    is_beside = one.path != other.path and os.path.dirname(one.path) == os.path.dirname(other.path)
    return is_beside and one.qualified_name == other.qualified_name and _may_have_twins(one)


def _may_have_twins(symbol: SymbolId) -> bool:
    language = language_of(symbol.path)
    return language is not None and language.shares_packages


def _still_seeks(site: Site, home: str) -> bool:
    """Whether a use looks for its name in the file that it has left."""
    path, route = site[0], site[1].route
    if route is None or route.then:
        return False
    if route.kind != "import":
        return path == home
    names = os.path.splitext(home)[0].split("/")[-2:]
    return any(word in names for word in (*re.split(r"[/.]", route.source), *route.steps))
