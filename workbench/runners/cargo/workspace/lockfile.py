"""Resolving the dependency graph without ever writing Cargo.lock."""

import os
from pathlib import Path

import msgspec

from workbench.core.text import some
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace.cargo_errors import DRIFT_REMEDY
from workbench.runners.cargo.workspace.manifest import locked_packages
from workbench.runners.cargo.workspace.metadata import Metadata
from workbench.runners.cargo.workspace.programs import Programs


def missing_lockfile(root: Path) -> list[Finding]:
    message = "There is no Cargo.lock, so versions are not resolved yet. The first build writes it."
    finding = Finding(Code.LOCKFILE_MISSING, "info", message, str(root / "Cargo.toml"))
    return [] if os.path.exists(root / "Cargo.lock") else [finding]


def resolve_arguments(programs: Programs) -> list[str]:
    """The arguments that resolve this platform's packages. A build has fetched no others."""
    host = programs.compiler.get("host", "")
    return ["metadata", "--format-version", "1", "--locked", "--filter-platform", host]


def resolve_offline(programs: Programs, members: Metadata) -> tuple[Metadata, list[Finding]]:
    """The whole graph where that is possible, and else the members alone with the reason."""
    if missing := missing_lockfile(programs.root):
        return members, missing
    finished = programs.read(*resolve_arguments(programs))
    if not finished.exit_code:
        return msgspec.json.decode(finished.stdout, type=Metadata), []
    problem, locked = programs.complaint(finished), locked_packages(programs.root)
    if problem.code == Code.LOCKFILE_DRIFT and locked:
        return members, [_drift(programs, "the manifests")]
    if problem.code not in (Code.DEPENDENCIES_UNRESOLVED, Code.CARGO_FAILED):
        return members, [problem]
    # cargo cannot tell of a drift now, but the names of the dependencies may.
    drifted = some(
        package.name
        for package in members.members
        if locked.get((package.name, package.version)) != {d.name for d in package.dependencies}
    )
    cause = problem.message.partition("\n")[0]
    message = (
        f"The dependencies cannot be resolved offline ({cause}), so applied features are unknown "
        "and only names were held against Cargo.lock. Run `cargo fetch`."
    )
    findings = [_drift(programs, f"the manifest of {drifted}")] if drifted else []
    return members, [*findings, Finding(Code.DEPENDENCIES_UNRESOLVED, "info", message)]


def _drift(programs: Programs, manifests: str) -> Finding:
    path, fact = str(programs.root / "Cargo.lock"), f"Cargo.lock does not describe {manifests}"
    if programs.is_lockfile_ignored:
        return Finding(Code.LOCKFILE_DRIFT, "info", f"{fact}. The next build updates it.", path)
    return Finding(Code.LOCKFILE_DRIFT, "error", f"{fact}, {DRIFT_REMEDY}", path)
