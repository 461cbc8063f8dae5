"""Rust's module tree, as `mod` items lay it over files."""

import os
from collections.abc import Iterator
from functools import cache

from workbench.languages.facts import FILE
from workbench.languages.rust.crate_files import module_files
from workbench.languages.walker import Found, Namespace, Outcome, Target, Walker

_FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")
_TARGET_FOLDERS = ("tests", "examples", "benches", "bin")
MAX_MODULE_DEPTH = 64


class ModuleTree:
    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._catalog = walker.catalog
        self._file_parent = cache(self._find_file_parent)

    def enter(self, item: Found) -> Target:
        """The module that a `mod` item stands for."""
        definition = self._walker.definition(item)
        if not definition.is_signature:
            return Namespace(item.path, item.position)
        parent = self.parent(Namespace(item.path, item.position))
        if placed := self._walker.table(item.path).module.bases.get(item.position):
            if placed[0] is None or definition.parent != FILE:
                return Outcome.UNKNOWN
            file = os.path.normpath(os.path.join(os.path.dirname(item.path), placed[0].source))
            return Namespace(file) if self._catalog.has_source(file) else Outcome.UNKNOWN
        return (parent and self.child_file(parent, definition.name)) or Outcome.UNKNOWN

    def child_file(self, module: Namespace, name: str) -> Namespace | None:
        definitions = self._walker.table(module.path).module.definitions
        inline = definitions[module.anchor].qualified_name.split("::") if module.anchor >= 0 else []
        folder, file = os.path.split(module.path)
        if file not in _FOLDER_OWNERS and self._file_parent(module.path):
            folder = module.path.removesuffix(".rs")
        files = module_files(os.path.join(folder, *inline), name)
        return next((Namespace(path) for path in files if self._catalog.has_source(path)), None)

    def parent(self, module: Namespace) -> Namespace | None:
        if module.anchor == FILE:
            return self._file_parent(module.path)
        definitions = self._walker.table(module.path).module.definitions
        anchor = definitions[module.anchor].parent
        while anchor != FILE and definitions[anchor].kind != "module":
            anchor = definitions[anchor].parent
        return Namespace(module.path, anchor)

    def lineage(self, start: Namespace) -> Iterator[Namespace]:
        """A module and its ancestors, up to the crate's root."""
        module: Namespace | None = start
        for _ in range(MAX_MODULE_DEPTH):
            if module is None:
                return
            yield module
            module = self.parent(module)

    def _find_file_parent(self, path: str) -> Namespace | None:
        folder, file = os.path.split(path)
        name = file.removesuffix(".rs")
        if file == "mod.rs":
            folder, name = os.path.split(folder)
        elif file in _FOLDER_OWNERS:
            return None
        usual = [f"{folder}.rs", *(os.path.join(folder, owner) for owner in _FOLDER_OWNERS)]
        present = [each for each in usual if self._catalog.has_source(each)]
        declaring = [each for each in present if self._declares(each, name)]
        is_target = file != "mod.rs" and os.path.basename(folder) in _TARGET_FOLDERS
        if not present and not is_target:
            siblings = [each for each in self._catalog.sources_in(folder) if each.endswith(".rs")]
            declaring = [each for each in siblings if each != path and self._declares(each, name)]
            present = declaring = declaring if len(declaring) == 1 else []
        # Without a `mod` item in sight, a macro such as `cfg_if!` most likely holds it.
        candidates = declaring or ([] if is_target else present)
        return Namespace(candidates[0]) if candidates else None

    def _declares(self, path: str, name: str) -> bool:
        table = self._walker.table(path)
        positions = table.defined.get((FILE, name), ())
        return any(table.module.definitions[position].kind == "module" for position in positions)
