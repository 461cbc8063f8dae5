"""What is amiss in a workspace's declarations, whether or not cargo minds."""

import glob
import os
import re
from collections.abc import Iterable, Iterator

from workbench.core.text import some
from workbench.core.untyped_data import table
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace.discovery import MANIFEST
from workbench.runners.cargo.workspace.manifest import line_of, read_toml, strings
from workbench.runners.cargo.workspace.metadata import Metadata, Package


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
    needs: dict[str, list[Package]] = {}
    for package in metadata.members:
        if package.rust_version and _numbers(package.rust_version) > _numbers(release):
            needs.setdefault(package.rust_version, []).append(package)
    for version, packages in needs.items():
        names, path = some(each.name for each in packages), packages[0].manifest_path
        message = (
            f"Rust {version} is required by {names}, and the toolchain is {release}. "
            "Update the toolchain, or lower `rust-version`."
        )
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
