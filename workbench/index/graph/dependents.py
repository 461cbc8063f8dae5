"""All that depends on some changed symbols, the surest and nearest first."""

import heapq
from collections import deque
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple, get_args

from workbench.index.graph.changes import SymbolChange
from workbench.index.graph.importers import MAX_FILES_ASKED, Importers
from workbench.index.graph.users import Certainty, DirectUsers, Users, whole_file
from workbench.index.view import View
from workbench.languages.catalog import Located
from workbench.languages.table import language_of

# `Users.work` counts this. In a large tree the search seldom ends, so it gives up sooner there.
MAX_WORK = 60_000
MAX_WORK_IN_A_LARGE_TREE = 6_000

CERTAINTIES: tuple[Certainty, ...] = get_args(Certainty)


class Dependent(NamedTuple):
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


class Dependents:
    def __init__(
        self,
        view: View,
        users: Users,
        changes: Iterable[SymbolChange],
        files: Iterable[str],
        depth: int,
    ) -> None:
        """Follow the users of changed symbols and `files`. `depth` bounds `nearby` alone."""
        self._users = users
        self.is_whole = True
        """False when the search gave up."""
        self._view = view
        self._depth = depth
        is_small = len(view.tree.files) <= MAX_FILES_ASKED
        self._max_work = MAX_WORK if is_small else MAX_WORK_IN_A_LARGE_TREE
        self._settled: dict[tuple[str, str, int], Dependent] = {}
        self._nearby: dict[tuple[str, str, int], Dependent] = {}
        self._queue: list[tuple[tuple[int, int], int, Dependent, Iterable[Located] | None]] = []
        """A symbol to settle, or a settled one with its doubtful users, which can wait."""
        self._arrivals = count()
        changed_files = dict.fromkeys(files, "")
        for path in changed_files:
            self._push(Dependent(whole_file(path), (), "resolved"))
        for path, definition, how in changes:
            changed_files[path] = changed_files.get(path) or definition.qualified_name
            start = Dependent(Located(path, definition), (), "resolved")
            if how == "removed":
                self._expand(start, self._users.of_removed(start.located))
            else:
                self._push(start)
        self._follow_uses()
        if self.is_whole or is_small:
            self._follow_imports(changed_files)

    def nearby(self) -> list[Dependent]:
        """The users within `depth` that are no tests."""
        users = (each for each in self._nearby.values() if each.via and not self._is_test(each))
        return sorted(users, key=lambda each: each.order)

    def tests(self) -> list[Dependent]:
        return sorted(filter(self._is_test, self._settled.values()), key=lambda each: each.order)

    def _is_test(self, dependent: Dependent) -> bool:
        located = dependent.located
        if located.definition.kind != "file":
            return self._users.is_test(located)
        # A script that checks as it runs, or tests in a form that the index does not know.
        language = language_of(located.path)
        if language is None or language.tests_need_test_path:
            return False
        return self._view.is_test_file(located.path) and not self._users.tests_within(located)

    def _push(self, dependent: Dependent) -> None:
        known = self._nearby.get(dependent.key)
        if len(dependent.via) <= self._depth and (known is None or dependent.order < known.order):
            self._nearby[dependent.key] = dependent
        if dependent.key not in self._settled:
            heapq.heappush(self._queue, (dependent.order, next(self._arrivals), dependent, None))

    def _spread(self, source: Dependent, users: Iterable[Located], certainty: Certainty) -> None:
        via = (*source.via, source.located.definition.qualified_name)
        weakest = max(certainty, source.certainty, key=CERTAINTIES.index)
        for located in users:
            self._push(Dependent(located, via, weakest))

    def _expand(self, source: Dependent, users: DirectUsers) -> None:
        self._spread(source, users.sure, "resolved")
        if source.via:
            order = source._replace(certainty="name").order
            heapq.heappush(self._queue, (order, next(self._arrivals), source, users.doubtful))
        else:
            self._spread(source, users.doubtful, "name")

    def _follow_uses(self) -> None:
        while self._queue:
            self._view.context.cancel.check()
            *_, dependent, doubtful = heapq.heappop(self._queue)
            if doubtful is None and dependent.key in self._settled:
                continue
            self._settled.setdefault(dependent.key, dependent)
            located = dependent.located
            if self._users.is_test(located) and located.definition.kind != "test":
                continue
            if dependent.via and self._users.work > self._max_work:
                self.is_whole = False
            elif doubtful is not None:
                self._spread(dependent, doubtful, "name")
            else:
                is_sure = dependent.certainty == "resolved"
                self._expand(dependent, self._users.of(located, may_parse=is_sure))

    def _follow_imports(self, changed_files: dict[str, str]) -> None:
        """Add the importers, since a file's own code runs on import and may use any unseen."""
        chains = {path: tuple(filter(None, [name])) for path, name in changed_files.items()}
        for each in self._settled.values():
            if each.located.definition.kind == "file":
                chains.setdefault(each.located.path, each.via)
        importers, queue = Importers(self._view), deque(chains)
        while queue:
            file = whole_file(queue.popleft())
            chain = chains[file.path]
            for located in self._users.tests_within(file) or [file]:
                dependent = Dependent(located, chain or (file.definition.name,), "imports")
                self._settled.setdefault(dependent.key, dependent)
            found = importers.of(file.path)
            self.is_whole &= found is not None
            for importer in found or ():
                if importer not in chains:
                    chains[importer] = (*chain, file.definition.name)
                    queue.append(importer)
