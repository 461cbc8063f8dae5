"""Python: packages, search paths, star imports and builtins."""

import builtins
import os
import sys

from workbench.languages.facts import FILE, Route
from workbench.languages.walker import (
    ClassWalker,
    Found,
    Namespace,
    Outcome,
    Target,
    agreed,
    certain,
)

_BUILTINS = frozenset(name for name in dir(builtins) if name != "_")
_EMPTY_BASES = frozenset({"object", "Generic", "Protocol", "ABC"})
_MODULE_FILES = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class PythonWalker(ClassWalker):
    def follow(self, path: str, route: Route | None) -> Target:
        if route is None:
            return Outcome.UNKNOWN
        steps = route.steps
        target: Target
        if route.kind == "import":
            target = self._module(os.path.dirname(path), route.source)
        elif route.kind == "scope":
            target, steps = self._global(path, steps[0]), steps[1:]
        elif route.kind == "definition":
            target = Found(path, route.anchor)
        else:
            return self.receiver_member(path, route)
        for step in steps:
            target = self._member(target, step)
        return target

    def is_empty_base(self, route: Route | None) -> bool:
        return bool(route and route.steps and route.steps[-1] in _EMPTY_BASES)

    def _global(self, path: str, name: str) -> Target:
        target = self._bound_in(path, name)
        if name in _BUILTINS:
            if target is Outcome.MISSING:
                return Outcome.EXTERNAL
            # In `input = input()` the call comes first.
            if isinstance(target, Found) and self.definition(target).kind == "variable":
                return Outcome.UNKNOWN
        return certain(target)

    def _member(self, target: Target, name: str) -> Target:
        if isinstance(target, Outcome):
            return certain(target)
        if isinstance(target, Found):
            is_class = self.definition(target).kind == "class"
            return certain(self.class_member(target, name)) if is_class else Outcome.UNKNOWN
        is_file = self.catalog.has_source(target.path)
        bound = self._bound_in(target.path, name) if is_file else Outcome.MISSING
        if bound is Outcome.MISSING or (
            bound is Outcome.UNKNOWN and not self._binds_by_name(target.path, name)
        ):
            return certain(self._submodule(target, name))
        return bound

    def _binds_by_name(self, path: str, name: str) -> bool:
        table = self.table(path)
        return (FILE, name) in table.defined or (FILE, name) in table.links

    def _bound_in(self, path: str, name: str) -> Target:
        def find() -> Target:
            table = self.table(path)
            if self._binds_by_name(path, name):
                own = self.pick(path, table.defined.get((FILE, name), ()))
                links = table.links.get((FILE, name), ())
                return agreed([own, *(self.follow(path, link.route) for link in links)])
            stars = table.links.get((FILE, "*"), ())
            return agreed(self._starred(self.follow(path, link.route), name) for link in stars)

        return self.remembered(("name", path, name), find)

    def _starred(self, module: Target, name: str) -> Target:
        if not isinstance(module, Namespace):
            # A builtin is outside the index whether or not an outside module replaces it.
            is_outside = module is Outcome.EXTERNAL and name in _BUILTINS
            return Outcome.MISSING if is_outside else Outcome.UNKNOWN
        if not self.catalog.has_source(module.path):
            return Outcome.MISSING
        public = self.table(module.path).module.public
        if public is not None:
            return self._member(module, name) if name in public else Outcome.MISSING
        target = self._bound_in(module.path, name)
        is_private = name.startswith("_") and target is not Outcome.MISSING
        return Outcome.UNKNOWN if is_private else target

    def _module(self, folder: str, source: str) -> Target:
        def find() -> Target:
            names = source.lstrip(".").split(".")
            target: Target
            if level := len(source) - len(source.lstrip(".")):
                package = os.path.normpath(os.path.join(folder, *[".."] * (level - 1)))
                target = self._at(package, ("/__init__.py", "/__init__.pyi")) or Namespace(package)
            else:
                target = self._top_level(folder, names.pop(0))
            for name in filter(None, names):
                if isinstance(target, Namespace):
                    target = certain(self._submodule(target, name))
            return target

        return self.remembered(("module", folder, source), find)

    def _at(self, stem: str, endings: tuple[str, ...] = _MODULE_FILES) -> Namespace | None:
        files = (stem + ending for ending in endings)
        return next((Namespace(file) for file in files if self.catalog.has_source(file)), None)

    def _is_package(self, folder: str) -> bool:
        return bool(self._at(folder, ("/__init__.py", "/__init__.pyi")))

    def _submodule(self, package: Namespace, name: str) -> Target:
        folder = package.path
        if self.catalog.has_source(folder):
            folder, file = os.path.split(folder)
            if not file.startswith("__init__."):
                return Outcome.MISSING
        stem = os.path.join(folder, name)
        is_folder = stem in self.catalog.folders_named(name)
        return self._at(stem) or (Namespace(stem) if is_folder else Outcome.MISSING)

    def _top_level(self, folder: str, name: str) -> Target:
        """Search where Python would for a script or a test here, then in the whole tree."""
        above = [*self.folders_above(os.path.join(folder, name))]
        if self._is_package(self.catalog.root):
            above.append(os.path.dirname(self.catalog.root))
        is_standard = name in sys.stdlib_module_names
        search_path = [each for each in above if not self._is_package(each)]
        reachable = [
            (each, found)
            for each in search_path
            if (found := self._at(os.path.join(each, name)) or self._at(f"{each}/src/{name}"))
        ]
        if reachable:
            home, found = reachable[0]
            # Beside `utils/json.py`, a plain `import json` most likely means the standard one.
            is_doubtful = is_standard and home != self.catalog.root
            return Outcome.UNKNOWN if is_doubtful else found
        if is_standard:
            return Outcome.EXTERNAL
        folders = self.catalog.folders_named(name)
        for each in search_path:
            for stem in (os.path.join(each, name), f"{each}/src/{name}"):
                if stem in folders:
                    return Namespace(stem)
        files = [*self.catalog.files_named(f"{name}.py"), *self.catalog.files_named(f"{name}.pyi")]
        tops = [each for each in folders if not self._is_package(os.path.dirname(each))]
        packages = [each for each in tops if self._is_package(each)]
        loose = [
            file
            for file in files
            if (home := os.path.dirname(file)) in above or not self._is_package(home)
        ]
        if len(packages) == 1 and not loose:
            return self._at(packages[0]) or Outcome.UNKNOWN
        is_near = any(os.path.dirname(each) in above for each in folders)
        return Outcome.UNKNOWN if tops or loose or is_near else Outcome.EXTERNAL
