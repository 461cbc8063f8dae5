"""All that some changed symbols reach, the surest and nearest first."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple, get_args

from workbench.index.graph.changes import SymbolChange
from workbench.index.graph.users import Certainty, User, Users, whole_file
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.table import language_of

# Each keeps an answer about a large codebase within a second. `Users.work` counts the work.
MAX_WORK = 20_000
MAX_FILES_FOR_IMPORTS = 1500

CERTAINTIES: tuple[Certainty, ...] = get_args(Certainty)


class Reached(NamedTuple):
    located: Located
    via: tuple[str, ...]
    """From the changed symbol to the one that this uses."""
    certainty: Certainty
    """That of the chain's weakest step."""

    @property
    def order(self) -> tuple[int, int]:
        return CERTAINTIES.index(self.certainty), len(self.via)

    @property
    def key(self) -> tuple[str, str, int]:
        path, definition = self.located
        return path, definition.qualified_name, 0 if definition.kind == "file" else definition.line


class Reach:
    def __init__(
        self, view: View, changes: Iterable[SymbolChange], files: Iterable[str], depth: int
    ) -> None:
        """`files` changed outside any symbol. `depth` bounds `nearby` alone."""
        self.users = Users(view)
        self.is_whole = True
        """False when the search gave up."""
        self._view = view
        self._depth = depth
        self._settled: dict[tuple[str, str, int], Reached] = {}
        self._nearby: dict[tuple[str, str, int], Reached] = {}
        self._queue: list[tuple[tuple[int, int], int, Reached]] = []
        self._arrivals = count()
        changed_files = dict.fromkeys(files, "")
        for path in changed_files:
            self._push(Reached(whole_file(path), (), "resolved"))
        for path, definition, how in changes:
            changed_files[path] = changed_files.get(path) or definition.qualified_name
            start = Reached(Located(path, definition), (), "resolved")
            if how == "removed":
                self._spread(start, self.users.of_removed(start.located))
            else:
                self._push(start)
        self._follow_uses()
        self._follow_imports(changed_files)

    def nearby(self) -> list[Reached]:
        """The users within `depth` that are no tests."""
        users = (each for each in self._nearby.values() if each.via and not self._is_test(each))
        return sorted(users, key=lambda each: each.order)

    def tests(self) -> list[Reached]:
        return sorted(filter(self._is_test, self._settled.values()), key=lambda each: each.order)

    def _is_test(self, reached: Reached) -> bool:
        located = reached.located
        if located.definition.kind != "file":
            return self.users.is_test(located)
        # A script that checks as it runs, or tests in a form that the index does not know.
        language = language_of(located.path)
        is_script = language is not None and not language.tests_need_test_path
        return (
            is_script
            and self.users.is_test_file(located.path)
            and not self.users.tests_within(located)
        )

    def _push(self, reached: Reached) -> None:
        known = self._nearby.get(reached.key)
        if len(reached.via) <= self._depth and (known is None or reached.order < known.order):
            self._nearby[reached.key] = reached
        if reached.key not in self._settled:
            heapq.heappush(self._queue, (reached.order, next(self._arrivals), reached))

    def _spread(self, source: Reached, users: Iterable[User]) -> None:
        via = (*source.via, source.located.definition.qualified_name)
        for located, certainty in users:
            self._push(
                Reached(located, via, max(certainty, source.certainty, key=CERTAINTIES.index))
            )

    def _follow_uses(self) -> None:
        while self._queue:
            self._view.context.cancel.check()
            *_, reached = heapq.heappop(self._queue)
            if reached.key in self._settled:
                continue
            self._settled[reached.key] = reached
            if self.users.work <= MAX_WORK or not reached.via:
                self._spread(reached, self.users.of(reached.located))
            elif not self._is_test(reached):
                self.is_whole = False

    def _follow_imports(self, changed_files: dict[str, str]) -> None:
        """Code outside any definition runs on import, and any code may be reached unseen."""
        chains = {path: tuple(filter(None, [name])) for path, name in changed_files.items()}
        for each in self._settled.values():
            if each.located.definition.kind == "file":
                chains.setdefault(each.located.path, each.via)
        if chains and len(self._view.tree.files) > MAX_FILES_FOR_IMPORTS:
            self.is_whole = False
        elif chains:
            for reached in self._importing_tests(chains):
                self._settled.setdefault(reached.key, reached)

    def _importing_tests(self, chains: dict[str, tuple[str, ...]]) -> Iterator[Reached]:
        importers = self._importers()
        queue = deque(chains)
        while queue:
            path = queue.popleft()
            file = whole_file(path)
            for located in self.users.tests_within(file) or [file]:
                yield Reached(located, chains[path] or (file.definition.name,), "imports")
            for importer in importers[path]:
                if importer not in chains:
                    chains[importer] = (*chains[path], file.definition.name)
                    queue.append(importer)

    def _importers(self) -> defaultdict[str, list[str]]:
        view, importers = self._view, defaultdict[str, list[str]](list)
        for path in view.paths():
            view.context.cancel.check()
            language = language_of(path)
            loaded = language.loaded_for_tests(path, view.catalog) if language else ()
            for imported in (*view.catalog.resolver().imported_files(path), *loaded):
                importers[imported].append(path)
        return importers
