"""From an import's specifier to a file, by way of tsconfig.json and package.json."""

import os
import re
from functools import cache, cached_property
from typing import Any, NamedTuple

from workbench.core.json_comments import parse_commented_json
from workbench.core.untyped_data import table
from workbench.languages.walker import Namespace, Outcome, Target, Walker

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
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
_PACKAGE = re.compile(r"(@[\w.-]+/)?\w[\w.-]*")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
MAX_EXTENDS = 10


class _Aliases(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_home: str = ""


class ScriptModules:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._catalog = walker.catalog
        self._json = cache(self._read_json)

    def find(self, folder: str, specifier: str) -> Target:
        if specifier.startswith("."):
            stem = os.path.normpath(os.path.join(folder, specifier))
            if not self._walker.holds(stem):
                return Outcome.EXTERNAL
            names_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._file(f"{stem}/index" if names_folder else stem) or Outcome.UNKNOWN
        if specifier.startswith(("node:", "bun:", "npm:", "jsr:", "https:", "http:")):
            return Outcome.EXTERNAL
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
        return next(
            (Namespace(file) for file in candidates if self._catalog.has_source(file)), None
        )

    def _manifests_above(self, folder: str, *names: str) -> list[str]:
        return [
            path
            for above in self._walker.folders_above(os.path.join(folder, "_"))
            for name in names
            if (path := os.path.join(above, name)) in self._catalog.files_named(name)
        ]

    def _read_json(self, path: str) -> dict[str, Any]:
        """tsconfig.json may hold comments and trailing commas. A broken file steers nothing."""
        try:
            return table(parse_commented_json(self._catalog.read_manifest(path) or b"{}"))
        except ValueError:
            return {}

    def _aliases(self, config: str) -> _Aliases:
        """A config's own settings beat those that it extends or refers to."""
        found, pending = _Aliases(), [config]
        for path in pending:
            home, settings = os.path.dirname(path), self._json(path)
            options = table(settings.get("compilerOptions"))
            if found.base_url is None and isinstance(options.get("baseUrl"), str):
                found = found._replace(base_url=os.path.join(home, options["baseUrl"]))
            if found.paths is None and "paths" in options:
                found = found._replace(paths=table(options["paths"]), paths_home=home)
            references = [table(each).get("path") for each in _list(settings.get("references"))]
            others = [*reversed(_list(settings.get("extends"))), *references]
            for other in others:
                if isinstance(other, str) and other[:1] == "." and len(pending) < MAX_EXTENDS:
                    file = os.path.normpath(os.path.join(home, other))
                    pending.append(file if file.endswith(".json") else f"{file}.json")
        return found

    def _aliased(self, folder: str, specifier: str) -> Target:
        configs = self._manifests_above(folder, "tsconfig.json", "jsconfig.json")
        base_url, paths, paths_home = self._aliases(configs[0]) if configs else _Aliases()
        for pattern in sorted(paths or (), key=lambda p: ("*" in p, -len(p.partition("*")[0]))):
            before, star, after = pattern.partition("*")
            fits = specifier.startswith(before) and specifier.endswith(after)
            if paths and (fits if star else specifier == pattern):
                middle = specifier[len(before) : len(specifier) - len(after)]
                for place in map(str, _list(paths[pattern])):
                    stem = os.path.join(base_url or paths_home, place.replace("*", middle))
                    if file := self._file(os.path.normpath(stem)):
                        return file
                return Outcome.MISSING if pattern == "*" else Outcome.UNKNOWN
        if base_url and (file := self._file(os.path.normpath(os.path.join(base_url, specifier)))):
            return file
        return Outcome.MISSING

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
            return (
                self._entry(local[0]) if len(local) == 1 and name == specifier else Outcome.UNKNOWN
            )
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

    def _entry(self, manifest: str) -> Target:
        """A package of this tree, where its entry point is a source file rather than a build."""
        settings = self._json(manifest)
        exports = settings.get("exports")
        exports = table(exports).get(".", exports)
        entries = [exports, *map(table(exports).get, ("source", "import", "default"))]
        entries += [*map(settings.get, ("source", "module", "main")), "index"]
        for entry in entries:
            if isinstance(entry, str):
                stem = os.path.normpath(os.path.join(os.path.dirname(manifest), entry))
                return self._file(stem) or Outcome.UNKNOWN
        return Outcome.UNKNOWN


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
