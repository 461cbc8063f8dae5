"""Remembering ast-grep's list of files for as long as no folder or ignore rule changes."""

import os
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from workbench.core.cancel import CancelToken
from workbench.files import ignore_rules
from workbench.files.layout import TreeLayout, scan_tree
from workbench.files.stamps import ABSENT

MAX_REMEMBERED_LISTS = 4

T = TypeVar("T")


class _Remembered(NamedTuple, Generic[T]):
    listed: T
    layout: Future[TreeLayout | None]


class ListingCache(Generic[T]):
    """Our own walk finds the folders to check. It runs beside the search, so nobody waits."""

    def __init__(self) -> None:
        self._known: dict[Hashable, _Remembered[T]] = {}
        self._scanner = ThreadPoolExecutor(1)
        self._cancel = CancelToken()

    def get(self, key: Hashable, root: Path, list_anew: Callable[[], T]) -> T:
        known = self._known.get(key)
        layout = known.layout.result() if known and not known.layout.exception() else None
        if known and layout and layout.holds():
            return known.listed
        started = time.time_ns()
        outer = (*ignore_rules.rules_above(root), *ignore_rules.rules_of_repository(root))
        rules = list(filter(os.path.exists, outer))
        listed = list_anew()
        if len(self._known) >= MAX_REMEMBERED_LISTS:
            self._known.clear()
        scan = self._scanner.submit(self._layout_as_of, started, rules, root)
        self._known[key] = _Remembered(listed, scan)
        return listed

    def close(self) -> None:
        self._cancel.cancel()
        self._scanner.shutdown()

    def _layout_as_of(self, started_ns: int, rules: list[str], root: Path) -> TreeLayout | None:
        """The tree's layout, or None where ast-grep may enter a folder that our walk skips."""
        layout, _ = scan_tree(str(root), str(root), self._cancel, started_ns)
        tops = map(Path, layout.repositories)
        if layout.set_apart or any(map(ignore_rules.has_own_excludes, tops)):
            return None
        # Outside a repository, only our walk follows git's rules.
        present = (path for path, signature in layout.outer_rules.items() if signature != ABSENT)
        has_rules = layout.ignore_files or any(not path.endswith("config") for path in present)
        if has_rules and str(root) not in layout.repositories:
            return None
        return layout if all(map(os.path.exists, rules)) else None
