"""The files that a crate reads beyond its own sources."""

import os
from collections.abc import Iterable, Iterator

from workbench.proof.inert import is_inert
from workbench.runners.cargo.workspace.layout import Crate, CrateGraph, crates_of
from workbench.runners.cargo.workspace.metadata import Metadata
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot


def crates_with_inputs(
    metadata: Metadata, files: CargoSnapshot, compiled: Iterable[tuple[str, str]]
) -> list[Crate]:
    """`compiled` pairs a crate's folder with a file that a build read for it."""
    crates = crates_of(metadata)
    layout = CrateGraph(crates)
    inputs: dict[str, set[str]] = {crate.folder: set() for crate in crates}
    for folder, path in (*compiled, *_mentioned(layout, files)):
        if folder not in inputs:
            continue
        owner = layout.owner(path)
        if path not in files.files or os.path.islink(files.root / path):
            # It may be a symlink, whose target is what git reports as changed.
            real = os.path.relpath(os.path.realpath(files.root / path), files.root)
            inputs[folder] |= {path, real}
        elif is_inert(path) or owner is None or owner.folder != folder:
            inputs[folder].add(path)
    for crate in crates:
        manifest = os.path.normpath(f"{crate.folder}/Cargo.toml")
        crate.inputs = sorted(inputs[crate.folder] | ({manifest} - files.files.keys()))
    return crates


def _mentioned(layout: CrateGraph, files: CargoSnapshot) -> Iterator[tuple[str, str]]:
    """rustc does not know what a test opens at run time, but the sources mostly name it."""
    for source, seen in files.files.items():
        if seen.mentions and (owner := layout.owner(source)):
            # A bare "../.." is more often a string under test than a folder that is read.
            for mention in (each for each in seen.mentions if each.strip("./")):
                for base in {os.path.dirname(source), owner.folder}:
                    path = os.path.normpath(os.path.join(base, mention.lstrip("/")))
                    if "*" in path or (not mention.endswith("/") and files.seen(path)):
                        yield owner.folder, path
                    elif os.path.basename(path).strip(".") and os.path.isdir(files.root / path):
                        yield owner.folder, f"{path}/*"
