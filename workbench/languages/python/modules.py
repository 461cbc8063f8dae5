"""From the name in an import to a file: packages, search paths and declared layouts."""

import os
import sys
from functools import cached_property

from workbench.languages.python.manifests import LAYOUT_FILES, package_folders
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Namespace, Outcome, Target, agreed, certain

_MODULE_FILES = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_PACKAGE_FILES = ("/__init__.py", "/__init__.pyi")


class PythonModules:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self.catalog = explorer.catalog

    def find(self, folder: str, source: str) -> Target:
        return self._explorer.remembered(
            ("module", folder, source), lambda: self._find(folder, source)
        )

    def _find(self, folder: str, source: str) -> Target:
        names = source.lstrip(".").split(".")
        target: Target
        if level := len(source) - len(source.lstrip(".")):
            package = os.path.normpath(os.path.join(folder, *[".."] * (level - 1)))
            target = self._at(package, _PACKAGE_FILES) or Namespace(package)
        else:
            target = self._top_level(folder, names.pop(0))
        for name in filter(None, names):
            if isinstance(target, Namespace):
                target = certain(self.submodule(target, name))
        return target

    def _at(self, stem: str, endings: tuple[str, ...] = _MODULE_FILES) -> Namespace | None:
        files = (stem + ending for ending in endings)
        return next((Namespace(file) for file in files if self.catalog.has_source(file)), None)

    def _linked(self, stem: str) -> Namespace | None:
        """Find a module or a package that is a symbolic link to another place in the tree."""
        for link in (stem, f"{stem}.py"):
            if (real := self.catalog.real_path(link)) and real != link:
                return self._at(real.removesuffix(".py")) or Namespace(real)
        return None

    def _is_package(self, folder: str) -> bool:
        return bool(self._at(folder, _PACKAGE_FILES))

    def submodule(self, package: Namespace, name: str) -> Target:
        folder = package.path
        if self.catalog.has_source(folder):
            folder, file = os.path.split(folder)
            if not file.startswith("__init__."):
                return Outcome.MISSING
        stem = os.path.join(folder, name)
        if found := self._at(stem):
            return found
        if stem in self.catalog.folders_named(name):
            return Namespace(stem)
        return self._linked(stem) or self._in_other_portions(folder, name)

    def _in_other_portions(self, folder: str, name: str) -> Target:
        """Search the other projects that a package without `__init__.py` is spread over."""
        if self._is_package(folder):
            return Outcome.MISSING
        home = next((each for each in self._layout[0] if folder.startswith(f"{each}/")), None)
        if home is None:
            return Outcome.MISSING
        stems = (
            os.path.join(each, os.path.relpath(folder, home), name) for each in self._layout[0]
        )
        folders = self.catalog.folders_named(name)
        return agreed(
            self._at(stem) or (Namespace(stem) if stem in folders else Outcome.MISSING)
            for stem in stems
        )

    @cached_property
    def _layout(self) -> tuple[list[str], dict[str, list[str]]]:
        """The folders that hold each project's packages, deepest first; and renamed packages."""
        homes: list[str] = []
        renamed: dict[str, list[str]] = {}
        manifests = self._explorer.manifests
        for manifest in (path for name in LAYOUT_FILES for path in manifests.named(name)):
            project, places = os.path.dirname(manifest), package_folders(manifests, manifest)
            for package, place in [*places, ("", "src"), ("", ".")]:
                folder = os.path.normpath(os.path.join(project, place))
                (renamed.setdefault(package, []) if package else homes).append(folder)
        return sorted(set(homes), key=lambda home: (-len(home), home)), renamed

    def _in_projects(self, name: str) -> Target:
        homes, renamed = self._layout
        if name in renamed:
            return agreed(
                self._at(folder, _PACKAGE_FILES) or Namespace(folder) for folder in renamed[name]
            )
        return agreed(
            self._at(os.path.join(home, name)) or Outcome.MISSING
            for home in homes
            if not self._is_package(home)
        )

    def _top_level(self, folder: str, name: str) -> Target:
        """Search where Python would for a script or a test here, then in the whole tree."""
        above = [*self._explorer.folders_above(os.path.join(folder, name))]
        if self._is_package(self.catalog.root):
            above.append(os.path.dirname(self.catalog.root))
        is_standard = name in sys.stdlib_module_names
        search_path = [each for each in above if not self._is_package(each)]
        for home in search_path:
            if found := self._at(os.path.join(home, name)) or self._at(f"{home}/src/{name}"):
                # Beside `utils/json.py`, a plain `import json` most likely means the standard one.
                return Outcome.UNKNOWN if is_standard and home != self.catalog.root else found
        if is_standard:
            return Outcome.EXTERNAL
        if (declared := self._in_projects(name)) is not Outcome.MISSING:
            return declared
        for home in search_path:
            if linked := self._linked(os.path.join(home, name)):
                return linked
        folders = self.catalog.folders_named(name)
        stems = [os.path.join(each, to) for each in search_path for to in (name, f"src/{name}")]
        stems += [f"{home}/{name}" for home in self._layout[0] if home.endswith("/src")]
        if stem := next((each for each in stems if each in folders), None):
            return Namespace(stem)
        files = [*self.catalog.files_named(f"{name}.py"), *self.catalog.files_named(f"{name}.pyi")]
        homes = map(os.path.dirname, files)
        tops = [each for each in folders if not self._is_package(os.path.dirname(each))]
        packages = [each for each in tops if self._is_package(each)]
        loose = any(home in above or not self._is_package(home) for home in homes)
        if len(packages) == 1 and not loose:
            return self._at(packages[0]) or Outcome.UNKNOWN
        is_near = any(os.path.dirname(each) in above for each in folders)
        return Outcome.UNKNOWN if tops or loose or is_near else Outcome.EXTERNAL
