"""Resolving the dependency graph without ever writing Cargo.lock."""

import os
from pathlib import Path

from workbench.core.text import some
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace.cargo_errors import explain
from workbench.runners.cargo.workspace.manifest import locked_packages
from workbench.runners.cargo.workspace.metadata import Metadata, decode_metadata
from workbench.runners.cargo.workspace.programs import Programs


def missing_lockfile(root: Path) -> Finding | None:
    if os.path.exists(root / "Cargo.lock"):
        return None
    message = "There is no Cargo.lock, so versions are not resolved yet. The first build writes it."
    return Finding(Code.LOCKFILE_MISSING, "info", message, str(root / "Cargo.toml"))


def resolve_arguments(programs: Programs) -> list[str]:
    """The arguments that resolve this platform's packages. A build has fetched no others."""
    host = programs.compiler.get("host", "")
    return ["metadata", "--format-version", "1", "--locked", "--filter-platform", host]


def resolve_offline(programs: Programs, members: Metadata) -> tuple[Metadata, list[Finding]]:
    """The whole graph where that is possible, and else the members alone with the reason."""
    if missing := missing_lockfile(programs.root):
        return members, [missing]
    finished = programs.read(*resolve_arguments(programs))
    if not finished.exit_code:
        return decode_metadata(finished.stdout), []
    problem = explain(
        finished.stderr.decode(errors="replace"), programs.root, programs.reading_folder
    )
    if problem.code not in (Code.DEPENDENCIES_UNRESOLVED, Code.CARGO_FAILED):
        return members, [problem]
    cause = problem.message.partition("\n")[0]
    message = (
        f"The dependencies cannot be resolved offline ({cause}), so applied features are unknown "
        "and only names were held against Cargo.lock. Run `cargo fetch`."
    )
    return members, [
        *_evident_drift(members),
        Finding(Code.DEPENDENCIES_UNRESOLVED, "info", message),
    ]


def _evident_drift(metadata: Metadata) -> list[Finding]:
    """Tell from the files alone that the lockfile lacks a dependency, where cargo cannot."""
    locked = locked_packages(metadata.root)
    drifted = [
        package.name
        for package in metadata.members
        if locked.get((package.name, package.version)) != {d.name for d in package.dependencies}
    ]
    message = (
        f"Cargo.lock does not describe the manifest of {some(drifted)}, and was left as it is. "
        "Run `cargo update --workspace` to bring it up to date."
    )
    path = str(metadata.root / "Cargo.lock")
    return [Finding(Code.LOCKFILE_DRIFT, "error", message, path)] if drifted else []
