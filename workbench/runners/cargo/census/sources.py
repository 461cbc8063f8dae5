"""What the Rust files of a workspace declare, cached by content."""

import os
from collections.abc import Callable

from workbench.core.file_io import read_regular
from workbench.files import cache
from workbench.languages.rust.crate_files import CrateFile, crate_files
from workbench.languages.rust.declarations import Declarations
from workbench.languages.rust.suites import scan
from workbench.runners.cargo.workspace.metadata import Package, Target
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

MAX_SOURCE_BYTES = 8 * 1024 * 1024
CACHE = "census-4"


class Sources:
    def __init__(self, snapshot: CargoSnapshot, check_cancelled: Callable[[], None]) -> None:
        self.snapshot = snapshot
        self._check_cancelled = check_cancelled
        self._facts = cache.load(snapshot.root, CACHE, Declarations)
        self._learned = False

    def facts(self, path: str) -> Declarations | None:
        """None when there is no such file."""
        if not (digest := self.snapshot.digest(path)):
            return None
        if digest not in self._facts:
            self._check_cancelled()
            try:
                source = read_regular(self.snapshot.root / path, MAX_SOURCE_BYTES)
            except OSError:
                return Declarations()
            if not self.snapshot.saw(path, source):
                return scan(source)
            self._facts[digest] = scan(source)
            self._learned = True
        return self._facts[digest]

    def remember(self) -> None:
        if self._learned:
            present = self.snapshot.digests()
            kept = {digest: facts for digest, facts in self._facts.items() if digest in present}
            cache.save(self.snapshot.root, CACHE, kept)


def target_modules(sources: Sources, package: Package, target: Target) -> list[CrateFile]:
    root = sources.snapshot.root
    start, folder = os.path.relpath(target.src_path, root), os.path.relpath(package.folder, root)
    return modules_of(sources, start, folder)


def modules_of(
    sources: Sources, start: str, package: str, guessed: bool = False
) -> list[CrateFile]:
    """Paths are relative to the workspace root, and `package` is the package's folder."""
    return crate_files(start, package, sources.snapshot.files, sources.facts, guessed)
