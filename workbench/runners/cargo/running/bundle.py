"""The bundle's steps: lockfile, check, test, scope and the declared gates."""

from collections.abc import Collection

from msgspec.structs import replace

from workbench.core.response import Response
from workbench.core.text import some
from workbench.proof.verdict import judge
from workbench.runners.cargo.evidence.inputs import current_layout
from workbench.runners.cargo.evidence.record import latest_runs
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.results import CargoCheck, CargoStep, TestReport
from workbench.runners.cargo.running.compiling import compile_step
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.quality import gate_command, gate_step
from workbench.runners.cargo.running.recording import conclude, preview
from workbench.runners.cargo.running.test_step import count_summary, test_commands
from workbench.runners.cargo.running.validation import run_tests
from workbench.runners.cargo.verdict import workspace_state
from workbench.runners.cargo.workspace.changes import uncommitted
from workbench.runners.cargo.workspace.gates import declared_gates
from workbench.runners.cargo.workspace.health import member_problems
from workbench.runners.cargo.workspace.lockfile import missing_lockfile, resolve_arguments
from workbench.runners.cargo.workspace.rustup import problems

TIMEOUT_SECONDS = 1800


def run_bundle(
    job: CargoJob, *, quality: bool = True, all_targets: bool = False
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
    steps += [CargoStep(name, "skipped") for name in job.plan[len(steps) :]]
    failed = [step.name for step in steps if step.status == "failed"]
    summary = f"Failed at {some(failed)}" if failed else "Validated"
    if job.report.ran_targets:
        summary += f": {count_summary(job)} in {some(job.report.packages)}"
    return conclude(job, "rust_validation_bundle", summary, TestReport)


def select_affected(job: CargoJob, also: Collection[str] = (), named: Collection[str] = ()) -> None:
    """`also` are members, and `named` adds to git's changes."""
    names, members = {*_affected(job, named), *also}, job.metadata.members
    job.select([package for package in members if package.name in names] or job.packages)
    job.is_affected_part = not job.is_whole_workspace


def _affected(job: CargoJob, named: Collection[str] = ()) -> Collection[str]:
    """What `rust_completion_evidence` would ask for."""
    if runs := latest_runs(job.context, job.root):
        state = workspace_state(job.context, job.root, runs, named)
        verdict = judge(state).data
        assert verdict
        new = {package.name for package in job.metadata.members} - state.units
        return new.union(verdict.unproven or verdict.required)
    layout = current_layout(job.context, job.metadata, job.before)
    return layout.affected({*(uncommitted(job.context, job.root) or ()), *named})


def _lockfile_step(job: CargoJob) -> bool:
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
    job.settle(CargoCheck.LOCKFILE, findings)
    return job.end("lockfile", findings, "not resolved" if finished.exit_code else "up to date")
