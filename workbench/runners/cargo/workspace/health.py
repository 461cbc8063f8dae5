"""What is amiss in a workspace's declarations, whether or not cargo minds."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.core.text import count, some
from workbench.core.untyped_data import table
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace.discovery import MANIFEST
from workbench.runners.cargo.workspace.manifest import line_of, read_toml, strings
from workbench.runners.cargo.workspace.metadata import Metadata


def member_problems(metadata: Metadata) -> Iterator[Finding]:
    """Warn of a `members` entry that matches only files, about which cargo is silent."""
    manifest = metadata.root / MANIFEST
    for entry in strings(table(read_toml(manifest), "workspace"), "members"):
        pattern = os.path.join(glob.escape(str(metadata.root)), entry, MANIFEST)
        if not any(glob.iglob(pattern, recursive=True, include_hidden=True)):
            message = f"The members entry `{entry}` matches no package. Correct or remove it."
            line = line_of(manifest, entry)
            yield Finding(Code.WORKSPACE_MEMBER_MISSING, "warning", message, str(manifest), line)


def _numbers(version: str) -> tuple[int, ...]:
    numbers = [int(each) for each in re.findall(r"\d+", re.split(r"[-+]", version)[0])]
    return (*numbers, 0, 0, 0)[:3]


def msrv_problems(metadata: Metadata, release: str) -> Iterator[Finding]:
    """One for each version that is asked for, since members mostly inherit the same."""
    needs: dict[str, list[str]] = {}
    manifests: dict[str, str] = {}
    for package in metadata.members:
        if package.rust_version and _numbers(package.rust_version) > _numbers(release):
            needs.setdefault(package.rust_version, []).append(package.name)
            manifests.setdefault(package.rust_version, package.manifest_path)
    for version, names in needs.items():
        message = (
            f"Rust {version} is required by {some(names)}, and the toolchain is {release}. "
            "Update the toolchain, or lower `rust-version`."
        )
        path = manifests[version]
        yield Finding(Code.MSRV_UNSATISFIED, "error", message, path, line_of(path, "rust-version"))


def duplicate_majors(packages: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Names with versions that cargo cannot unify, as 0.1 and 0.2."""
    versions: dict[str, set[str]] = {}
    for name, version in packages:
        versions.setdefault(name, set()).add(version)

    def major(version: str) -> tuple[int, int]:
        return next(((i, n) for i, n in enumerate(_numbers(version)) if n), (2, 0))

    return {
        name: sorted(found, key=_numbers)
        for name, found in sorted(versions.items())
        if len(set(map(major, found))) > 1
    }


def duplicate_finding(duplicates: dict[str, list[str]]) -> Iterator[Finding]:
    if duplicates:
        listed = some((f"{name} ({', '.join(each)})" for name, each in duplicates.items()), 10)
        message = f"In several major versions: {listed}. `cargo tree --duplicates` shows why."
        yield Finding(Code.DUPLICATE_DEPENDENCY_MAJOR, "info", message)


def outside_finding(root: Path, folders: list[Path]) -> Iterator[Finding]:
    if folders:
        message = (
            f"The workspace leaves out {count(len(folders), 'crate')}, whose tests it never "
            f"runs: {some((os.path.relpath(each, root) for each in folders), 10)}. "
            "Pass each as `path` to test it."
        )
        yield Finding(Code.CRATE_OUTSIDE_WORKSPACE, "info", message, str(folders[0] / MANIFEST))
