"""How many files use each definition, judged from names alone so that it is quick."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from workbench.index.storage.store import NameColumn
from workbench.index.storage.used_names import ANYWHERE, MEMBER, NEARBY
from workbench.index.view import View


class Usage:
    """What some files use."""

    def __init__(self, root: str, used_by_file: Mapping[str, str]) -> None:
        self._above_root = os.path.dirname(root)
        self._by_folder: defaultdict[str, list[str]] = defaultdict(list)
        self._nearby: dict[str, Counter[str]] = {}
        self._path_words: dict[str, set[str]] = {}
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

    def _in_folder(self, folder: str) -> Counter[str]:
        if folder not in self._nearby:
            self._nearby[folder] = Counter("\n".join(self._by_folder[folder]).split("\n"))
        return self._nearby[folder]

    def _words_of(self, path: str) -> set[str]:
        if path not in self._path_words:
            relative = path.removeprefix(self._above_root).replace("-", "_")
            self._path_words[path] = {
                "crate",
                "super",
                *re.findall(r"\w+", relative),
                *re.findall(r"[^\W_]+", relative),
            }
        return self._path_words[path]


def stored_by_file(view: View, column: NameColumn, paths: Iterable[str]) -> dict[str, str]:
    contents = {path: view.tree.files[path].content for path in paths}
    stored = view.index.store.names(column, set(contents.values()))
    return {path: stored.get(content, "") for path, content in contents.items()}
