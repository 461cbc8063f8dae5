"""From an import's specifier to a file, by way of tsconfig.json and package.json."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from workbench.core.json_comments import parse_commented_json
from workbench.core.untyped_data import table
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Namespace, Outcome, Target

_ENDINGS = (
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    ".mts",
    ".mjs",
    ".cts",
    ".cjs",
    ".d.ts",
    ".vue",
    ".svelte",
)
_COMPILED_FROM = {
    ".js": (".ts", ".tsx"),
    ".jsx": (".tsx",),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster crypto dgram dns events fs http http2 https
    module net os path perf_hooks process querystring readline stream string_decoder timers tls tty
    url util v8 vm worker_threads zlib""".split()  # noqa: SIM905
)
_BUILT = re.compile(
    r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|types|src)/)?(.*?)(?:\.d)?\.[cm]?[jt]s$"
)
_PACKAGE = re.compile(r"(@[\w.-]+/)?\w[\w.-]*")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
MAX_EXTENDS = 10
MAX_CONDITION_DEPTH = 8


class _Aliases(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_home: str = ""


class ScriptModules:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._catalog = explorer.catalog
        self._json = cache(self._read_json)
        self._aliases = cache(self._read_aliases)
        self.broken: set[str] = set()

    def find(self, folder: str, specifier: str) -> Target:
        if specifier.startswith("."):
            stem = os.path.normpath(os.path.join(folder, specifier))
            if not self._explorer.holds(stem):
                return Outcome.EXTERNAL
            names_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._file(f"{stem}/index" if names_folder else stem) or Outcome.UNKNOWN
        if specifier.startswith(("node:", "bun:", "npm:", "jsr:", "https:", "http:")):
            return Outcome.EXTERNAL
        if specifier.startswith("#") and (mapped := self._subpath_import(folder, specifier)):
            return mapped
        aliased = self._aliased(folder, specifier)
        return self._package(folder, specifier) if aliased is Outcome.MISSING else aliased

    def _file(self, stem: str) -> Namespace | None:
        base, extension = os.path.splitext(stem)
        candidates = [
            *(base + ending for ending in _COMPILED_FROM.get(extension, ())),
            *([stem] if extension in _ENDINGS else []),
            *(stem + ending for ending in _ENDINGS),
            *(f"{stem}/index{ending}" for ending in _ENDINGS),
        ]
        found = next(
            (Namespace(file) for file in candidates if self._catalog.has_source(file)), None
        )
        if found is None and (real := self._catalog.real_path(stem)) and real != stem:
            return self._file(real)
        return found

    def _manifests_above(self, folder: str, *names: str) -> list[str]:
        return [
            path
            for above in self._explorer.folders_above(os.path.join(folder, "_"))
            for name in names
            if (path := os.path.join(above, name)) in self._catalog.files_named(name)
        ]

    def _read_json(self, path: str) -> dict[str, Any]:
        """tsconfig.json may hold comments and trailing commas. A broken file steers nothing."""
        try:
            return table(parse_commented_json(self._catalog.read_manifest(path) or b"{}"))
        except ValueError:
            self.broken.add(path)
            return {}

    def _read_aliases(self, config: str) -> _Aliases:
        """A config's own settings beat those that it extends or refers to."""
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
            package = _PACKAGE.match(name)
            manifests = self._local_packages.get(package.group(), []) if package else []
            if not package or len(manifests) != 1:
                return []
            home, name = os.path.dirname(manifests[0]), "." + name[package.end() :]
            settings = self._json(manifests[0])
            exported = [*_mapped(_exports(settings), name)]
            name = (
                exported[0]
                if exported
                else str(settings.get("tsconfig", "tsconfig.json"))
                if name == "."
                else name
            )
        file = os.path.normpath(os.path.join(home, name))
        return [file if file.endswith(".json") else f"{file}.json"]

    def _aliased(self, folder: str, specifier: str) -> Target:
        configs = self._manifests_above(folder, "tsconfig.json", "jsconfig.json")
        base_url, paths, paths_home = self._aliases(configs[0]) if configs else _Aliases()
        places = list(_mapped(paths or {}, specifier))
        for place in places:
            if file := self._file(_placed(place, base_url or paths_home, configs[0])):
                return file
        if base_url and (file := self._file(os.path.normpath(os.path.join(base_url, specifier)))):
            return file
        is_claimed = any(
            _mapped({key: value for key, value in (paths or {}).items() if key != "*"}, specifier)
        )
        return Outcome.UNKNOWN if is_claimed else Outcome.MISSING

    def _subpath_import(self, folder: str, specifier: str) -> Namespace | None:
        manifests = self._manifests_above(folder, "package.json")
        imports = table(self._json(manifests[0]), "imports") if manifests else {}
        return self._first_source(manifests[0], _mapped(imports, specifier)) if imports else None

    @cached_property
    def _local_packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for path in self._catalog.files_named("package.json"):
            packages.setdefault(str(self._json(path).get("name")), []).append(path)
        return packages

    def _package(self, folder: str, specifier: str) -> Target:
        named = _PACKAGE.match(specifier)
        if not named or specifier[named.end() : named.end() + 1] not in ("", "/"):
            return Outcome.UNKNOWN  # a bundler's alias, such as `@/x` or `~/x`
        name = named.group()
        if name in _NODE_MODULES:
            return Outcome.EXTERNAL
        manifests = self._manifests_above(folder, "package.json")
        versions = [
            str(listed[name])
            for path in manifests
            for key in _DEPENDENCIES
            if name in (listed := table(self._json(path).get(key)))
        ]
        if local := self._local_packages.get(name):
            local = [each for each in local if each in manifests] or local
            entry = self._entry(local[0], "." + specifier[len(name) :]) if len(local) == 1 else None
            return entry or Outcome.UNKNOWN
        if versions:
            is_linked = versions[0].startswith(("workspace:", "file:", "link:", "portal:", "."))
            return Outcome.UNKNOWN if is_linked else Outcome.EXTERNAL
        # Undeclared, it may be an alias for a folder or a file of ours.
        words = name.lstrip("@").split("/")
        files = (word + ending for word in words for ending in _ENDINGS)
        if any(map(self._catalog.folders_named, words)) or any(
            map(self._catalog.files_named, files)
        ):
            return Outcome.UNKNOWN
        return Outcome.UNKNOWN if manifests and name.startswith("@") else Outcome.EXTERNAL

    def _entry(self, manifest: str, subpath: str) -> Namespace | None:
        """A module of a package of this tree."""
        settings = self._json(manifest)
        entries = list(_mapped(_exports(settings), subpath))
        if subpath == ".":
            fields = map(settings.get, ("source", "module", "main", "types"))
            entries += [each for each in fields if isinstance(each, str)] or ["index"]
        elif not entries:
            entries = [subpath, f"src/{subpath}"]
        return self._first_source(manifest, entries)

    def _first_source(self, manifest: str, entries: Iterable[str]) -> Namespace | None:
        """What is built is rarely in the tree, but by custom its source is, below `src`."""
        entries = sorted(entries, key=lambda entry: bool(re.search(r"\.d\.[cm]?ts$", entry)))
        sources = [f"src/{built[1]}" for entry in entries if (built := _BUILT.match(entry))]
        stems = (
            os.path.normpath(os.path.join(os.path.dirname(manifest), each))
            for each in (*sources, *entries)
        )
        return next(filter(None, map(self._file, stems)), None)


def _exports(settings: dict[str, Any]) -> dict[str, Any]:
    """By subpath, also where the manifest gives only the conditions of `.`."""
    exports = settings.get("exports")
    return table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}


def _mapped(patterns: dict[str, Any], specifier: str) -> Iterator[str]:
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
