"""cargo as a `Runner`."""

import os
from collections.abc import Sequence, Set
from pathlib import Path

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.runner import Runner
from workbench.proof.verdict import Verdict, judge
from workbench.runners.cargo.evidence.record import RunRecord, latest_runs, newest_record
from workbench.runners.cargo.results import CargoCheck, TestReport
from workbench.runners.cargo.verdict import judge_evidence, workspace_state
from workbench.runners.cargo.workspace.discovery import (
    TEST_DATA_FOLDERS,
    nearest_package,
    workspace_of,
)
from workbench.runners.cargo.workspace.layout import CrateGraph

_RUST_FILES = (
    *(".rs", "/Cargo.toml", "/Cargo.lock", "/rust-toolchain", "/rust-toolchain.toml"),
    *("/.cargo/config", "/.cargo/config.toml"),
)


class CargoRunner:
    def is_code(self, path: Path) -> bool:
        return str(path).endswith(_RUST_FILES)

    def projects_of(self, context: Context, changed: Sequence[Path]) -> list[Path]:
        roots = set()
        for path in filter(self.is_code, changed):
            if top := next((root for root in context.roots.own if path.is_relative_to(root)), None):
                roots |= _workspaces_of(context, path, top)
        return sorted(roots)

    def evidence(self, context: Context, project: Path, changed: Set[str]) -> Response[Verdict]:
        return judge_evidence(context, project, changed)

    def renew(
        self, context: Context, project: Path, changed: Set[str], rewritten: Set[str]
    ) -> bool:
        if not (runs := latest_runs(context, project)):
            return False
        before = workspace_state(context, project, runs, changed, overlooked=rewritten)
        then, now = judge(before).data, judge_evidence(context, project, changed).data
        assert then
        assert now
        statuses = before.statuses()
        for member in then.required:
            failed = (check for _, check in statuses[member].failures)
            # A formatter's rewrite may be just what a failed `cargo fmt --check` lacked.
            if {*statuses[member].missing(before.checks), *failed} - {CargoCheck.FORMAT}:
                return False
        voided = {run.id for member in now.unproven for run in statuses[member].current}
        _revalidate(
            context, project, [run.record for run in runs if run.id in voided], now.unproven
        )
        return True


CARGO: Runner = CargoRunner()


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
