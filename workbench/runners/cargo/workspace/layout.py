"""Which members a changed file can affect. Paths here are relative to the workspace root."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from workbench.core.closure import closure
from workbench.core.response import Record
from workbench.languages.rust.manifests import dependencies, patches
from workbench.proof.inert import is_inert
from workbench.runners.cargo.workspace.discovery import MANIFEST
from workbench.runners.cargo.workspace.inert_config import config_files
from workbench.runners.cargo.workspace.manifest import by_path, locked_packages, read_toml
from workbench.runners.cargo.workspace.metadata import Metadata

_SHARED = re.compile(
    r"Cargo\.(toml|lock)|(\.\./)*(rust-toolchain(\.toml)?|\.cargo/config(\.toml)?)"
)
_SOURCE_FOLDERS = ("src/", "tests/", "examples/", "benches/")


class Crate(Record):
    """A member, or a path dependency outside the workspace, which has no name here."""

    folder: str
    name: str | None = None
    uses: list[str] = []
    """The folders of its path dependencies of every kind."""
    inputs: list[str] = []
    """Files or globs that it reads, which are not its own or would count as inert."""


def crates_of(metadata: Metadata) -> list[Crate]:
    def relative(folder: str | Path) -> str:
        return os.path.relpath(folder, metadata.root)

    crates = {}
    patched = {name: relative(path) for name, path in _patched_crates(metadata.root)}
    needs: dict[str, set[str]] = {}
    for (name, _), names in locked_packages(metadata.root).items() if patched else ():
        needs.setdefault(name, set()).update(names)
    for package in metadata.members:
        folder = relative(package.folder)
        uses = {relative(each.path) for each in package.dependencies if each.path}
        # A dependency from a registry may be a patched crate, or lead to one.
        direct = (each.name for each in package.dependencies if not each.path)
        reached = closure(direct, lambda name: needs.get(name, ()))
        is_locked = reached <= needs.keys()
        uses.update(patched[name] for name in patched if name in reached or not is_locked)
        crates[folder] = Crate(folder, package.name, sorted(uses - {folder}))
    waiting = [folder for crate in crates.values() for folder in crate.uses]
    while waiting and len(crates) < 10_000:
        if (folder := waiting.pop()) not in crates:
            settings = read_toml(metadata.root / folder / MANIFEST)
            entries = (*dependencies(settings), *patches(settings))
            uses = {relative(path) for _, path in by_path(entries, metadata.root / folder)}
            crates[folder] = Crate(folder, uses=sorted(uses))
            waiting += uses
    return list(crates.values())


def _patched_crates(root: Path) -> Iterator[tuple[str, Path]]:
    yield from by_path(patches(read_toml(root / MANIFEST)), root)
    for file in config_files(root):
        yield from by_path(patches(read_toml(file)), file.parent.parent)


class CrateGraph:
    def __init__(self, crates: list[Crate]) -> None:
        self.crates = crates
        self.members = {crate.name for crate in crates if crate.name}
        self._by_folder = {crate.folder: crate for crate in crates}
        self._readers: dict[str, set[str]] = {}
        self._users: dict[str, set[str]] = {}
        for crate in crates:
            for path in crate.inputs:
                self._readers.setdefault(path, set()).add(crate.folder)
            for folder in crate.uses:
                self._users.setdefault(folder, set()).add(crate.folder)
        self._globs = [path for path in self._readers if "*" in path]

    def inputs(self) -> list[str]:
        return [path for path in self._readers if "*" not in path]

    def owner(self, path: str) -> Crate | None:
        """The crate with the deepest folder around a path."""
        folder = path
        while folder and folder not in self._by_folder:
            folder = os.path.dirname(folder)
        return self._by_folder.get(folder or ("" if path.startswith("../") else "."))

    def matters(self, path: str) -> bool:
        return bool(self._touched(path))

    def directly_affected(self, paths: Iterable[str]) -> set[str]:
        return self._names({folder for path in paths for folder in self._touched(path)})

    def affected(self, paths: Iterable[str]) -> set[str]:
        touched = (folder for path in paths for folder in self._touched(path))
        return self._names(closure(touched, lambda folder: self._users.get(folder, ())))

    def _names(self, folders: set[str]) -> set[str]:
        return {name for folder in folders if (name := self._by_folder[folder].name)}

    def _touched(self, path: str) -> set[str]:
        if _SHARED.fullmatch(path):
            return set(self._by_folder)
        readers = set(self._readers.get(path, ()))
        for pattern in self._globs:
            if fnmatchcase(path, pattern):
                readers |= self._readers[pattern]
        if is_inert(path):
            return readers
        owner = self.owner(path)
        if owner and (
            owner.folder != "." or path.startswith(_SOURCE_FOLDERS) or path == "build.rs"
        ):
            return readers | {owner.folder}
        # Any member's tests may read a file that lies loose in the workspace.
        return readers if path.startswith("../") else set(self._by_folder)
