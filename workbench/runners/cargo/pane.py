"""What the dashboard reads. None of it starts cargo or rustup."""

import glob
import os
from pathlib import Path

from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Progress
from workbench.core.untyped_data import table
from workbench.proof.findings import has_error
from workbench.proof.results import TestProgress
from workbench.runners.cargo.evidence.record import of_members
from workbench.runners.cargo.harness import history_of
from workbench.runners.cargo.results import RunSummary, StepName, StepProgress
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.checks import declared_checks
from workbench.runners.cargo.workspace.discovery import (
    MANIFEST,
    locate,
    packages_below,
    workspace_of,
    workspaces_below,
)
from workbench.runners.cargo.workspace.manifest import read_toml
from workbench.runners.cargo.workspace.programs import NO_CARGO


class WorkspaceInfo(Record):
    path: str
    toolchain: str | None
    """rustup's name for the one that would run; None without rustup."""
    steps: list[StepName]
    """What the bundle would run, as far as the root's files tell."""
    problem: str | None
    """Why cargo cannot run here, with the remedy."""
    features: list[str] = []
    """As `member/feature`."""
    not_default: list[str] = []
    """The members that a plain `cargo test` at the root leaves out."""


def workspaces(context: Context) -> Response[list[WorkspaceInfo]]:
    """The workspaces below the project's root, outermost first."""
    project = context.roots.project
    found = [_describe(root, project) for root in workspaces_below(context, project, project)]
    for package in packages_below(context, project, project):
        manifest, workspace = read_toml(package / MANIFEST), workspace_of(package)
        member, names = table(manifest, "package").get("name"), table(manifest, "features")
        for info in (
            each
            for each in found
            if Path(each.path).is_relative_to(workspace) and package.is_relative_to(each.path)
        ):
            info.features += (f"{member}/{name}" for name in names if name != "default")
            if member and info.path == str(workspace) and not _is_default(package, workspace):
                info.not_default.append(str(member))
    return Response(found, count(len(found), "cargo workspace"))


def _is_default(package: Path, workspace: Path) -> bool:
    manifest = read_toml(workspace / MANIFEST)
    named = table(manifest, "workspace").get("default-members")
    if not isinstance(named, list):
        return package == workspace or "package" not in manifest
    return any(
        package.match(os.path.join(glob.escape(str(workspace)), str(each))) for each in named
    )


def _describe(root: Path, project: Path) -> WorkspaceInfo:
    choice = rustup.choose(root)
    errors = (each.message for each in rustup.problems(choice) if each.severity == "error")
    steps: list[StepName] = ["lockfile", "check", "test", "scope", *declared_checks(root, [])]
    problem = next(errors, None) if choice.cargo else NO_CARGO
    # Where the project is one member of a larger workspace, the tools accept only its own path.
    return WorkspaceInfo(
        str(root if root.is_relative_to(project) else project), choice.name, steps, problem
    )


def recorded_runs(context: Context, workspace: str, limit: int = 20) -> Response[list[RunSummary]]:
    """A workspace's runs from any process, newest first."""
    runs = [
        RunSummary(
            id=run.id,
            tool=run.tool,
            session=run.session,
            started=run.started,
            duration_ms=record.duration_ms,
            ok=not has_error(record.diagnostics),
            summary=record.summary,
            report=record.report,
            diagnostics=record.diagnostics,
        )
        for run in history_of(context, workspace_of(locate(context, workspace))).runs[:limit]
        for record in of_members([run.record])
    ]
    return Response(runs, count(len(runs), "recorded run"))


def step_of(progress: Progress) -> tuple[StepName | None, str]:
    """The step that is running and what it is doing. Steps run in `WorkspaceInfo.steps` order."""
    if isinstance(progress, StepProgress):
        return progress.step, progress.activity
    return "test" if isinstance(progress, TestProgress) else None, progress.message
