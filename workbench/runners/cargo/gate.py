"""`cargo.completion_gate`: a turn that changed Rust files needs evidence that the agent got."""

import os
from collections.abc import Sequence, Set
from pathlib import Path

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.proof.inert import TEST_DATA_FOLDERS
from workbench.proof.verdict import judge
from workbench.runners.cargo.evidence.record import RunRecord, latest_runs, newest_record
from workbench.runners.cargo.results import CargoCheck, TestReport
from workbench.runners.cargo.verdict import judge_evidence, workspace_state
from workbench.runners.cargo.workspace.changes import relative_paths
from workbench.runners.cargo.workspace.discovery import nearest_package, workspace_of
from workbench.runners.cargo.workspace.layout import CrateGraph

_RUST_FILES = (
    *(".rs", "/Cargo.toml", "/Cargo.lock", "/rust-toolchain", "/rust-toolchain.toml"),
    *("/.cargo/config", "/.cargo/config.toml"),
)


def is_rust_file(path: str | Path) -> bool:
    return str(path).endswith(_RUST_FILES)


def blockers(
    context: Context, changed: Sequence[Path], rewritten: Sequence[Path]
) -> list[Diagnostic]:
    """Evidence that only the `rewritten` files voided is renewed here."""
    found: list[Diagnostic] = []
    for root in workspaces_of(context, changed):
        edits, rewrites = relative_paths(root, changed), relative_paths(root, rewritten)
        try:
            response = judge_evidence(context, root, edits)
            if (
                rewrites
                and not response.ok
                and response.data
                and _renew(context, root, edits, rewrites, response.data.unproven)
            ):
                response = judge_evidence(context, root, edits)
            found += response.diagnostics
        except ToolError as error:
            found.append(error.diagnostic)
    return [each for each in found if each.severity == "error"]


def workspaces_of(context: Context, changed: Sequence[Path]) -> list[Path]:
    roots = set()
    for path in filter(is_rust_file, changed):
        if top := next((root for root in context.roots.own if path.is_relative_to(root)), None):
            roots |= _workspaces_of(context, path, top)
    return sorted(roots)


def _renew(
    context: Context, root: Path, changed: Set[str], rewritten: Set[str], unproven: list[str]
) -> bool:
    """Repeat the runs that only the rewriting voided, and say whether that was all."""
    if not (runs := latest_runs(context, root)):
        return False
    before = workspace_state(context, root, runs, changed, overlooked=rewritten)
    then, statuses = judge(before).data, before.statuses()
    for member in then.required if then else ():
        failed = (check for _, check in statuses[member].failures)
        # A formatter's rewrite may be just what a failed `cargo fmt --check` lacked.
        if {*statuses[member].missing(before.checks), *failed} - {CargoCheck.FORMAT}:
            return False
    voided = {run.id for member in unproven for run in statuses[member].current}
    _revalidate(context, root, [run.record for run in runs if run.id in voided], unproven)
    return True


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
    owner = CrateGraph(newest_record(context, root).crates).owner(os.path.relpath(path, root))
    return owner is not None and owner.name is None


def _revalidate(context: Context, root: Path, records: list[RunRecord], members: list[str]) -> None:
    """Repeat each feature set that the voided evidence was made of."""
    from workbench.runners.cargo.running.bundle import TIMEOUT_SECONDS, run_bundle
    from workbench.runners.cargo.running.job import CargoJob
    from workbench.runners.cargo.running.request import RunParams

    reports: dict[tuple[str, ...], list[TestReport]] = {}
    for record in records:
        if record.report.ran_targets:
            reports.setdefault(tuple(record.variant), []).append(record.report)
    for variant, alike in reports.items():
        covered = {name for report in alike for name in report.packages}
        ran = [t for report in alike for t in report.ran_targets if t.package in members]
        # Members without tests are proven only in the company of some that have them.
        names = covered.intersection(members) if any(t.passed for t in ran) else covered
        params = RunParams(targets=sorted(names), execute=True)
        job = CargoJob(context, params, TIMEOUT_SECONDS, extra_arguments=variant, start=root)
        run_bundle(job, all_targets=any(t.kind in ("example", "bench") and t.passed for t in ran))
