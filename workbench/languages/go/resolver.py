"""Go: a package is a folder, and go.mod says which folder an import path means."""

import os
import re
from functools import cache, cached_property

from workbench.languages.catalog import Catalog
from workbench.languages.facts import FILE, Route
from workbench.languages.walker import (
    Found,
    Namespace,
    Outcome,
    Target,
    Walker,
    agreed,
    certain,
)

_MODULE_LINE = re.compile(rb'^(?:\xef\xbb\xbf)?\s*module\s+"?([^\s"]+)', re.M)
_BUILTINS = frozenset(
    """any append bool byte cap clear close complex complex64 complex128 copy delete error float32
    float64 imag int int8 int16 int32 int64 len make max min new panic print println real recover
    rune string uint uint8 uint16 uint32 uint64 uintptr""".split()  # noqa: SIM905
)


class GoWalker(Walker):
    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._members = cache(self._list_members)

    def follow(self, path: str, route: Route | None) -> Target:
        if route is None or (route.kind == "self" and not route.steps):
            return Outcome.UNKNOWN
        if route.kind == "definition":
            return Outcome.UNKNOWN if route.steps else Found(path, route.anchor)
        if route.kind == "import":
            return self._imported(path, route.source, ".".join(route.steps))
        # A method's qualified name is `Type.Method`, and a receiver's `source` is its type.
        name = ".".join(filter(None, (route.source, *route.steps)))
        table = self.table(path)
        members = self._members(os.path.dirname(path), table.module.package, _is_test(path))
        candidates = members.get(name, [])
        # Files for different platforms define the same names; a file's own is the one it means.
        target = agreed([each for each in candidates if each.path == path] or candidates)
        if target is not Outcome.MISSING:
            return target
        return Outcome.EXTERNAL if name in _BUILTINS else self._dot_imported(path, name)

    def _dot_imported(self, path: str, name: str) -> Target:
        links = self.table(path).links.get((FILE, "*"), ())
        targets = [self._imported(path, link.route.source, name) for link in links if link.route]
        return certain(agreed(target for target in targets if isinstance(target, Found)))

    def _imported(self, path: str, source: str, name: str) -> Target:
        folder = os.path.dirname(path)
        package = self.remembered((folder, source), lambda: self._package(path, source))
        if not isinstance(package, Namespace):
            return package
        return certain(agreed(self._members(package.path, None, False).get(name, ())))

    def _list_members(
        self, folder: str, package: str | None, with_tests: bool
    ) -> dict[str, list[Found]]:
        members: dict[str, list[Found]] = {}
        for path in self.catalog.sources_in(folder):
            if path.endswith(".go") and (with_tests or not _is_test(path)):
                module = self.table(path).module
                if module.package == package or (package is None and module.package != "main"):
                    for position, each in enumerate(module.definitions):
                        if not each.is_local:
                            members.setdefault(each.qualified_name, []).append(
                                Found(path, position)
                            )
        return members

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """(module path, folder), longest path first."""
        modules = [
            (line.group(1).decode(errors="replace"), os.path.dirname(manifest))
            for manifest in self.catalog.files_named("go.mod")
            if (line := _MODULE_LINE.search(self.catalog.read_manifest(manifest) or b""))
        ]
        return sorted(modules, key=lambda module: -len(module[0]))

    def _package(self, path: str, source: str) -> Target:
        if source.startswith("."):
            return Namespace(os.path.normpath(os.path.join(os.path.dirname(path), source)))
        fitting = [each for each in self._modules if f"{source}/".startswith(f"{each[0]}/")]
        if fitting:
            prefix = fitting[0][0]
            homes = [home for name, home in fitting if name == prefix]
            homes = [home for home in homes if path.startswith(f"{home}/")] or homes
            return (
                Namespace(homes[0] + source[len(prefix) :]) if len(homes) == 1 else Outcome.UNKNOWN
            )
        namesakes = self.catalog.folders_named(source.rpartition("/")[2])
        for above in self.folders_above(path):
            if (vendored := os.path.join(above, "vendor", source)) in namesakes:
                return Namespace(vendored)
        in_module = any(path.startswith(f"{home}/") for _, home in self._modules)
        return Outcome.UNKNOWN if namesakes and not in_module else Outcome.EXTERNAL


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")
