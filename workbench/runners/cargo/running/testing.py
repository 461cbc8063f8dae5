"""A request to run tests, or to rerun those that failed."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.proof.findings import ProofCode
from workbench.runners.cargo.evidence.record import latest_runs
from workbench.runners.cargo.output.panics import DOCTEST_NAME
from workbench.runners.cargo.results import TestReport
from workbench.runners.cargo.running.failures import name_filter
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import conclude, preview
from workbench.runners.cargo.running.request import BuildParams
from workbench.runners.cargo.running.test_step import (
    TestCommand,
    count_summary,
    test_commands,
)
from workbench.runners.cargo.running.validation import run_tests
from workbench.runners.cargo.workspace.discovery import locate, workspace_of

TIMEOUT_SECONDS = 900


class TestParams(BuildParams, kw_only=True):
    doc_tests: bool = True
    extra_args: list[str] = []
    failed_only: Annotated[bool, Meta(description="Rerun the last failures.")] = False


def run_test_request(context: Context, params: TestParams) -> Response[TestReport]:
    if params.failed_only:
        job, commands = _last_failures(context, params)
    else:
        job = CargoJob(
            context,
            params,
            TIMEOUT_SECONDS,
            whole_workspace=params.workspace,
            extra_arguments=params.extra_args,
        )
        commands = test_commands(job, all_targets=params.all_targets, doc_tests=params.doc_tests)
    if not params.execute:
        return preview(job, [command.argv for command in commands], TestReport)
    completed = run_tests(job, commands)
    tested = f"{len(job.report.tested_packages)} of {count(len(job.metadata.members), 'member')}"
    summary = f"{count_summary(job)} in {tested}"
    if not completed:
        summary = f"Stopped after {summary}" if job.report.ran_targets else "No test ran"
    return conclude(job, "rust_test", summary, TestReport)


def _last_failures(context: Context, params: TestParams) -> tuple[CargoJob, list[TestCommand]]:
    """The same packages and features as before, so that nothing is rebuilt needlessly."""
    runs = latest_runs(context, workspace_of(locate(context, params.path)))
    last = next((run.record for run in runs if run.record.report.ran_targets), None)
    broken = (ProofCode.TESTS_FAILED, ProofCode.INCOMPLETE_TEST_OUTPUT)
    failures = [each for each in last.diagnostics if each.code in broken] if last else []
    if not (last and failures):
        message = "The last test run had no failing test to rerun."
        raise ToolError(Fault.INVALID_ARGUMENT, message, advice="Run the tests without failedOnly.")
    same = replace(params, targets=last.report.packages, features="default")
    job = CargoJob(context, same, TIMEOUT_SECONDS, extra_arguments=last.variant)
    job.report.features = last.report.features
    names = [failure.test for failure in failures if failure.test]
    if len(names) == len(failures):
        # Without a name, as when a binary crashed, everything runs again.
        exact = [] if any(map(DOCTEST_NAME.fullmatch, names)) else ["--exact"]
        ignored = any("--include-ignored" in proof.reach for proof in last.proofs.values())
        job.extra.harness.extend([*exact, *dict.fromkeys(map(name_filter, names))])
        job.extra.harness.extend(["--include-ignored"] if ignored else [])
    others = any(t.kind in ("example", "bench") and t.failed for t in last.report.ran_targets)
    doc_tests = "--exact" not in job.extra.harness
    return job, test_commands(job, all_targets=others, doc_tests=doc_tests)
