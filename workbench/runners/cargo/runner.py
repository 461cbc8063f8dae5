"""The completion gate: a turn that changed Rust files needs current evidence."""

import os
from collections.abc import Sequence
from pathlib import Path

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.runners.cargo.evidence.changes import relative_paths
from workbench.runners.cargo.evidence.record import latest_runs, newest_record
from workbench.runners.cargo.evidence.verdict import Ledger, judge_evidence
from workbench.runners.cargo.results import TestReport
from workbench.runners.cargo.workspace.discovery import (
    TEST_DATA_FOLDERS,
    nearest_package,
    workspace_of,
)
from workbench.runners.cargo.workspace.layout import Layout

_RUST_FILES = (
    *(".rs", "/Cargo.toml", "/Cargo.lock", "/rust-toolchain", "/rust-toolchain.toml"),
    *("/.cargo/config", "/.cargo/config.toml"),
)


def judge(
    context: Context, changed_paths: Sequence[Path], revalidate_paths: Sequence[Path]
) -> list[Diagnostic]:
    """The blockers, if any. Evidence that only `revalidate_paths` voided is renewed here."""
    blockers: list[Diagnostic] = []
    for root in _workspaces(context, changed_paths):
        changed = relative_paths(root, changed_paths)
        try:
            blockers += _judge(context, root, changed, relative_paths(root, revalidate_paths))
        except ToolError as error:
            blockers.append(error.diagnostic)
    return [each for each in blockers if each.severity == "error"]


def _workspaces(context: Context, changed_paths: Sequence[Path]) -> list[Path]:
    roots = set()
    for path in changed_paths:
        top = next((root for root in context.roots.own if path.is_relative_to(root)), None)
        if top and str(path).endswith(_RUST_FILES):
            roots |= _workspaces_of(context, path, top)
    return sorted(roots)


def _workspaces_of(context: Context, path: Path, top: Path) -> set[Path]:
    """The file's own workspace, and those around it that are known to build its crate."""
    found: set[Path] = set()
    package = nearest_package(path, top)
    while package:
        root = workspace_of(package)
        is_case = not (TEST_DATA_FOLDERS | {"tests"}).isdisjoint(
            Path(os.path.relpath(root, top)).parts
        )
        if not is_case and (not found or _builds(context, root, path)):
            found.add(root)
        package = nearest_package(package.parent, top) if package != top else None
    return found


def _builds(context: Context, root: Path, path: Path) -> bool:
    owner = Layout(newest_record(context, root).crates).owner(os.path.relpath(path, root))
    return owner is not None and owner.name is None


def _judge(
    context: Context, root: Path, changed: set[str], rewritten: set[str]
) -> list[Diagnostic]:
    response = judge_evidence(context, root, changed)
    if response.ok or not (rewritten and response.data and response.data.latest_run):
        return response.diagnostics
    before = Ledger(context, root, latest_runs(context, root), changed, excused=rewritten)
    if not before.is_sound_but_for_format():
        return response.diagnostics
    _revalidate(context, root, before, response.data.unproven)
    return judge_evidence(context, root, changed).diagnostics


def _revalidate(context: Context, root: Path, before: Ledger, members: list[str]) -> None:
    """Repeat each feature set that the voided evidence was made of."""
    from workbench.runners.cargo.running.job import Job
    from workbench.runners.cargo.running.request import RunParams
    from workbench.runners.cargo.tools.bundle import TIMEOUT_SECONDS, run_bundle

    reports: dict[tuple[str, ...], list[TestReport]] = {}
    for member in members:
        for run in before.standings[member].current:
            if run.record.report.ran_targets:
                reports.setdefault(tuple(run.record.variant), []).append(run.record.report)
    for variant, alike in reports.items():
        covered = {name for report in alike for name in report.packages}
        ran = [t for report in alike for t in report.ran_targets if t.package in members]
        # Members without tests are proven only in the company of some that have them.
        names = covered.intersection(members) if any(t.passed for t in ran) else covered
        params = RunParams(targets=sorted(names), execute=True)
        job = Job(context, params, TIMEOUT_SECONDS, extra_arguments=variant, start=root)
        run_bundle(job, all_targets=any(t.kind in ("example", "bench") and t.passed for t in ran))
