"""What the dashboard reads. None of it starts cargo or rustup."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from workbench.core.response import Record
from workbench.core.tool import Context, Progress
from workbench.core.untyped_data import table
from workbench.proof.findings import has_error
from workbench.proof.results import TestProgress
from workbench.runners.cargo.harness import history_of
from workbench.runners.cargo.record import CargoRecord, of_members
from workbench.runners.cargo.results import BUNDLE_STEPS, StepName, StepProgress
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.checks import declared_checks
from workbench.runners.cargo.workspace.discovery import MANIFEST, packages_below, workspace_of
from workbench.runners.cargo.workspace.manifest import read_toml
from workbench.runners.cargo.workspace.programs import NO_CARGO

MAX_RUNS = 20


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


class RunSummary(NamedTuple):
    id: int
    tool: str
    session: str | None
    started: float
    record: CargoRecord

    @property
    def ok(self) -> bool:
        return not has_error(self.record.diagnostics)


class CargoDashboard(NamedTuple):
    workspaces: list[WorkspaceInfo]
    """Those below the project's root, outermost first."""
    workspace: WorkspaceInfo
    runs: list[RunSummary]
    """That one's, from any process, newest first."""


def dashboard_of(context: Context, wanted: str | None) -> CargoDashboard | None:
    """The dashboard of the `wanted` workspace, or else of the one around the current folder."""
    project = context.roots.project
    members: dict[Path, list[Path]] = {}
    for package in packages_below(context, project, project):
        members.setdefault(workspace_of(package), []).append(package)
    if not members:
        return None
    roots = sorted(members, key=lambda root: (len(root.parts), root))
    found = {root: _describe(root, members[root], project) for root in roots}
    around = [root for root in roots if context.roots.cwd.is_relative_to(root)] or roots[:1]
    chosen = next((root for root in roots if found[root].path == wanted), around[-1])
    runs = [
        RunSummary(run.id, run.tool, run.session, run.started, record)
        for run in history_of(context, chosen).runs[:MAX_RUNS]
        for record in of_members([run.record])
    ]
    return CargoDashboard(list(found.values()), found[chosen], runs)


def _is_default(package: Path, workspace: Path) -> bool:
    manifest = read_toml(workspace / MANIFEST)
    named = table(manifest, "workspace").get("default-members")
    if not isinstance(named, list):
        return package == workspace or "package" not in manifest
    return any(
        package.match(os.path.join(glob.escape(str(workspace)), str(each))) for each in named
    )


def _describe(root: Path, packages: list[Path], project: Path) -> WorkspaceInfo:
    choice = rustup.choose(root)
    errors = (each.message for each in rustup.problems(choice) if each.severity == "error")
    problem = next(errors, None) if choice.cargo else NO_CARGO
    # Where the project is one member of a larger workspace, the tools accept only its own path.
    path = root if root.is_relative_to(project) else project
    info = WorkspaceInfo(str(path), choice.name, [*BUNDLE_STEPS, *declared_checks(root)], problem)
    for package in packages:
        manifest = read_toml(package / MANIFEST)
        member, names = table(manifest, "package").get("name"), table(manifest, "features")
        info.features += (f"{member}/{name}" for name in names if name != "default")
        if member and path == root and not _is_default(package, root):
            info.not_default.append(str(member))
    return info


def step_of(progress: Progress) -> tuple[StepName | None, str]:
    """The step that is running and what it is doing. Steps run in `WorkspaceInfo.steps` order."""
    if isinstance(progress, StepProgress):
        return progress.step, progress.activity
    return "test" if isinstance(progress, TestProgress) else None, progress.message
