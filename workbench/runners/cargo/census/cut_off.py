"""Unchanged files whose tests a change elsewhere took out of the build."""

import os
import re
from collections.abc import Iterator, Mapping, Set

from workbench.languages.rust.crate_files import own_folder, possible_files
from workbench.languages.rust.suites import scan
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_CHOOSES_TESTS = re.compile(rb"(?m)^\s*((?:auto)?tests?|harness|required-features|default)\s*=.*")

Versions = Mapping[str, tuple[bytes, bytes]]
"""Each changed source and manifest, at HEAD and now."""


def changed_versions(files: CargoSnapshot, changes: Set[str]) -> Versions:
    """A file that HEAD lacks, or has as it is now, counts as wholly new."""
    paths = (
        path for path in changes if path.endswith((".rs", "Cargo.toml")) and path in files.files
    )
    pairs = {p: (old, files.read(files.root / p)) for p, old in files.committed(paths).items()}
    return {path: (b"" if old == new else old, new) for path, (old, new) in pairs.items()}


def with_cut_off(files: CargoSnapshot, changes: Set[str], versions: Versions) -> set[str]:
    """The changes, and the files below a `mod` or a target that was removed or made conditional."""
    starts = tuple(start for path, pair in versions.items() for start in _cut_starts(path, *pair))
    return {
        *changes,
        *(p for p in files.files if p.endswith(".rs") and f"./{p}".startswith(starts)),
    }


def undisturbed(files: CargoSnapshot, changes: Set[str], versions: Versions) -> set[str]:
    """The edited sources to which every link still stands, where all that changed is known."""
    rust = (path for path in changes if path.endswith((".rs", "Cargo.toml")))
    if all(path.endswith(".rs") and path in versions and versions[path][0] for path in rust):
        return versions.keys() - with_cut_off(files, set(), versions)
    return set()


def _cut_starts(path: str, old: bytes, new: bytes) -> Iterator[str]:
    folder = os.path.dirname(path)
    if not old:
        return
    if path.endswith(".toml"):
        before, after = ({m[0] for m in _CHOOSES_TESTS.finditer(text)} for text in (old, new))
        if before != after:
            yield os.path.join(".", folder, "")
        return
    for link in set(scan(old).links) - set(scan(new).links):
        for file in possible_files(link, path):
            yield from (f"./{file}", f"./{own_folder(file)}/")
