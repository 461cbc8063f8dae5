"""Calls and imports that a change left pointing at something it removed.

One is dangling when it leads nowhere now, and somewhere once the removed names are put back.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

from workbench.audit.model import AuditCode, decoded
from workbench.audit.removals import Removal
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.index.engine import ask
from workbench.index.selections import Mentioning
from workbench.index.view import View
from workbench.journal.records import AuditFinding
from workbench.languages.catalog import Catalog
from workbench.languages.facts import Module
from workbench.languages.routes import Route
from workbench.languages.table import language_of
from workbench.languages.walking.targets import Found, Instance, Namespace, Outcome, Target
from workbench.languages.walking.walker import Walker

MAX_FINDINGS_PER_NAME = 20


class _Use(NamedTuple):
    name: str
    verb: str
    line: int
    route: Route


class _RestoredCatalog:
    def __init__(self, catalog: Catalog, removals: dict[str, Removal]) -> None:
        self._catalog = catalog
        self._removals = removals
        self._deleted = [path for path, each in removals.items() if each.is_deleted]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._catalog, name)

    def has_source(self, path: str) -> bool:
        return path in self._removals or self._catalog.has_source(path)

    def sources_in(self, folder: str) -> Sequence[str]:
        deleted = (path for path in self._deleted if os.path.dirname(path) == folder)
        return [*self._catalog.sources_in(folder), *deleted]

    def folders_named(self, name: str) -> Sequence[str]:
        folders = (os.path.dirname(path) for path in self._deleted)
        emptied = (folder for folder in folders if os.path.basename(folder) == name)
        return list(dict.fromkeys([*self._catalog.folders_named(name), *emptied]))

    def files_named(self, name: str) -> Sequence[str]:
        deleted = (path for path in self._deleted if os.path.basename(path) == name)
        return [*self._catalog.files_named(name), *deleted]

    def module(self, path: str) -> Module | None:
        return self._removals[path].module if path in self._removals else self._catalog.module(path)


def dangling_references(context: Context, removals: dict[str, Removal]) -> list[AuditFinding]:
    root = str(context.roots.project)
    return ask(context, root, lambda view: Response(_findings(view, removals), "")).data or []


def _findings(view: View, removals: dict[str, Removal]) -> list[AuditFinding]:
    names = {name for each in removals.values() for name in each.names}
    view.require(Mentioning(tuple(sorted(names))))
    restored = cast(Catalog, _RestoredCatalog(view.catalog, removals))
    walkers: dict[str, tuple[Walker, Walker]] = {}
    found: dict[str, list[tuple[str, _Use]]] = {}
    for path in sorted({path for name in names for path in view.catalog.files_mentioning(name)}):
        view.context.cancel.check()
        language = language_of(path)
        if language is None or path in view.tree.pending:
            continue
        if language.name not in walkers:
            walkers[language.name] = language.walker(view.catalog), language.walker(restored)
        now, then = walkers[language.name]
        for use in _uses(view, path, names):
            if _dangles(path, use.route, now, then, removals):
                found.setdefault(use.name, []).append((path, use))
    return [finding for name, uses in found.items() for finding in _worded(name, uses)]


def _uses(view: View, path: str, names: set[str]) -> Iterator[_Use]:
    if (module := view.catalog.module(path)) is None:
        return
    for link in module.links:
        if link.route and link.route.kind != "definition":
            spelt = [*re.findall(r"[\w-]+", link.route.source), *link.route.steps]
            if name := next((word for word in reversed(spelt) if word in names), None):
                yield _Use(name, "imported", _line_naming(view.text(path), name), link.route)
    for call in view.index.store.calls_in(view.tree.files[path].content):
        if call.route and (called := call.original or call.name) in names:
            yield _Use(called, "called", call.line, call.route)


def _dangles(
    path: str, route: Route, now: Walker, then: Walker, removals: dict[str, Removal]
) -> bool:
    target = _callee(now, path, route)
    if not isinstance(target, Outcome) or not isinstance(
        was := _callee(then, path, route), Found | Namespace
    ):
        return False
    if target is Outcome.EXTERNAL:
        # A builtin may take over a name. A deleted module only looks like a library.
        return was.path in removals and removals[was.path].is_deleted and route.kind != "scope"
    return not (isinstance(was, Found) and _may_be_inherited(then, was))


def _callee(walker: Walker, path: str, route: Route) -> Target:
    return walker.bounded(lambda: walker.callee(path, route))


def _may_be_inherited(walker: Walker, member: Found) -> bool:
    """Whether its owner has a base outside the project, which may supply the name."""
    owners = [Found(member.path, walker.definition(member).parent)]
    for owner in owners:
        for route in walker.table(owner.path).module.bases.get(owner.position, ()):
            base = walker.bounded(partial(walker.follow, owner.path, route))
            if not isinstance(base, Instance):
                return True
            if base.type.bare() not in owners:
                owners.append(base.type.bare())
    return False


def _line_naming(source: bytes, name: str) -> int:
    """The index keeps no line of an import, which is mostly the name's first mention in code."""
    mention = re.compile(rf"(?!\s*(?:#|//|/?\*|\"\"\")).*\b{re.escape(name)}\b")
    lines = enumerate(decoded(source).split("\n"), 1)
    return next((number for number, line in lines if mention.match(line)), 1)


def _worded(name: str, uses: list[tuple[str, _Use]]) -> Iterator[AuditFinding]:
    places = list({(path, use.line): use.verb for path, use in uses}.items())
    for number, ((path, line), verb) in enumerate(places[:MAX_FINDINGS_PER_NAME], 1):
        rest = len(places) - number if number == MAX_FINDINGS_PER_NAME else 0
        message = f"{name} was removed but is still {verb}"
        message += f", here and in {count(rest, 'more place')}" if rest else ""
        yield AuditCode.DANGLING_REFERENCE.at(path, line, name, message)
