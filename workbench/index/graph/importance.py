"""How many files use each definition, judged from names alone so that it is quick."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial

from workbench.index.storage.store import NameColumn
from workbench.index.storage.used_names import ANYWHERE, MEMBER, NEARBY
from workbench.index.view import View

MAX_REMEMBERED_PATHS = 16


class Usage:
    """What some files use."""

    def __init__(self, root: str, used_by_file: Mapping[str, str]) -> None:
        self._by_folder: defaultdict[str, list[str]] = defaultdict(list)
        # Files are asked about in order, so only the last few are worth their memory.
        self._in_folder = lru_cache(MAX_REMEMBERED_PATHS)(partial(_used_in, self._by_folder))
        self._words_of = lru_cache(MAX_REMEMBERED_PATHS)(partial(_words_of, os.path.dirname(root)))
        self._everywhere: Counter[str] = Counter()
        for path, used in used_by_file.items():
            self._by_folder[os.path.dirname(path)].append(used)
            self._everywhere.update(used.split("\n"))
        self._origins: defaultdict[str, list[str]] = defaultdict(list)
        for entry in self._everywhere:
            origin, _, name = entry.partition(":")
            self._origins[name].append(origin)

    def of(self, path: str, name: str) -> int:
        """An import counts if its last word is in the path, so `os.path.join` is not our `join`."""
        users = 0
        for origin in self._origins.get(name, ()):
            if origin == NEARBY:
                users += self._in_folder(os.path.dirname(path))[f"{NEARBY}:{name}"]
            elif origin == ANYWHERE or origin in self._words_of(path):
                users += self._everywhere[f"{origin}:{name}"]
        return users

    def of_member(self, name: str) -> int:
        return self._everywhere[f"{MEMBER}:{name}"] + self._everywhere[f"{ANYWHERE}:{name}"]


def _used_in(by_folder: Mapping[str, list[str]], folder: str) -> Counter[str]:
    return Counter("\n".join(by_folder.get(folder, ())).split("\n"))


def _words_of(above_root: str, path: str) -> set[str]:
    relative = path.removeprefix(above_root).replace("-", "_")
    return {"crate", "super", *re.findall(r"\w+", relative), *re.findall(r"[^\W_]+", relative)}


def stored_by_file(view: View, column: NameColumn, paths: Iterable[str]) -> dict[str, str]:
    contents = {path: view.tree.files[path].content for path in paths}
    stored = view.index.store.names(column, set(contents.values()))
    return {path: stored.get(content, "") for path, content in contents.items()}
