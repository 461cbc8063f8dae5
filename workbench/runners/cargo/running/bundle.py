"""The bundle, and its steps around the tests: lockfile, check, clippy and rustfmt."""

import os
import re

from msgspec.structs import replace

from workbench.core.text import count, some
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.findings import Code, limited
from workbench.runners.cargo.output.transcript import ESCAPES
from workbench.runners.cargo.results import BUNDLE_STEPS, CargoStep, StepName
from workbench.runners.cargo.running.calls import run_cargo
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.request import package_flags
from workbench.runners.cargo.running.test_step import calls_of, count_summary, run_tests
from workbench.runners.cargo.workspace.checks import DeclaredCheck
from workbench.runners.cargo.workspace.health import member_problems
from workbench.runners.cargo.workspace.lockfile import missing_lockfile, resolve_arguments
from workbench.runners.cargo.workspace.rustup import problems

_ABSENT = re.compile(r"no such (sub)?command|is not installed for the toolchain")
_DIFF = re.compile(r"^Diff in (.+?)(?::| at line )(\d+):$", re.M)


def run_bundle(job: CargoJob, tests: list[list[str]], checks: list[DeclaredCheck]) -> None:
    job.plan = [*BUNDLE_STEPS, *checks]
    compiles = _lockfile_step(job) and compile_step(job, "check", job.command("check"))
    if compiles and run_tests(job, calls_of(job, tests)):
        run_checks(job, checks)
    steps = job.report.steps
    steps += [CargoStep(name, "skipped") for name in job.plan[len(steps) :]]
    failed = [step.name for step in steps if step.status == "failed"]
    job.summary = f"Failed at {some(failed)}" if failed else "Validated"
    if job.report.ran_targets:
        job.summary += f": {count_summary(job)} in {some(job.report.packages)}"


def _lockfile_step(job: CargoJob) -> bool:
    job.begin("lockfile")
    missing = missing_lockfile(job.root)
    findings = [*problems(job.programs.choice), *member_problems(job.metadata), *missing]
    if not job.programs.is_locked:
        return job.end(findings, "no Cargo.lock yet" if missing else "left to cargo")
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
    return job.end(findings, "not resolved" if finished.exit_code else "up to date")


def compile_step(job: CargoJob, step: StepName, argv: list[str]) -> bool:
    """A step that only compiles: check, build or clippy."""
    job.begin(step)
    call = run_cargo(job, argv)
    if step == "clippy" and call.transcript.built is None and _ABSENT.search(call.transcript.text):
        return _skip(job, "clippy")
    findings = [_as_lint(each) if step == "clippy" else each for each in call.build_findings()]
    severities = [finding.severity for finding in call.transcript.findings.values()]
    errors = count(severities.count("error") or int(has_error(findings)), "error")
    job.settle("check" if step == "build" else step, findings)
    return job.end(findings, f"{errors}, {count(severities.count('info'), 'warning')}")


def _as_lint(finding: Finding) -> Finding:
    """The project's own lint levels decide: what it only warns of does not fail the check."""
    if finding.code == ProofCode.COMPILE_FAILED:
        return replace(finding, code=Code.QUALITY_GATE_FAILED)
    if (finding.error_code or "").startswith("clippy::"):
        return replace(finding, severity="warning")
    return finding


def check_command(job: CargoJob, check: DeclaredCheck) -> list[str]:
    if check == "clippy":
        return job.command("clippy", *job.all_but_benches())
    # `--all` would take in path dependencies that are no members.
    return ["cargo", "fmt", *package_flags(job.report.packages), "--check"]


def run_checks(job: CargoJob, checks: list[DeclaredCheck]) -> None:
    for check in checks:
        step = compile_step if check == "clippy" else _format_step
        step(job, check, check_command(job, check))


def _format_step(job: CargoJob, step: StepName, argv: list[str]) -> bool:
    job.begin(step)
    finished = job.run_plain(argv)
    text = ESCAPES.sub("", finished.stdout.decode(errors="replace"))
    files = {os.path.normpath(path): int(line) for path, line in reversed(_DIFF.findall(text))}
    findings, summary = list[Finding](), "formatted"
    if finished.timed_out:
        findings, summary = [job.timeout_finding(argv)], "timed out"
    elif finished.exit_code:
        if not files and _ABSENT.search(text):
            return _skip(job, "rustfmt")
        code, message = Code.QUALITY_GATE_FAILED, "rustfmt would change this file. Run `cargo fmt`."
        findings = limited(Finding(code, "error", message, *at) for at in sorted(files.items()))
        findings = findings or [replace(job.explain(text), code=code)]
        summary = f"{count(len(files), 'file')} to format"
    job.settle(step, findings)
    return job.end(findings, summary)


def _skip(job: CargoJob, component: str) -> bool:
    message = (
        f"The workspace declares {component}, which this toolchain lacks, so the check did not "
        f"run. Run `rustup component add {component}`."
    )
    job.findings.append(Finding(Code.QUALITY_GATE_UNAVAILABLE, "warning", message))
    job.report.steps.append(CargoStep(job.step, "skipped", f"{component} is not installed"))
    return False
