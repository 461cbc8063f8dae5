"""Which crate a name means, by the Cargo.toml files."""

import os
from functools import cache
from typing import Any

from workbench.core.untyped_data import table
from workbench.languages.rust.manifests import dependencies, patches
from workbench.languages.walking.explorer import Explorer
from workbench.languages.walking.targets import Namespace, Outcome, Target

STANDARD = frozenset({"std", "core", "alloc", "proc_macro"})


class Crates:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._catalog = explorer.catalog
        self._manifests = explorer.manifests
        self._settings = explorer.manifests.settings
        self.dependencies = cache(self._list_dependencies)

    def find(self, path: str, name: str) -> Target:
        if name in STANDARD:
            return Outcome.EXTERNAL
        manifests = self.manifests_above(path)
        if not manifests:
            return Outcome.MISSING
        manifest = manifests[0]
        if name == self._library_name(manifest):
            return self._library(manifest)
        if name not in self.dependencies(manifest):
            return Outcome.MISSING
        key, entry = self.dependencies(manifest)[name]
        if entry.get("workspace"):
            for manifest in manifests:
                if shared := table(self._settings(manifest), "workspace"):
                    entry = table(shared, "dependencies", key)
                    break
            else:
                return Outcome.UNKNOWN
        if isinstance(entry.get("path"), str):
            folder = os.path.normpath(os.path.join(os.path.dirname(manifest), entry["path"]))
            if not self._explorer.holds(folder):
                return Outcome.EXTERNAL
            return self._library(os.path.join(folder, "Cargo.toml"))
        # A patch or a vendored copy may put a registry's crate inside the tree.
        package = str(entry.get("package", key))
        homes = [f"{folder}/Cargo.toml" for folder in self._catalog.folders_named(package)]
        is_patched = any(package in dict(patches(self._settings(each))) for each in manifests)
        is_inside = is_patched or not self._manifests.named("Cargo.toml").isdisjoint(homes)
        return Outcome.UNKNOWN if is_inside else Outcome.EXTERNAL

    def own_library(self, path: str) -> Target:
        manifests = self.manifests_above(path)
        return self._library(manifests[0]) if manifests else Outcome.MISSING

    def manifests_above(self, path: str) -> list[str]:
        return self._manifests.above(os.path.dirname(path), "Cargo.toml")

    def _list_dependencies(self, manifest: str) -> dict[str, tuple[str, dict[str, Any]]]:
        """The key and the entry of each dependency, by the name that code uses for it."""
        entries = dependencies(self._settings(manifest))
        return {key.replace("-", "_"): (key, entry) for key, entry in entries}

    def _library_name(self, manifest: str) -> str:
        settings = self._settings(manifest)
        name = table(settings, "lib").get("name") or table(settings, "package").get("name")
        return str(name).replace("-", "_")

    def _library(self, manifest: str) -> Target:
        file = str(table(self._settings(manifest), "lib").get("path", "src/lib.rs"))
        path = os.path.normpath(os.path.join(os.path.dirname(manifest), file))
        return Namespace(path) if self._catalog.has_source(path) else Outcome.UNKNOWN
