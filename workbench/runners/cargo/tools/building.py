"""The tools that build: `rust_check`, `rust_build`, `rust_test` and `rust_validation_bundle`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from workbench.core import process
from workbench.core.diagnostics import ToolError
from workbench.core.rendering import Line, Role, Span
from workbench.core.response import Response
from workbench.core.text import some
from workbench.core.tool import Context
from workbench.proof.findings import GRAVITY, PREVIEW, Finding, ProofCode, has_error
from workbench.proof.harness import TestSelection
from workbench.proof.history import ProjectHistory
from workbench.proof.run_lock import one_run_at_a_time
from workbench.proof.selecting import Plan
from workbench.proof.settling import Start, settle
from workbench.proof.shared_run import SharedRun
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.harness import history_of
from workbench.runners.cargo.results import BuildReport, Counts, StepName, TestReport
from workbench.runners.cargo.running.bundle import check_command, compile_step, run_bundle
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import harness_run
from workbench.runners.cargo.running.request import BuildParams, RunParams, TestParams
from workbench.runners.cargo.running.selected import lacking_evidence, prepare, select_part
from workbench.runners.cargo.running.test_step import (
    calls_of,
    count_summary,
    run_tests,
    test_commands,
)
from workbench.runners.cargo.tools.shared import cargo_tool
from workbench.runners.cargo.workspace.discovery import locate, workspace_of
from workbench.runners.cargo.workspace.lockfile import resolve_arguments

R = TypeVar("R", bound=BuildReport)

CHECK_TIMEOUT_SECONDS = 600
BUILD_TIMEOUT_SECONDS = 1800
_ROLES: dict[str, Role] = {"passed": "good", "failed": "error", "skipped": "dim"}


class ConfirmedParams(BuildParams, kw_only=True):
    confirm: bool = False


class BundleParams(RunParams, kw_only=True):
    quality: bool = True
    affected: Annotated[bool, msgspec.Meta(description="Only crates that the changes affect.")] = (
        False
    )


def _compile(
    context: Context,
    params: BuildParams,
    verb: StepName = "check",
    timeout: int = CHECK_TIMEOUT_SECONDS,
) -> Response[BuildReport]:
    with _workspace(context, params) as history:
        job = CargoJob(history, params, timeout)
        job.is_narrowed = True
        argv = job.command(verb, *(["--all-targets"] if params.all_targets else []))
        if not params.execute:
            return _preview(job, [argv], BuildReport)
        compile_step(job, verb, argv)
        if job.by_default and job.left_out:
            message = f"Not compiled, as by a bare cargo {verb}: {some(job.left_out, 20)}."
            finding = Finding(Code.DEFAULT_MEMBERS_ONLY, "warning", message)
            job.findings.append(finding.advising("Pass workspace: true."))
        job.summary = f"{job.report.steps[0].summary} in {some(job.report.packages)}"
        return _conclude(job, f"rust_{verb}", BuildReport)


def _build(context: Context, params: ConfirmedParams) -> Response[BuildReport]:
    asked = replace(params, execute=params.execute and params.confirm)
    response = _compile(context, asked, "build", BUILD_TIMEOUT_SECONDS)
    if params.execute and not params.confirm:
        message = "A build writes artifacts and runs build scripts. Pass confirm: true as well."
        response.diagnostics.append(Finding(Code.CONFIRMATION_REQUIRED, "error", message))
    return response


def _test(context: Context, params: TestParams) -> Response[TestReport]:
    with _workspace(context, params) as history:
        job, commands = prepare(history, params)
        if not params.execute:
            return _preview(job, commands, TestReport)
        run_tests(job, calls_of(job, commands))
        return _conclude(job, "rust_test", TestReport)


def _validate(context: Context, params: BundleParams) -> Response[TestReport]:
    with _workspace(context, params) as history:
        job = CargoJob(history, params, BUILD_TIMEOUT_SECONDS)
        if params.affected:
            select_part(job, lacking_evidence(job).union(params.targets))
        tests = test_commands(job, all_targets=False, doc_tests=True)
        checks = job.checks if params.quality else []
        if not params.execute:
            commands = [["cargo", *resolve_arguments(job.programs)], job.command("check"), *tests]
            return _preview(job, commands + [check_command(job, c) for c in checks], TestReport)
        run_bundle(job, tests, checks)
        return _conclude(job, "rust_validation_bundle", TestReport)


@contextmanager
def _workspace(context: Context, params: RunParams) -> Iterator[ProjectHistory]:
    """The history of the workspace at a path, under the project's lock if it is to be built."""
    root = workspace_of(locate(context, params.path))
    with one_run_at_a_time(context, [root] if params.execute else []):
        yield history_of(context, root)


