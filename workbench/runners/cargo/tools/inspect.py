"""`rust_project_inspect`: the workspace's model, and what is amiss in it."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.proof.findings import Finding
from workbench.runners.cargo.census.unused import unused_dependencies
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.running.request import WorkspaceParams
from workbench.runners.cargo.tools.shared import cargo_tool
from workbench.runners.cargo.workspace import health, rustup
from workbench.runners.cargo.workspace.checks import DeclaredCheck, declared_checks
from workbench.runners.cargo.workspace.discovery import locate, packages_below, workspace_of
from workbench.runners.cargo.workspace.lockfile import resolve_offline
from workbench.runners.cargo.workspace.manifest import locked_packages
from workbench.runners.cargo.workspace.metadata import Metadata, Package, read_members
from workbench.runners.cargo.workspace.programs import Programs
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot


class InspectParams(WorkspaceParams, kw_only=True):
    scan_unused_dependencies: bool = False


class TargetInfo(Record):
    name: str
    kind: str
    path: str
    test: bool
    doctest: bool
    required_features: list[str]


class DependencyInfo(Record):
    name: str
    requirement: str
    kind: str
    source: str
    optional: bool


class Member(Record):
    name: str
    version: str
    path: str
    edition: str
    rust_version: str | None
    features: list[str]
    applied_features: list[str] | None
    """None while the graph is unresolved."""
    targets: list[TargetInfo]
    dependencies: list[DependencyInfo]


class WorkspaceModel(Record):
    workspace: str
    members: list[Member]
    default_members: list[str]
    duplicates: dict[str, list[str]]
    dependency_sources: dict[str, int]
    quality_gates: list[DeclaredCheck]


def _inspect(context: Context, params: InspectParams) -> Response[WorkspaceModel]:
    programs = Programs(context, workspace_of(locate(context, params.path)), trusted=False)
    metadata, findings = resolve_offline(programs, read_members(programs))
    root, members = programs.root, metadata.members
    duplicates = health.duplicate_majors(
        [(p.name, p.version) for p in metadata.packages]
        if metadata.resolve
        else locked_packages(root)
    )
    findings += rustup.problems(programs.choice)
    if not programs.substituted:
        findings += health.msrv_problems(metadata, programs.compiler.get("release", "0"))
    findings += health.member_problems(metadata)
    if duplicates:
        listed = some((f"{name} ({', '.join(each)})" for name, each in duplicates.items()), 10)
        message = f"In several major versions: {listed}. `cargo tree --duplicates` shows why."
        findings.append(Finding(Code.DUPLICATE_DEPENDENCY_MAJOR, "info", message))
    findings += _non_members(context, metadata)
    if params.scan_unused_dependencies:
        findings += unused_dependencies(metadata, CargoSnapshot(context, root))
    others = [package for package in metadata.packages if package not in members]
    project = WorkspaceModel(
        workspace=str(root),
        members=[_member(package, metadata) for package in members],
        default_members=[package.name for package in metadata.default_members],
        duplicates=duplicates,
        dependency_sources=dict(sorted(Counter(_source(p.source) for p in others).items())),
        quality_gates=declared_checks(root, members),
    )
    summary = f"{count(len(members), 'member')} ({len(project.default_members)} by default)"
    if metadata.resolve:
        summary += f", {count(len(others), 'dependency', 'dependencies')}"
    return Response(project, summary, list(findings))


def _non_members(context: Context, metadata: Metadata) -> Iterator[Finding]:
    folders = {Path(package.folder) for package in metadata.members}
    below = packages_below(context, metadata.root, metadata.root)
    # A crate inside a member's tests is a case that those tests build.
    found = {each for each in below if "tests" not in each.relative_to(metadata.root).parts}
    found.update(Path(d.path) for p in metadata.members for d in p.dependencies if d.path)
    if outside := sorted(found - folders - {metadata.root}):
        message = (
            f"The workspace leaves out {count(len(outside), 'crate')}, whose tests it never "
            f"runs: {some((os.path.relpath(each, metadata.root) for each in outside), 10)}. "
            "Pass each as `path` to test it."
        )
        yield Finding(Code.CRATE_OUTSIDE_WORKSPACE, "info", message, str(outside[0] / "Cargo.toml"))


def _source(source: str | None) -> str:
    return "path" if source is None else "git" if source.startswith("git+") else "registry"


def _member(package: Package, metadata: Metadata) -> Member:
    nodes = metadata.resolve.nodes if metadata.resolve else []
    return Member(
        name=package.name,
        version=package.version,
        path=package.folder,
        edition=package.edition,
        rust_version=package.rust_version,
        features=sorted(package.features),
        applied_features=next((node.features for node in nodes if node.id == package.id), None),
        targets=[
            TargetInfo(t.name, t.kind, t.src_path, t.test, t.doctest, list(t.required_features))
            for t in package.targets
        ],
        dependencies=[
            DependencyInfo(
                d.rename or d.name, d.req, d.kind or "normal", _source(d.source), d.optional
            )
            for d in package.dependencies
        ],
    )


def _render(project: WorkspaceModel) -> Iterator[Line]:
    for member in project.members:
        facts = [member.version, f"edition {member.edition}"]
        facts += [f"rust {member.rust_version}"] if member.rust_version else []
        facts += [] if member.name in project.default_members else ["not a default member"]
        manifest = Span(os.path.join(member.path, "Cargo.toml"), "path")
        yield [manifest, ": ", Span(member.name, "name"), f" {', '.join(facts)}"]
        kinds = Counter(target.kind for target in member.targets)
        applied = member.applied_features or []
        rows = {
            "targets": [f"{number} {kind}" for kind, number in kinds.items()],
            "features": [f"{name} (on)" if name in applied else name for name in member.features],
            "dependencies": list(dict.fromkeys(each.name for each in member.dependencies)),
        }
        yield from (f"  {name}: {', '.join(values)}" for name, values in rows.items() if values)
    if project.quality_gates:
        yield f"declared checks: {', '.join(project.quality_gates)}"


INSPECT = cargo_tool(
    "rust_project_inspect",
    "A cargo workspace's members, targets, features, MSRV and lockfile state. Builds nothing.",
    InspectParams,
    WorkspaceModel,
    _inspect,
    _render,
)
