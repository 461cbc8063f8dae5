"""Which files a script may load, read from the sources. In doubt it may load any."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec

from workbench.core.closure import closure
from workbench.files.manifests import PROJECT_MANIFESTS
from workbench.languages.javascript.manifests import NODE_MODULES, Packages, installed, package_of
from workbench.languages.javascript.suites import is_test_file
from workbench.proof.named_paths import climbing_paths, existing
from workbench.proof.source_tree import SourceTree

SCRIPT_SUFFIXES = PROJECT_MANIFESTS["package.json"]
MODULE_SUFFIXES = (*SCRIPT_SUFFIXES, ".vue", ".svelte", ".astro")

_IMPORTED_SUFFIXES = (*MODULE_SUFFIXES, ".json")
_SPECIFIER = re.compile(
    r"""(?:\b(?:from|import)\s*|\b(?:import|require|\w+Actual|\w*[mM]ock\w*)\s*(?:<[^()]*>)?\(\s*)"""
    r"""(["'`])([\w@~#$.][^"'`\s{]*)\1"""
)
_RELATIVE_LITERAL = re.compile(r"""(?:["'`]|-environment +)(\.\.?/[^"'`\s]+)["'`\s]""")
_PATH_LITERAL = re.compile(r"""["'`}](?:\.{0,2}/)*([\w@.-]+(?:/[\w@.-]+)*)(?=/?["'`]|/[*$])""")
_TITLE = re.compile(r"""\b(?:describe|it|test|suite|context)\(\s*(["'`]).*?\1""")
_BUILD_FOLDER = re.compile(r"/(dist|build|lib|out|cjs|esm?)(?=/)")
_SOURCE_FOLDERS = ("src", "source", "lib")
_COMPUTED_LOAD = re.compile(
    r"""(?<![\w.])(?:import|require)\((?!\s*(["'`])[^"'`$]*\1\s*[,)])"""
    r"|\bimport\.meta\.glob|\brequire\.context|\bcreateRequire\b|\bnew Worker\b"
    # A library that is given a folder, such as a loader of routes, reads what lies in it.
    r"|\b__dirname\b|\bimport\.meta\.(?:url|dirname)\b|\bprocess\.(?:cwd|getBuiltinModule)\("
)
_READS_FILES = re.compile(
    r"(node:)?(fs|fs/promises|child_process|worker_threads)"
    r"|fs-extra|graceful-fs|execa|tinyexec|cross-spawn|zx|shelljs|(tiny|fast-)?glob(by)?"
    r"|esbuild|vite|rollup|webpack|ts-morph|typescript|puppeteer|playwright"
)
_TEST_LIBRARIES = ("vitest", "@jest/globals", "mocha", "chai")


class Build(NamedTuple):
    folder: str
    sources: str
    """The folder that it is made from, with a slash at its end."""


class ScriptLoads(msgspec.Struct, array_like=True):
    specifiers: list[str]
    named: list[str]
    """Other strings that look like a relative path."""
    climbing: list[str]
    is_opaque: bool
    """It computes an import, reads files or starts programs."""


def _read_loads(path: str, source: bytes) -> ScriptLoads:
    text = source.decode(errors="replace")
    specifiers = sorted({match[2].partition("?")[0] for match in _SPECIFIER.finditer(text)})
    is_opaque = (
        not source or _COMPUTED_LOAD.search(text) or any(map(_READS_FILES.fullmatch, specifiers))
    )
    named = set(_RELATIVE_LITERAL.findall(text)).difference(specifiers)
    climbing = climbing_paths(_SPECIFIER.sub("", text)) if is_opaque else []
    return ScriptLoads(specifiers, sorted(named), climbing, bool(is_opaque))


def _is_built_in(specifier: str) -> bool:
    name = package_of(specifier)
    return specifier.startswith("node:") or name in NODE_MODULES or name in _TEST_LIBRARIES


class ImportGraph:
    def __init__(self, tree: SourceTree, root: Path) -> None:
        self._tree, self._root = tree, str(root)
        self._packages = Packages(tree.manifests)
        modules = [path for path in tree.below(root) if path.endswith(MODULE_SUFFIXES)]
        self._loads = tree.facts(root, "script-loads-3", ScriptLoads, modules, _read_loads)
        self._edges: dict[str, set[str]] = {}
        self.links: dict[str, set[str]] = {}
        """The imports that only the runner could resolve."""
        self._resolve_bare = cache(self._find_bare)
        self._ending_like = cache(self._find_ending_like)
        self._files_at = cache(self.files_for)
        self.copies: dict[str, str] = {}
        """Where each imported package of the work tree is installed as a copy, by name."""
        self.opaque: set[str] = set()
        """Of the files visited so far, those that may load or read anything."""
        self.using_libraries: set[str] = set()
        """Of the files visited so far, those that import an installed package."""

    def learn(self, imports: Mapping[str, Iterable[str]]) -> None:
        """Takes in where the runner saw imports lead, as through an alias or a plugin."""
        for path, targets in imports.items():
            if new := set(targets) - self._targets(path):
                self._edges[path] |= new
                self.links.setdefault(path, set()).update(new)

    def build_around(self, path: str, *, is_written: bool = False) -> Build | None:
        """The build that a file lies in. One in git must be `dist`, unless a run wrote it."""
        tree = self._tree
        for name in _BUILD_FOLDER.finditer(path, len(str(tree.root))):
            package, is_ignored = path[: name.start()], not tree.lists(path)
            if is_ignored or is_written or name[1] == "dist":
                folders = [f"{package}/{each}/" for each in _SOURCE_FOLDERS if each != name[1]]
                if is_ignored and tree.lists(f"{package}/package.json"):
                    folders.append(f"{package}/")
                if sources := next(filter(tree.below, folders), None):
                    return Build(path[: name.end()], sources)
        return None

    def data_named_in(self, paths: Iterable[str]) -> Iterator[str]:
        """A path may start at the file's folder, or at the one that the tests run in."""
        for path in self._loads.keys() & paths:
            for base in {os.path.dirname(path), self._root}:
                yield from existing(self._loads[path].climbing, base, str(self._tree.root))

    def sources_in(self, folder: str) -> list[str]:
        """`folder` ends with a slash."""
        files = (p for p in self._tree.own_files(Path(folder)) if p.endswith(_IMPORTED_SUFFIXES))
        return [path for path in files if not is_test_file(path[len(folder) :])]

    def loaded_by(self, starts: Iterable[str]) -> set[str]:
        return closure(starts, self._targets)

    def leading_to(self, ends: Iterable[str]) -> set[str]:
        """Of the files visited so far, those that lead to one of these."""
        users: dict[str, list[str]] = {}
        for path, targets in self._edges.items():
            for target in targets:
                users.setdefault(target, []).append(path)
        return closure(ends, lambda path: users.get(path, ()))

    def naming(self, paths: Iterable[str]) -> set[str]:
        """Of the files visited so far, those with a string that may be a path to one of these.

        A library that is handed `"src/app.js"`, `"app"` or `"src/*.js"` may load `src/app.js`.
        """
        names: set[str] = set()
        for path in paths:
            for relative in {os.path.relpath(path, self._root), self._tree.key(path)}:
                for parts in (relative.split("/"), os.path.splitext(relative)[0].split("/")):
                    spans = combinations(range(len(parts) + 1), 2)
                    names.update("/".join(parts[start:end]) for start, end in spans)

        def names_one(path: str) -> bool:
            text = self._tree.text(path)
            return not names.isdisjoint(_PATH_LITERAL.findall(text)) and not names.isdisjoint(
                _PATH_LITERAL.findall(_SPECIFIER.sub("", _TITLE.sub("", text)))
            )

        return {path for path in self._edges if path.endswith(MODULE_SUFFIXES) and names_one(path)}

    def imported_by_others(self, files: Iterable[str]) -> set[str]:
        """A file that a test file imports declares its tests there."""
        return {target for path in files for target in self._targets(path) if target != path}

    def _targets(self, path: str) -> set[str]:
        if path not in self._edges:
            self._edges[path] = set(self._resolve_all(path))
        return self._edges[path]

    def _resolve_all(self, path: str) -> Iterator[str]:
        if path.endswith("/"):
            # A workspace package, whose exports may lead to any of its sources.
            yield from self.sources_in(path)
        if not path.endswith(MODULE_SUFFIXES):
            return
        if build := self.build_around(path):
            yield build.sources
        loads = self._loads.get(path) or _read_loads(path, self._tree.read(path))
        folder = os.path.dirname(path)
        if loads.is_opaque:
            self.opaque.add(path)
        for name in loads.named:
            yield from self.files_for(os.path.join(folder, name), may_be_folder=False)
        for specifier in loads.specifiers:
            if specifier.startswith("."):
                found = self.files_for(os.path.join(folder, specifier)) or None
            else:
                found = self._resolve_bare(specifier, folder)
                yield from self._mapped(specifier, folder)
            if found is None:
                self.opaque.add(path)
            elif not (found or _is_built_in(specifier)):
                self.using_libraries.add(path)
            yield from found or ()

    def files_for(self, target: str, *, may_be_folder: bool = True) -> list[str]:
        """Every file that a path may stand for, an ignored one only if no other does."""
        target = os.path.normpath(target)
        found = [
            *self._by_stem.get(target, ()),
            *self._by_stem.get(os.path.splitext(target)[0], ()),
        ]
        found += self._by_stem.get(f"{target}/index", ()) if may_be_folder else ()
        if found or not may_be_folder or "/node_modules/" in target:
            return found
        stems = (target, f"{target}/index")
        return [
            p
            for stem in stems
            for end in ("", *SCRIPT_SUFFIXES, ".json")
            if os.path.isfile(p := stem + end)
        ]

    def _mapped(self, specifier: str, folder: str) -> list[str]:
        """The files at every place that a manifest gives for a specifier."""
        home, entries = self._packages.subpath_import(folder, specifier)
        places = (*self._packages.aliased(folder, specifier)[0], *(f"{home}/{e}" for e in entries))
        return [file for place in places for file in self._files_at(place)]

    def _find_bare(self, specifier: str, folder: str) -> list[str] | None:
        """What a specifier that is no path may load, or None if nothing bears that name."""
        package = package_of(specifier) or ""
        found = installed(folder, package) if package else None
        if manifests := self._packages.local.get(package):
            # Another version is there on purpose, but the same one stands in for the sources.
            if found and "node_modules" in found.resolve().parts:
                both = map(self._tree.manifests.settings, (f"{found}/package.json", manifests[0]))
                if len({str(each.get("version")) for each in both}) == 1:
                    self.copies[package] = str(found)
            return [each.removesuffix("package.json") for each in manifests]
        if specifier.startswith("node:") or (package and installed(self._root, package)):
            return []
        return self._ending_like(specifier) or ([] if found or _is_built_in(specifier) else None)

    def _find_ending_like(self, specifier: str) -> list[str]:
        """The files whose paths end like `@/lib/a`, any of which a bundler's alias may mean."""
        tail = specifier.partition("/")[2] or specifier.lstrip("@~#$")
        if tail.endswith((*_IMPORTED_SUFFIXES, ".css")):
            tail = os.path.splitext(tail)[0]
        endings = (f"/{tail}", f"/{tail}/index")
        return [p for stem, paths in self._by_stem.items() if stem.endswith(endings) for p in paths]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        stems: dict[str, list[str]] = {}
        for path in self._tree.paths:
            stems.setdefault(os.path.splitext(path)[0], []).append(path)
        return stems
