"""What package.json and tsconfig.json say of an import.

The index takes the first place that they name, and test selection takes them all.
"""

import os
import re
from collections import ChainMap
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from workbench.core.untyped_data import Table, table
from workbench.languages.manifests import Manifests

MAX_EXTENDS = 10
MAX_CONDITION_DEPTH = 8
NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console crypto dgram dns events fs http http2
    https module net os path perf_hooks process punycode querystring readline stream string_decoder
    timers tls tty url util v8 vm worker_threads zlib""".split()  # noqa: SIM905
)

_PACKAGE = re.compile(r"(@[\w.-]+/)?\w[\w.-]*(?=/|$)")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class _Aliases(NamedTuple):
    base_url: str | None = None
    paths: Table | None = None
    paths_home: str = ""


def package_of(specifier: str) -> str | None:
    """The package that a specifier names. A path and a bundler's alias, as `@/x`, name none."""
    named = _PACKAGE.match(specifier)
    return named and named.group()


def dependencies(manifest: Table) -> dict[str, str]:
    """The version of each package that a manifest declares, in any of its lists."""
    lists = (table(manifest, key) for key in reversed(_DEPENDENCIES))
    return {name: str(version) for each in lists for name, version in each.items()}


def installed(folder: str | Path, package: str) -> Path | None:
    """Where Node finds a package for the files in a folder."""
    places = (each / "node_modules" / package for each in Path(folder, "_").parents)
    return next(filter(os.path.exists, places), None)


class Packages:
    def __init__(self, manifests: Manifests) -> None:
        self._manifests = manifests
        self._json = manifests.settings
        self._aliases = cache(self._read_aliases)
        self.declared = cache(self._list_declared)

    @cached_property
    def local(self) -> dict[str, list[str]]:
        """The manifests of the tree's own packages, by their names."""
        packages: dict[str, list[str]] = {}
        for path in self._manifests.named("package.json"):
            if isinstance(name := self._json(path).get("name"), str):
                packages.setdefault(name, []).append(path)
        return packages

    def _list_declared(self, folder: str) -> dict[str, str]:
        """The version of each dependency that a manifest in or around a folder declares."""
        manifests = self._manifests.above(folder, "package.json")
        return dict(ChainMap(*(dependencies(self._json(path)) for path in manifests)))

    def entries(self, manifest: str, subpath: str) -> list[str]:
        """The places that a package gives for one of its modules."""
        settings = self._json(manifest)
        entries = list(_mapped(_exports(settings), subpath))
        if subpath != ".":
            return entries or [subpath, f"src/{subpath}"]
        fields = map(settings.get, ("source", "module", "main", "types"))
        return entries + ([each for each in fields if isinstance(each, str)] or ["index"])

    def subpath_import(self, folder: str, specifier: str) -> tuple[str, list[str]]:
        """The folder of the package around, and its places for a specifier such as `#db`."""
        manifests = self._manifests.above(folder, "package.json")
        if not (manifests and specifier.startswith("#")):
            return folder, []
        imports = table(self._json(manifests[0]), "imports")
        return os.path.dirname(manifests[0]), list(_mapped(imports, specifier))

    def aliased(self, folder: str, specifier: str) -> tuple[list[str], bool]:
        """The places that the nearest config gives, and whether it claims the specifier by name."""
        configs = self._manifests.above(folder, "tsconfig.json", "jsconfig.json")
        base_url, paths, home = self._aliases(configs[0]) if configs else _Aliases()
        places = [_placed(p, base_url or home, configs[0]) for p in _mapped(paths or {}, specifier)]
        if base_url:
            places.append(os.path.normpath(os.path.join(base_url, specifier)))
        named = {key: value for key, value in (paths or {}).items() if key != "*"}
        return places, any(_mapped(named, specifier))

    def _read_aliases(self, config: str) -> _Aliases:
        """Gather a config's aliases. Its own beat those that it extends or refers to."""
        found, pending = _Aliases(), [config]
        for path in pending:
            home, settings = os.path.dirname(path), self._json(path)
            options = table(settings.get("compilerOptions"))
            if found.base_url is None and isinstance(options.get("baseUrl"), str):
                found = found._replace(base_url=_placed(options["baseUrl"], home, config))
            if found.paths is None and "paths" in options:
                found = found._replace(paths=table(options["paths"]), paths_home=home)
            references = [table(each).get("path") for each in _list(settings.get("references"))]
            others = [*reversed(_list(settings.get("extends"))), *references]
            for other in others:
                if isinstance(other, str) and len(pending) < MAX_EXTENDS:
                    pending += self._config_files(home, other)
        return found

    def _config_files(self, home: str, name: str) -> list[str]:
        """The config that `extends` names: by a path, or in a package of this tree."""
        if not name.startswith("."):
            package = package_of(name) or ""
            if len(manifests := self.local.get(package, [])) != 1:
                return []
            home, name = os.path.dirname(manifests[0]), "." + name[len(package) :]
            settings = self._json(manifests[0])
            usual = str(settings.get("tsconfig", "tsconfig.json")) if name == "." else name
            name = next(_mapped(_exports(settings), name), usual)
        file = os.path.normpath(os.path.join(home, name))
        return [file if file.endswith(".json") else f"{file}.json"]


def _exports(settings: Table) -> Table:
    """A package's exports by subpath, also where the manifest gives only the conditions of `.`."""
    exports = settings.get("exports")
    return table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}


def _mapped(patterns: Table, specifier: str) -> Iterator[str]:
    """The places for a specifier in a table whose keys may hold a `*`. The closest key counts."""
    for pattern in sorted(patterns, key=lambda p: ("*" in p, -len(p.partition("*")[0]))):
        before, star, after = pattern.partition("*")
        if (
            specifier.startswith(before) and specifier.endswith(after)
            if star
            else specifier == pattern
        ):
            middle = specifier[len(before) : len(specifier) - len(after)]
            yield from (place.replace("*", middle) for place in _strings(patterns[pattern], 0))
            return


def _strings(value: object, depth: int) -> Iterator[str]:
    """Those of a list of places, or of nested conditions."""
    if isinstance(value, str):
        yield value
    elif depth < MAX_CONDITION_DEPTH:
        for each in value if isinstance(value, list) else table(value).values():
            yield from _strings(each, depth + 1)


def _placed(place: str, home: str, config: str) -> str:
    place = place.replace("${configDir}", os.path.dirname(config))
    return os.path.normpath(os.path.join(home, place))


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
