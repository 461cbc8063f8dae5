"""From an import's specifier to the one file that it surely means."""

import os
import re
from collections.abc import Iterable

from workbench.languages.javascript.manifests import NODE_MODULES, Packages, package_of
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Namespace, Outcome, Target

_ENDINGS = (
    *(".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"),
    *(".d.ts", ".vue", ".svelte"),
)
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILT = re.compile(
    r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|types|src)/)?(.*?)(?:\.d)?\.[cm]?[jt]s$"
)


class ScriptModules:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._catalog = explorer.catalog
        self._packages = Packages(explorer.manifests)

    def find(self, folder: str, specifier: str) -> Target:
        if specifier.startswith("."):
            stem = os.path.normpath(os.path.join(folder, specifier))
            if not self._explorer.holds(stem):
                return Outcome.EXTERNAL
            names_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._file(f"{stem}/index" if names_folder else stem) or Outcome.UNKNOWN
        if specifier.startswith(("node:", "bun:", "npm:", "jsr:", "https:", "http:")):
            return Outcome.EXTERNAL
        if mapped := self._first_source(*self._packages.subpath_import(folder, specifier)):
            return mapped
        places, is_claimed = self._packages.aliased(folder, specifier)
        aliased = next(filter(None, map(self._file, places)), None)
        return aliased or (Outcome.UNKNOWN if is_claimed else self._package(folder, specifier))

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

    def _package(self, folder: str, specifier: str) -> Target:
        name = package_of(specifier)
        if name is None:
            return Outcome.UNKNOWN
        if name in NODE_MODULES:
            return Outcome.EXTERNAL
        manifests = self._explorer.manifests.above(folder, "package.json")
        if local := self._packages.local.get(name):
            local = [each for each in local if each in manifests] or local
            entries = self._packages.entries(local[0], "." + specifier[len(name) :])
            entry = self._first_source(os.path.dirname(local[0]), entries)
            return entry if entry and len(local) == 1 else Outcome.UNKNOWN
        if (version := self._packages.declared(folder).get(name)) is not None:
            is_linked = version.startswith(("workspace:", "file:", "link:", "portal:", "."))
            return Outcome.UNKNOWN if is_linked else Outcome.EXTERNAL
        # Undeclared, it may be an alias for a folder or a file of ours.
        words = name.lstrip("@").split("/")
        files = (word + ending for word in words for ending in _ENDINGS)
        if any(map(self._catalog.folders_named, words)) or any(
            map(self._catalog.files_named, files)
        ):
            return Outcome.UNKNOWN
        return Outcome.UNKNOWN if manifests and name.startswith("@") else Outcome.EXTERNAL

    def _first_source(self, home: str, entries: Iterable[str]) -> Namespace | None:
        """The first of a package's entries that is here. A built one has its source in `src`."""
        entries = sorted(entries, key=lambda entry: bool(re.search(r"\.d\.[cm]?ts$", entry)))
        sources = [f"src/{built[1]}" for entry in entries if (built := _BUILT.match(entry))]
        stems = (os.path.normpath(os.path.join(home, each)) for each in (*sources, *entries))
        return next(filter(None, map(self._file, stems)), None)
