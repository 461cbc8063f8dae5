"""Rust's module tree, as `mod` items lay it over files."""

import os
from collections.abc import Iterator
from functools import cache

from workbench.languages.facts import FILE
from workbench.languages.rust.crate_files import module_files
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Found, Namespace, Outcome, Target, agreed, certain

_FOLDER_OWNERS = ("mod.rs", "lib.rs", "main.rs")
_TARGET_FOLDERS = ("tests", "examples", "benches", "bin")
MAX_MODULE_DEPTH = 64


class ModuleTree:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._catalog = explorer.catalog
        self._placing = cache(self._find_placing)
        self._file_parent = cache(self._find_file_parent)

    def enter(self, item: Found) -> Target:
        """The module that a `mod` item stands for."""
        definition = self._explorer.definition(item)
        if not definition.is_signature:
            return Namespace(item.path, item.position)
        parent = self.parent(Namespace(item.path, item.position))
        usual = parent and self.child_file(parent, definition.name)
        if not (placed := self._explorer.table(item.path).module.parameters.get(item.position)):
            return usual or Outcome.UNKNOWN
        # Under `cfg_attr` there may be several, of which only those in the tree count.
        folder = os.path.dirname(item.path)
        if parent and parent.anchor != FILE:
            folder = self._children_folder(parent)
        files = [os.path.normpath(os.path.join(folder, each.source)) for each in placed if each]
        modules = [Namespace(file) for file in files if self._catalog.has_source(file)]
        return certain(agreed([*modules, usual or Outcome.MISSING]))

    def child_file(self, module: Namespace, name: str) -> Namespace | None:
        files = module_files(self._children_folder(module), name)
        return next((Namespace(path) for path in files if self._catalog.has_source(path)), None)

    def _children_folder(self, module: Namespace) -> str:
        definitions = self._explorer.table(module.path).module.definitions
        inline = definitions[module.anchor].qualified_name.split("::") if module.anchor >= 0 else []
        folder, file = os.path.split(module.path)
        is_child = file not in _FOLDER_OWNERS and self._file_parent(module.path)
        if is_child and not self._placing(module.path):
            folder = module.path.removesuffix(".rs")
        return os.path.join(folder, *inline)

    def parent(self, module: Namespace) -> Namespace | None:
        if module.anchor == FILE:
            return self._file_parent(module.path)
        definitions = self._explorer.table(module.path).module.definitions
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
        if not declaring and (placing := self._placing(path)):
            return placing
        # Without a `mod` item in sight, a macro such as `cfg_if!` most likely holds it.
        candidates = declaring or ([] if is_target else present)
        return Namespace(candidates[0]) if candidates else None

    def _find_placing(self, path: str) -> Namespace | None:
        """The module that takes this file as its child by `#[path]`."""
        for file in self._catalog.files_with("includes", os.path.basename(path)):
            module = self._explorer.table(file).module
            for position, routes in module.parameters.items():
                folder = os.path.dirname(file)
                places = (os.path.normpath(os.path.join(folder, r.source)) for r in routes if r)
                if module.definitions[position].kind == "module" and path in places:
                    return Namespace(file, module.definitions[position].parent)
        return None

    def _declares(self, path: str, name: str) -> bool:
        table = self._explorer.table(path)
        positions = table.defined.get((FILE, name), ())
        return any(table.module.definitions[position].kind == "module" for position in positions)
