"""How many files use each definition, judged from names alone so that it is quick."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

from workbench.index.storage.store import NameColumn
from workbench.index.storage.used_names import ANYWHERE, MEMBER, NEARBY
from workbench.index.view import View

MAX_REMEMBERED_PATHS = 16
FILES_PER_READ = 200


class Usage:
    """What some files use."""

    def __init__(self, view: View, paths: Sequence[str]) -> None:
        by_folder: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            by_folder[os.path.dirname(path)].append(path)
        above_root = os.path.dirname(view.tree.root)
        # Files are asked about in order, so only the last few are worth their memory.
        self._in_folder = lru_cache(MAX_REMEMBERED_PATHS)(partial(_used_in, view, by_folder))
        self._words_of = lru_cache(MAX_REMEMBERED_PATHS)(partial(_words_of, above_root))
        self._everywhere: Counter[str] = Counter()
        for used in stored_by_file(view, "used", paths):
            self._everywhere.update(used.split("\n"))
        self._origins: defaultdict[str, list[str]] = defaultdict(list)
        for entry in self._everywhere:
            origin, _, name = entry.partition(":")
            self._origins[name].append(origin)

    def of(self, path: str, name: str) -> int:
        """Count a name's users. An import counts only if its last word is in the path."""
        users = 0
        for origin in self._origins.get(name, ()):
            if origin == NEARBY:
                users += self._in_folder(os.path.dirname(path))[f"{NEARBY}:{name}"]
            elif origin == ANYWHERE or origin in self._words_of(path):
                users += self._everywhere[f"{origin}:{name}"]
        return users

    def of_member(self, name: str) -> int:
        return self._everywhere[f"{MEMBER}:{name}"] + self._everywhere[f"{ANYWHERE}:{name}"]


def _used_in(view: View, by_folder: Mapping[str, list[str]], folder: str) -> Counter[str]:
    used = stored_by_file(view, "used", by_folder.get(folder, ()))
    return Counter("\n".join(used).split("\n"))


def _words_of(above_root: str, path: str) -> set[str]:
    relative = path.removeprefix(above_root).replace("-", "_")
    return {"crate", "super", *re.findall(r"\w+", relative), *re.findall(r"[^\W_]+", relative)}


def stored_by_file(view: View, column: NameColumn, paths: Sequence[str]) -> Iterator[str]:
    """Yield facts in the order of the paths, since a large tree's would not fit in memory."""
    for start in range(0, len(paths), FILES_PER_READ):
        contents = [view.tree.files[path].content for path in paths[start : start + FILES_PER_READ]]
        stored = view.index.store.names(column, contents)
        yield from (stored.get(content, "") for content in contents)
