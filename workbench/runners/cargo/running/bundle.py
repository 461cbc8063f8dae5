"""The bundle's steps: lockfile, check, test, scope and the declared checks."""

from collections.abc import Collection, Set

from msgspec.structs import replace

from workbench.core.text import some
from workbench.proof.verdict import judge
from workbench.runners.cargo.evidence.inputs import current_layout
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.results import CargoCheck, CargoStep
from workbench.runners.cargo.running.compiling import compile_step
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.quality import check_command, check_step
from workbench.runners.cargo.running.test_step import count_summary, test_commands
from workbench.runners.cargo.running.validation import run_tests
from workbench.runners.cargo.workspace.checks import DeclaredCheck, declared_checks
from workbench.runners.cargo.workspace.health import member_problems
from workbench.runners.cargo.workspace.lockfile import missing_lockfile, resolve_arguments
from workbench.runners.cargo.workspace.rustup import problems

TIMEOUT_SECONDS = 1800


def bundle_commands(job: CargoJob, *, quality: bool) -> list[list[str]]:
    tests = test_commands(job, all_targets=False, doc_tests=True)
    commands = [["cargo", *resolve_arguments(job.programs)], job.command("check"), tests[0].argv]
    return [
        *commands,
        *(check_command(job, check) for check in (checks_of(job) if quality else ())),
    ]


def checks_of(job: CargoJob) -> list[DeclaredCheck]:
    return declared_checks(job.root, (package.folder for package in job.metadata.members))


def run_bundle(job: CargoJob, *, quality: bool = True, all_targets: bool = False) -> None:
    checks, compiling = checks_of(job) if quality else [], job.command("check")
    tests = test_commands(job, all_targets=all_targets, doc_tests=True)
    job.plan = ["lockfile", "check", "test", "scope", *checks]
    if _lockfile_step(job) and compile_step(job, "check", compiling) and run_tests(job, tests):
        for check in checks:
            check_step(job, check)
    steps = job.report.steps
    steps += [CargoStep(name, "skipped") for name in job.plan[len(steps) :]]
    failed = [step.name for step in steps if step.status == "failed"]
    job.summary = f"Failed at {some(failed)}" if failed else "Validated"
    if job.report.ran_targets:
        job.summary += f": {count_summary(job)} in {some(job.report.packages)}"


def select_affected(
    job: CargoJob, also: Collection[str] = (), changed: Set[str] = frozenset()
) -> None:
    """Select the members that lack evidence for the changes, and `also` these."""
    select_part(job, {*_affected(job, changed), *also})


def select_part(job: CargoJob, names: Collection[str]) -> None:
    """Select some members to stand for the workspace."""
    job.select([each for each in job.metadata.members if each.name in names] or job.packages)
    job.is_affected_part = not job.is_whole_workspace


def _affected(job: CargoJob, changed: Set[str]) -> Collection[str]:
    if job.history.runs:
        state = job.history.state(changed)
        verdict = judge(state).data
        assert verdict
        new = {package.name for package in job.metadata.members} - state.units
        return new.union(verdict.unproven or verdict.required)
    layout = current_layout(job.history, job.metadata, job.before)
    return layout.affected(map(job.before.key, changed | job.before.uncommitted))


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
