"""Finding and parsing a project's manifests, each once. What they mean is for their language."""

import os
from collections.abc import Callable, Iterable
from functools import cache

from workbench.core.json_comments import parse_commented_json
from workbench.core.toml import parse_toml
from workbench.core.untyped_data import Table, table


class Manifests:
    """Those of one tree at one moment, be it the index's or a test run's. Paths are absolute."""

    def __init__(
        self, named: Callable[[str], Iterable[str]], read: Callable[[str], bytes | None]
    ) -> None:
        self._read = read
        self.named = cache(lambda name: dict.fromkeys(named(name)).keys())
        self.above = cache(self._find_above)
        self.settings = cache(self._parse)
        self.broken: dict[str, str] = {}
        """Why each of those that were asked for does not parse."""

    def text(self, path: str) -> str:
        return (self._read(path) or b"").decode("utf-8-sig", "replace")

    def _find_above(self, folder: str, *names: str) -> list[str]:
        """The files with these names in a folder and around it, the nearest first."""
        found = [p for name in names if (p := os.path.join(folder, name)) in self.named(name)]
        parent = os.path.dirname(folder)
        return found if parent == folder else found + self.above(parent, *names)

    def _parse(self, path: str) -> Table:
        """Read TOML, or JSON that may hold comments. An absent or broken file sets nothing."""
        try:
            if path.endswith(".json"):
                return table(parse_commented_json(self._read(path) or b"{}"))
            return parse_toml(self.text(path))
        except ValueError as error:
            self.broken[path] = str(error)
            return {}
