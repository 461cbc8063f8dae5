"""Every call that may mean a name, each with where it leads."""

import heapq
import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from workbench.index.indexing.reading import Source
from workbench.index.selections import mentioning
from workbench.index.view import View
from workbench.languages.catalog import Resolution
from workbench.languages.facts import CallSite, Definition, Module
from workbench.languages.table import LANGUAGES

DEFAULT_EXPORT = "default"
_CONSTRUCTORS = frozenset(name for each in LANGUAGES for name in each.constructor_names)


class ResolvedCall(NamedTuple):
    path: str
    site: CallSite
    resolution: Resolution


def calls_of(view: View, name: str) -> Iterator[ResolvedCall]:
    """Calls by the name or by an import alias; by a re-exported alias, only certain ones."""
    view.require(mentioning(name))
    aliases = _aliases(view.widened(), name)
    for alias in aliases:
        # A default import's line need not hold any word that we could look for.
        view.require(_WithDefaultImports() if alias == DEFAULT_EXPORT else mentioning(alias))
    resolve = view.catalog.resolver().resolve
    streams = [view.stored("calls", each) for each in (name, *aliases)]
    last = None
    for path, site in heapq.merge(*streams, key=lambda call: (call[0], call[1].offset)):
        if last != (last := (path, site.offset)):
            resolution = resolve(path, site)
            target = resolution.definition
            if name in (site.name, site.original, target and target.name):
                yield ResolvedCall(path, site, resolution)


def called_as(module: Module | None, definition: Definition) -> list[Definition]:
    """A constructor also runs when its class is called."""
    if module and definition.parent >= 0 and definition.name in _CONSTRUCTORS:
        return [definition, module.definitions[definition.parent]]
    return [definition]


def _aliases(view: View, name: str) -> list[str]:
    names = [name]
    for original in names:
        view.require(_Renaming(original))
        for _, alias in view.stored("aliases", original):
            if alias not in names:
                names.append(alias)
    return names[1:]


class _WithDefaultImports(msgspec.Struct, frozen=True):
    def wants(self, source: Source) -> bool:
        return source.language.has_default_exports


class _Renaming(msgspec.Struct, frozen=True):
    """The files that may pass a name on under another."""

    name: str

    def wants(self, source: Source) -> bool:
        if not mentioning(self.name).wants(source):
            return False
        renamed = re.escape(self.name.encode()) + rb"\s+as\s"
        return _WithDefaultImports().wants(source) or bool(re.search(renamed, source.text))
