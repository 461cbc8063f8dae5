"""`rust_validation_bundle`: lockfile, check, test, scope and the declared gates."""

from collections.abc import Collection, Iterator
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.runners.cargo.evidence.changes import uncommitted
from workbench.runners.cargo.evidence.inputs import current_layout
from workbench.runners.cargo.evidence.record import latest_runs
from workbench.runners.cargo.evidence.verdict import Ledger
from workbench.runners.cargo.findings import Code, some
from workbench.runners.cargo.results import Step, TestReport
from workbench.runners.cargo.running.compiling import compile_step
from workbench.runners.cargo.running.job import Job
from workbench.runners.cargo.running.quality import gate_command, gate_step
from workbench.runners.cargo.running.recording import conclude, preview
from workbench.runners.cargo.running.request import RunParams
from workbench.runners.cargo.running.testing import count_summary, test_commands
from workbench.runners.cargo.running.validation import run_tests
from workbench.runners.cargo.tools.shared import cargo_tool, render_members, render_steps
from workbench.runners.cargo.workspace.gates import declared_gates
from workbench.runners.cargo.workspace.health import member_problems
from workbench.runners.cargo.workspace.lockfile import missing_lockfile, resolve_arguments
from workbench.runners.cargo.workspace.rustup import problems

TIMEOUT_SECONDS = 1800


class BundleParams(RunParams, kw_only=True):
    quality: bool = True
    affected: Annotated[bool, Meta(description="Only crates that the changes affect.")] = False


def _validate(context: Context, params: BundleParams) -> Response[TestReport]:
    job = Job(context, params, TIMEOUT_SECONDS)
    if params.affected:
        names = {*_affected(job), *params.targets}
        job.select([p for p in job.metadata.members if p.name in names] or job.packages)
    return run_bundle(job, quality=params.quality)


def run_bundle(
    job: Job, *, quality: bool = True, all_targets: bool = False
) -> Response[TestReport]:
    folders = (package.folder for package in job.metadata.members)
    gates = declared_gates(job.root, folders) if quality else []
    check = job.command("check")
    tests = test_commands(job, all_targets=all_targets, doc_tests=True)
    if not job.report.executed:
        commands = [["cargo", *resolve_arguments(job.programs)], check, tests[0].argv]
        return preview(job, [*commands, *(gate_command(job, gate) for gate in gates)], TestReport)
    job.plan = ["lockfile", "check", "test", "scope", *gates]
    if _lockfile_step(job) and compile_step(job, "check", check) and run_tests(job, tests):
        for gate in gates:
            gate_step(job, gate)
    steps = job.report.steps
    steps += [Step(name, "skipped") for name in job.plan[len(steps) :]]
    failed = [step.name for step in steps if step.status == "failed"]
    summary = f"Failed at {some(failed)}" if failed else "Validated"
    if job.report.ran_targets:
        summary += f": {count_summary(job)} in {some(job.report.packages)}"
    return conclude(job, "rust_validation_bundle", summary, TestReport)


def _affected(job: Job) -> Collection[str]:
    """What `rust_completion_evidence` would ask for."""
    if runs := latest_runs(job.context, job.root):
        ledger = Ledger(job.context, job.root, runs)
        verdict = ledger.verdict().data
        new = {package.name for package in job.metadata.members}.difference(ledger.standings)
        return new.union((verdict.unproven if verdict else None) or ledger.required)
    layout = current_layout(job.context, job.metadata, job.before)
    return layout.affected(uncommitted(job.context, job.root) or ())


def _lockfile_step(job: Job) -> bool:
    job.begin("lockfile")
    findings = [*problems(job.programs.choice), *member_problems(job.metadata)]
    if missing := missing_lockfile(job.root):
        return job.end("lockfile", [*findings, missing], "no Cargo.lock yet")
    argv = ["cargo", *resolve_arguments(job.programs), "--color", "never"]
    finished = job.run_plain(argv)
    if finished.timed_out:
        findings.append(job.timeout_finding(argv))
    elif finished.exit_code:
        problem = job.explain(finished.stdout.decode(errors="replace"))
        # metadata fetches optional packages that no build needs. The next step has --locked too.
        lenient = problem.code == Code.DEPENDENCIES_UNRESOLVED
        findings.append(replace(problem, severity="info") if lenient else problem)
    job.settle("lockfile", findings)
    return job.end("lockfile", findings, "not resolved" if finished.exit_code else "up to date")


def _render(report: TestReport) -> Iterator[Line]:
    yield from render_steps(report)
    yield from render_members(report)


BUNDLE = cargo_tool(
    "rust_validation_bundle",
    "Run before calling Rust work done: lockfile, check, tests, scope, and declared clippy/fmt.",
    BundleParams,
    TestReport,
    _validate,
    _render,
    builds=True,
)
