"""Paths by their folder or base name, kept up to date so that one new file costs no sorting."""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


class PathGroups:
    """Built when first asked, since most one-shot commands never ask."""

    def __init__(self, key: Callable[[str], str], paths: Iterable[str]) -> None:
        self._key = key
        self._paths = paths
        """A live view of the paths."""
        self._groups: defaultdict[str, list[str]] | None = None

    def get(self, key: str) -> Sequence[str]:
        if self._groups is None:
            self._groups = defaultdict(list)
            for path in sorted(self._paths):
                self._groups[self._key(path)].append(path)
        return self._groups.get(key, ())

    def add(self, path: str) -> None:
        if self._groups is not None:
            insort(self._groups[self._key(path)], path)

    def remove(self, path: str) -> None:
        if self._groups is not None:
            self._groups[self._key(path)].remove(path)
