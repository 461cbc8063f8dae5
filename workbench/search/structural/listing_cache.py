"""Remembering ast-grep's list of files, so that only the folders that changed are listed again."""

import os
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from workbench.core.cancel import CancelToken
from workbench.files import ignore_rules
from workbench.files.inventory import folders_above
from workbench.files.layout import TreeLayout, are_unchanged, scan_tree
from workbench.files.stamps import ABSENT, current_signature
from workbench.search.structural.listing import Listed

MAX_REMEMBERED_LISTS = 4
# Each is a glob on ast-grep's command line.
MAX_SPARED_FOLDERS = 500

T = TypeVar("T")

_Lister = Callable[[list[str]], Listed]
"""Lists the root without some folders, which are given relative to it."""


class _Remembered(NamedTuple):
    listed: Listed
    layout: Future[TreeLayout | None]


class ListingCache:
    """Our own walk finds the folders to check. The first runs beside the search."""

    def __init__(self) -> None:
        self._known: dict[Hashable, _Remembered] = {}
        self._scanner = ThreadPoolExecutor(1)
        self._cancel = CancelToken()

    def get(self, key: Hashable, root: Path, list_files: _Lister) -> Listed:
        known = self._known.get(key)
        layout = known.layout.result() if known and not known.layout.exception() else None
        if known and layout and (current := self._updated(known, layout, str(root), list_files)):
            self._known[key] = current
            return current.listed
        started = time.time_ns()
        outer = (*ignore_rules.rules_above(root), *ignore_rules.rules_of_repository(root))
        rules = list(filter(os.path.exists, outer))
        listed = list_files([])
        if len(self._known) >= MAX_REMEMBERED_LISTS:
            self._known.clear()
        scan = self._scanner.submit(self._layout_as_of, started, rules, root)
        self._known[key] = _Remembered(listed, scan)
        return listed

    def close(self) -> None:
        self._cancel.cancel()
        self._scanner.shutdown()

    def _updated(
        self, known: _Remembered, layout: TreeLayout, root: str, list_files: _Lister
    ) -> _Remembered | None:
        """The list as it is now, or None where a change may bear on the other folders too."""
        changed = [path for path, was in layout.folders.items() if current_signature(path) != was]
        if not changed:
            return known if are_unchanged(layout.outer_rules | layout.ignore_files) else None
        entered = {*changed, *folders_above(changed)}
        spared = [p for p in layout.folders if p.rpartition("/")[0] in entered and p not in entered]
        # ast-grep takes a `.jj` for a repository too, which our walk does not note.
        has_jj = any(os.path.lexists(f"{path}/.jj") for path in changed if path != root)
        if has_jj or not 0 < len(spared) <= MAX_SPARED_FOLDERS:
            return None
        fresh, _ = scan_tree(root, root, self._cancel, without=spared)
        names = [os.path.relpath(path, root) for path in spared]
        listed = list_files(names)
        rules = layout.outer_rules | layout.ignore_files
        has_new_rules = (fresh.outer_rules | fresh.ignore_files).keys() - rules.keys()
        repositories = layout.repositories & entered
        if has_new_rules or fresh.repositories != repositories or not are_unchanged(rules):
            return None
        folders = _within(layout.folders, spared) | fresh.folders
        files = _within(known.listed.files, names) | listed.files
        unreadable = _within(known.listed.unreadable, names) | listed.unreadable
        scan: Future[TreeLayout | None] = Future()
        scan.set_result(None if fresh.set_apart else replace(layout, folders=folders))
        return _Remembered(Listed(dict(sorted(files.items())), unreadable), scan)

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


def _within(by_path: dict[str, T], folders: list[str]) -> dict[str, T]:
    prefixes = tuple(f"{lead}{folder}/" for folder in folders for lead in ("", "./"))
    return {path: each for path, each in by_path.items() if f"{path}/".startswith(prefixes)}
