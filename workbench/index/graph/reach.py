"""Following resolved calls backwards from some symbols."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.index.graph.calls import ResolvedCall, called_as, calls_of
from workbench.index.graph.changes import SymbolChange
from workbench.index.graph.naming import is_test_path
from workbench.index.view import View
from workbench.languages.facts import Definition
from workbench.languages.table import language_of

MAX_SYMBOLS = 10_000

_FUNCTIONS = frozenset({"function", "method"})


class Reached(NamedTuple):
    path: str
    definition: Definition
    via: tuple[str, ...]
    """From the changed symbol to the one that this calls."""
    is_test: bool


class Reach:
    """Breadth first, so each symbol comes with its shortest chain."""

    def __init__(self, view: View, changes: Iterable[SymbolChange], depth: int) -> None:
        self.changed: list[Reached] = []
        self.callers: list[Reached] = []
        self.name_only_calls: set[tuple[str, int]] = set()
        """Of the symbols within `depth`."""
        self.gave_up = False
        self._view = view
        self._calls: dict[str, list[ResolvedCall]] = {}
        self._seen: set[tuple[str, str, int]] = set()
        queue: deque[tuple[Reached, bool]] = deque()
        for path, definition, how in changes:
            self._seen.add((path, definition.qualified_name, definition.line))
            self.changed.append(Reached(path, definition, (), self._is_test(path, definition)))
            queue.append((self.changed[-1], how == "removed"))
        while queue and not self.gave_up:
            view.context.cancel.check()
            callee, removed = queue.popleft()
            via = (*callee.via, callee.definition.qualified_name)
            for path, caller in self._callers_of(callee, removed, len(callee.via) < depth):
                if (key := (path, caller.qualified_name, caller.line)) not in self._seen:
                    self._seen.add(key)
                    self.callers.append(Reached(path, caller, via, self._is_test(path, caller)))
                    queue.append((self.callers[-1], False))
            self.gave_up = len(self.callers) > MAX_SYMBOLS

    def _callers_of(
        self, callee: Reached, removed: bool, counting: bool
    ) -> Iterator[tuple[str, Definition]]:
        path, definition = callee.path, callee.definition
        if definition.kind == "file":
            return
        module = None if removed else self._view.catalog.module(path)
        if module and definition.parent >= 0:
            owner = module.definitions[definition.parent]
            if owner.kind in _FUNCTIONS:
                yield path, owner  # a closure may be handed on, never called by name
        if module and not callee.is_test:
            yield from self._prepared_by(path, definition)
        for each in called_as(module, definition):
            has_namesake = removed and bool(self._view.definitions(each.name))
            for call in self._calls_of(each.name):
                confidence, target_path, target = call.resolution[:3]
                same = target and target.qualified_name == each.qualified_name
                # Nothing resolves to what is gone, yet its callers are the ones that break.
                is_orphan = removed and _may_mean(call, path, each)
                if is_orphan and has_namesake:
                    is_orphan = _looks_in(call, path)
                if is_orphan or (same and target_path == path):
                    yield call.path, self._enclosing(call)
                elif confidence == "name" and counting:
                    self.name_only_calls.add((call.path, call.site.offset))

    def _prepared_by(self, path: str, set_up: Definition) -> Iterable[tuple[str, Definition]]:
        view, language = self._view, language_of(path)
        if not (language and is_test_path(path, view.tree.root)):
            return ()

        def test_files() -> list[str]:
            return [each for each in view.paths() if is_test_path(each, view.tree.root)]

        return language.prepared_by(path, set_up, lambda: view.text(path), test_files, view.catalog)

    def _calls_of(self, name: str) -> list[ResolvedCall]:
        if name not in self._calls:
            self._calls[name] = list(calls_of(self._view, name))
        return self._calls[name]

    def _enclosing(self, call: ResolvedCall) -> Definition:
        """The definition that makes the call; at the top level, the file."""
        site = call.site
        if site.caller and (module := self._view.catalog.module(call.path)):
            for each in module.definitions:
                if each.line == site.caller_line and each.qualified_name == site.caller:
                    return each
        name = os.path.basename(call.path)
        return Definition(name, name, "file", site.line, site.column, site.line, site.line, "", -1)

    def _is_test(self, path: str, definition: Definition) -> bool:
        in_test_file = is_test_path(path, self._view.tree.root)
        if definition.kind == "file":
            return in_test_file  # such as an `it(...)` callback
        language = language_of(path)
        needs_test_path = language is not None and language.tests_need_test_path
        return definition.is_test and (in_test_file or not needs_test_path)


def _may_mean(call: ResolvedCall, path: str, removed: Definition) -> bool:
    homes = (None, "self", "this", "Self", *re.split(r"[/.:]+", f"{path}/{removed.qualified_name}"))
    # An import of a file that is gone leads outside the index.
    unknown = ("name",) if os.path.exists(path) else ("name", "external")
    return call.resolution.confidence in unknown and call.site.qualifier in homes


def _looks_in(call: ResolvedCall, path: str) -> bool:
    """Whether the call still seeks its name in the file that it was moved from."""
    route = call.site.route
    if route is None:
        return False
    if route.kind != "import":
        return route.kind == "scope" or call.path == path
    homes = os.path.splitext(path)[0].split("/")[-2:]
    return any(word in homes for word in (*re.split(r"[/.]", route.source), *route.steps))
