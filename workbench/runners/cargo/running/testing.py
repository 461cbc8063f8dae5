"""A request to run tests, or to rerun those that failed."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.text import count
from workbench.proof.findings import ProofCode
from workbench.proof.harness import TestSelection
from workbench.proof.history import ProjectHistory
from workbench.runners.cargo.evidence.record import of_members
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.request import BuildParams, name_filters
from workbench.runners.cargo.running.test_step import (
    TestCommand,
    count_summary,
    test_commands,
)
from workbench.runners.cargo.running.validation import run_tests

TIMEOUT_SECONDS = 900


class TestParams(BuildParams, kw_only=True):
    doc_tests: bool = True
    extra_args: list[str] = []
    failed_only: Annotated[bool, Meta(description="Rerun the last failures.")] = False


def prepare(history: ProjectHistory, params: TestParams) -> tuple[CargoJob, list[TestCommand]]:
    if params.failed_only:
        return _last_failures(history, params)
    job = CargoJob(
        history,
        params,
        TIMEOUT_SECONDS,
        whole_workspace=params.workspace,
        extra_arguments=params.extra_args,
    )
    job.is_narrowed = not params.doc_tests or "--no-run" in job.extra.other
    return job, test_commands(job, all_targets=params.all_targets, doc_tests=params.doc_tests)


def run_test_commands(job: CargoJob, commands: list[TestCommand]) -> bool:
    """Run the tests and sum them up. False when the build failed or the run was cut short."""
    completed = run_tests(job, commands)
    tested = f"{len(job.report.tested_packages)} of {count(len(job.metadata.members), 'member')}"
    job.summary = f"{count_summary(job)} in {tested}"
    if not completed:
        job.summary = f"Stopped after {job.summary}" if job.report.ran_targets else "No test ran"
    return completed


def _last_failures(
    history: ProjectHistory, params: TestParams
) -> tuple[CargoJob, list[TestCommand]]:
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
    job = CargoJob(history, same, TIMEOUT_SECONDS, extra_arguments=red[0].variant)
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
