"""The files of a cargo target."""

import os

from workbench.languages.rust.crate_files import CrateFile, crate_files
from workbench.runners.cargo.census.facts import Sources
from workbench.runners.cargo.workspace.metadata import Package, Target


def target_modules(sources: Sources, package: Package, target: Target) -> list[CrateFile]:
    root = sources.snapshot.root
    start, folder = os.path.relpath(target.src_path, root), os.path.relpath(package.folder, root)
    return modules_of(sources, start, folder)


def modules_of(
    sources: Sources, start: str, package: str, guessed: bool = False
) -> list[CrateFile]:
    """Paths are relative to the workspace root, and `package` is the package's folder."""
    return crate_files(start, package, sources.snapshot.files, sources.facts, guessed)