def _preview(job: CargoJob, commands: list[list[str]], result: type[R]) -> Response[R]:
    shown = [process.shown(argv) for argv in commands]
    return Response(_data(job, result), f"Would run: {'; '.join(shown)}", [PREVIEW], commands=shown)


def _conclude(job: CargoJob, tool: str, result: type[R]) -> Response[R]:
    """Record a job as any other run, and answer for the tool that started it."""
    run, harness, summary = harness_run(job), job.history.harness, job.summary
    shared = SharedRun([run], run.finished.exit_code, [harness])
    start = Start(job.started, job.timeout, shared, set(), tool)
    settled = settle(job.history, run, Plan(TestSelection()), start)
    findings = [*job.findings, *(each for each in settled.findings if each not in job.findings)]
    if "test" in job.plan or job.report.ran_targets:
        findings += _objections(job, is_green=not has_error(findings))
    if any(d.code == ProofCode.CODE_NOT_COMPILED and d.severity == "error" for d in findings):
        summary = f"Changed code was not compiled: {count_summary(job)}"
    return Response(
        _data(job, result),
        summary,
        sorted(findings, key=lambda finding: GRAVITY[finding.severity]),
        commands=job.commands,
        truncated=job.report.not_run_total > len(job.report.not_run),
    )


def _objections(job: CargoJob, *, is_green: bool) -> Iterator[Finding]:
    """What keeps the workspace unproven though the tests passed."""
    with suppress(ToolError):  # The run has said that it was not recorded.
        history = ProjectHistory(job.history.harness, takes_any_command=True)
        for each in history.state(set()).objections if history.runs else ():
            if each.code == ProofCode.TESTS_NOT_RUN:
                # No run of this workspace could mend it.
                yield replace(each, severity="warning")
            elif is_green and "test" in job.plan:
                yield each


def _data(job: CargoJob, result: type[R]) -> R:
    return msgspec.convert(msgspec.to_builtins(job.report), result)


def _render_steps(report: BuildReport) -> Iterator[Line]:
    for step in report.steps:
        status = Span(f"{step.status:<8}", _ROLES[step.status])
        yield [status, Span(f"{step.name:<9}", "name"), step.summary]


def _render_members(report: TestReport) -> Iterator[Line]:
    for member in report.members if report.ran_targets else ():
        if member.selected:
            columns = {"unit": member.unit, "integration": member.integration, "doc": member.doc}
            cells = [f"{name} {text}" for name, each in columns.items() if (text := _cell(each))]
            yield [Span(member.name, "name"), ": ", "; ".join(cells) or "no test ran"]


def _cell(counts: Counts | None) -> str:
    if counts is None:
        return ""
    numbers = (counts.passed, counts.failed, counts.ignored, counts.not_run)
    words = ("passed", "failed", "ignored", "not run")
    return ", ".join(f"{n:,} {word}" for n, word in zip(numbers, words, strict=True) if n)


CHECK = cargo_tool(
    "rust_check",
    "`cargo check`, with each error's code, place and suggested fix.",
    BuildParams,
    BuildReport,
    _compile,
    _render_steps,
    builds=True,
)
BUILD = cargo_tool(
    "rust_build",
    "`cargo build`, when artifacts are needed. Takes both execute and confirm.",
    ConfirmedParams,
    BuildReport,
    _build,
    _render_steps,
    builds=True,
)
TEST = cargo_tool(
    "rust_test",
    "Prefer `test`. Use this only to pass cargo's own options, such as features.",
    TestParams,
    TestReport,
    _test,
    _render_members,
    builds=True,
)
BUNDLE = cargo_tool(
    "rust_validation_bundle",
    "Prefer `test`, unless you also need cargo's lockfile, check and declared clippy/fmt.",
    BundleParams,
    TestReport,
    _validate,
    lambda report: (*_render_steps(report), *_render_members(report)),
    builds=True,
)
