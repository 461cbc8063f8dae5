"""Choosing the members and the tests for a request, and running them without a wrapping command."""

from collections.abc import Collection, Set

from msgspec.structs import replace

from workbench.core.diagnostics import Fault, ToolError
from workbench.proof.findings import ProofCode
from workbench.proof.harness import HarnessRun, TestSelection
from workbench.proof.history import ProjectHistory
from workbench.proof.verdict import judge
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.record import of_members
from workbench.runners.cargo.running.bundle import run_bundle
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import harness_run
from workbench.runners.cargo.running.request import TestParams, name_filters
from workbench.runners.cargo.running.test_step import calls_of, run_tests, test_commands
from workbench.runners.cargo.workspace.layout import CrateGraph
from workbench.runners.cargo.workspace.lockfile import resolve_offline

TIMEOUT_SECONDS = 900


def run_selection(history: ProjectHistory, selection: TestSelection, timeout: float) -> HarnessRun:
    features, flags = list(history.harness.features) or None, list(selection.variant or ())
    params = TestParams(execute=True, timeout_seconds=timeout, features=features or "default")
    params.extra_args = [each for each in flags if each != "--all-targets"]
    if names := name_filters(selection):
        params.extra_args += ["--", *names]
        # The record knows the features and the targets with which they failed.
        params.failed_only = set(selection.ids) == history.last_failures().keys() != set()
    job, commands = prepare(history, params)
    if not names:
        select(job, selection)
        commands = test_commands(job, all_targets="--all-targets" in flags, doc_tests=True)
    if not names and (selection.extent == "affected" or job.checks):
        run_bundle(job, commands, job.checks)
    else:
        run_tests(job, calls_of(job, commands))
    return harness_run(job)


def select(job: CargoJob, selection: TestSelection) -> None:
    """Narrow a job to the members of a selection."""
    if selection.variant is not None:
        select_part(job, selection.units or ())
    elif selection.extent == "affected":
        select_part(job, lacking_evidence(job, selection.changed))
    elif selection.files and not selection.ids:
        layout = CrateGraph(job.crates())
        owners = {c.name for path in selection.files if (c := layout.owner(job.before.key(path)))}
        job.select([each for each in job.packages if each.name in owners] or job.packages)


def select_part(job: CargoJob, names: Collection[str]) -> None:
    """Select some members to stand for the workspace."""
    job.select([each for each in job.metadata.members if each.name in names] or job.packages)
    job.is_affected_part = bool(job.left_out)


def lacking_evidence(job: CargoJob, changed: Set[str] = frozenset()) -> set[str]:
    """The members that lack evidence for git's changes and these."""
    members = {package.name for package in job.metadata.members}
    if job.programs.is_lockfile_ignored and len(members) > 1:
        _, findings = resolve_offline(job.programs, job.metadata)
        if any(each.code == Code.LOCKFILE_DRIFT for each in findings):
            return members  # The build will update the lockfile, which affects them all.
    if not job.history.runs:
        changes = map(job.before.key, changed | job.before.uncommitted)
        return CrateGraph(job.crates()).affected(changes)
    verdict = judge(state := job.history.state(changed)).data
    assert verdict
    return members.difference(state.units).union(verdict.unproven or verdict.required)


def prepare(history: ProjectHistory, params: TestParams) -> tuple[CargoJob, list[list[str]]]:
    """The job and the commands for a request to run tests."""
    if params.failed_only:
        return _last_failures(history, params)
    job = CargoJob(history, params, TIMEOUT_SECONDS, params.extra_args)
    job.is_narrowed = not params.doc_tests or "--no-run" in job.extra.other
    return job, test_commands(job, all_targets=params.all_targets, doc_tests=params.doc_tests)


def _last_failures(history: ProjectHistory, params: TestParams) -> tuple[CargoJob, list[list[str]]]:
    """Prepare the last failures with their packages and features, so that little is rebuilt."""
    broken = (ProofCode.TESTS_FAILED, ProofCode.INCOMPLETE_TEST_OUTPUT)
    records = of_members(history.latest_records())
    red = [r for r in records if any(each.code in broken for each in r.diagnostics)]
    if not red:
        message = "The last test run had no failing test to rerun."
        raise ToolError(Fault.INVALID_ARGUMENT, message, advice="Run the tests without failedOnly.")
    red = [record for record in red if record.variant == red[0].variant]
    packages = sorted({name for record in red for name in record.report.packages})
    same = replace(params, targets=packages, features="default")
    job = CargoJob(history, same, TIMEOUT_SECONDS, red[0].variant)
    job.report.features = red[0].report.features
    # Without a name, as when a binary crashed, everything runs again.
    if all(each.test for record in red for each in record.diagnostics if each.code in broken):
        ids = [test for record in red for test in record.failed]
        job.extra.harness.extend(name_filters(TestSelection(ids=ids)))
    if any("--include-ignored" in proof.extras for r in red for proof in r.proofs.values()):
        job.extra.harness.append("--include-ignored")
    targets = (target for record in red for target in record.report.ran_targets)
    others = any(each.kind in ("example", "bench") and each.failed for each in targets)
    doc_tests = "--exact" not in job.extra.harness
    return job, test_commands(job, all_targets=others, doc_tests=doc_tests)
