"""The test step: running cargo test, and what each binary's output comes to."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.text import count
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.census.sources import Sources
from workbench.runners.cargo.output.transcript import TestBinary
from workbench.runners.cargo.results import CargoCheck, RanTarget, TargetStatus
from workbench.runners.cargo.running.compiling import build_findings, limited
from workbench.runners.cargo.running.failures import JudgedSuite, failure_findings
from workbench.runners.cargo.running.job import CargoJob, Invocation
from workbench.runners.cargo.running.proofs import SuiteResult
from workbench.runners.cargo.workspace.manifest import has_harness
from workbench.runners.cargo.workspace.metadata import Package


class TestCommand(NamedTuple):
    argv: list[str]
    documented: Sequence[Package] = ()


class TestRun(NamedTuple):
    invocations: list[Invocation]
    suites: list[JudgedSuite]
    completed: bool
    """Everything was built, and every binary had its turn."""


def documented(packages: Sequence[Package]) -> list[Package]:
    return [package for package in packages if package.library and package.library.doctest]


def test_commands(job: CargoJob, *, all_targets: bool, doc_tests: bool) -> list[TestCommand]:
    """cargo drops the doctests as soon as targets are named, so they get a command of their own."""
    own = job.extra.selectors
    selectors = own or (["--all-targets"] if all_targets else [] if doc_tests else ["--tests"])
    libraries = [package for package in job.packages if package.library]

    def command(*flags: str) -> list[str]:
        return job.command("test", *flags, "--no-fail-fast", tail=job.extra.harness)

    expected = libraries if "--doc" in selectors else () if selectors else documented(libraries)
    commands = [TestCommand(command(*selectors), expected)]
    if doc_tests and "--all-targets" in selectors and (wanted := documented(job.packages)):
        # `--doc` would also run libraries that say doctest = false.
        subset = wanted if len(wanted) < len(libraries) else ()
        argv = job.command(
            "test", "--doc", "--no-fail-fast", packages=subset, tail=job.extra.harness
        )
        commands.append(TestCommand(argv, wanted))
    return commands


def test_step(job: CargoJob, commands: list[TestCommand], sources: Sources) -> TestRun:
    job.begin("test")
    run = TestRun([], [], True)
    findings: list[Finding] = []
    for command in commands:
        invocation = job.run("test", command.argv, command.documented)
        suites = [_judge(job, suite) for suite in invocation.transcript.suites]
        run.invocations.append(invocation)
        run.suites.extend(suites)
        found = build_findings(job, invocation)
        if has_error(found):
            job.settle(CargoCheck.TESTS, found)
            run = run._replace(completed=False)
        found += limited(f for judged in suites for f in failure_findings(job, judged, sources))
        if invocation.finished.exit_code and not has_error(found):
            last = suites[-1].suite
            message = f"cargo test failed after {last.label}:\n" + "\n".join(
                last.section.last_lines
            )
            found.append(Finding(ProofCode.TESTS_FAILED, "error", message))
            job.settle(CargoCheck.TESTS, found)
        findings += found
        if not run.completed:
            break
    _add_up(job, run)
    report = job.report
    if run.completed and not report.passed + report.failed:
        findings.insert(0, _zero_tests(job))
    job.end("test", findings, count_summary(job))
    return run


def count_summary(job: CargoJob) -> str:
    report = job.report
    summary = f"{report.passed:,} passed, {report.failed:,} failed, {report.ignored:,} ignored"
    return summary + (f", {report.filtered_out:,} filtered out" if report.filtered_out else "")


def _judge(job: CargoJob, suite: TestBinary) -> JudgedSuite:
    target, section = suite.target, suite.section
    standard = suite.is_doc or has_harness(suite.package.manifest_path, target.kind, target.name)
    terse = any(word in ("-q", "--quiet") or word.endswith("terse") for word in job.extra.harness)
    outcome = section.outcome(
        several_blocks=suite.is_doc or not standard,
        names_expected=standard and not suite.is_doc and not terse,
    )
    if any("Unrecognized option" in line for line in section.last_lines) and job.extra.harness:
        job.explain("\n".join(section.last_lines))
    status: TargetStatus = "passed"
    if outcome.problem and (standard or outcome.tally.total):
        status = "unfinished"
    elif outcome.tally.failed or section.ended_badly:
        status = "failed"
    elif outcome.announced is None or outcome.problem:
        status = "unfinished" if standard else "unverified"
    return JudgedSuite(suite, outcome, status, section.failures(outcome))


def _add_up(job: CargoJob, run: TestRun) -> None:
    report = job.report
    for suite, outcome, status, _ in run.suites:
        passed, failed, ignored, _, filtered_out = outcome.tally
        name, target = suite.package.name, suite.target
        report.ran_targets.append(
            RanTarget(
                name, target.name, suite.kind, target.src_path, status,
                passed, failed, ignored, filtered_out,
            )
        )  # fmt: skip
        report.passed += passed
        report.failed += failed
        report.ignored += ignored
        report.filtered_out += filtered_out
        # A binary that only listed its tests has not failed.
        broke = status == "unfinished" and bool(outcome.announced or not job.extra.harness)
        reach = {"--all-targets"} if not (suite.is_doc or target.test) else set()
        if job.extra.takes_ignored:
            reach.add("--include-ignored")
        check = CargoCheck.DOCTESTS if suite.is_doc else CargoCheck.TESTS
        job.results.append(SuiteResult(name, check, status == "failed" or broke, frozenset(reach)))


def _zero_tests(job: CargoJob) -> Finding:
    report = job.report
    cause = "Write a test, or select packages that have some."
    if "--no-run" in job.extra.other:
        cause = "Drop --no-run."
    elif report.filtered_out:
        cause = f"The filter matched none of {count(report.filtered_out, 'test')}. Correct it."
    elif report.ignored:
        cause = 'Every test is ignored. Pass extraArgs ["--", "--include-ignored"].'
    elif any(target.status == "unfinished" for target in report.ran_targets):
        cause = "The test binaries reported no result."
    message = f"cargo test executed no test, so the run proves nothing. {cause}"
    return Finding(ProofCode.ZERO_TESTS_RUN, "error", message)
