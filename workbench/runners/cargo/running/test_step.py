"""The test step: running cargo test, and what each binary's output comes to."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.text import count, some
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.census.sources import Sources, target_modules
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.libtest import BinaryOutput
from workbench.runners.cargo.output.transcript import TestBinary
from workbench.runners.cargo.results import CargoCheck, RanTarget, TargetStatus
from workbench.runners.cargo.running import nextest
from workbench.runners.cargo.running.compiling import build_findings, limited
from workbench.runners.cargo.running.failures import JudgedSuite, failure_findings, results_of
from workbench.runners.cargo.running.job import CargoJob, Invocation
from workbench.runners.cargo.running.proofs import SuiteResult
from workbench.runners.cargo.workspace.manifest import has_harness
from workbench.runners.cargo.workspace.metadata import Package


class TestCommand(NamedTuple):
    argv: list[str]
    documented: Sequence[Package] = ()
    nextest_selectors: Sequence[str] | None = None
    watched: Invocation | None = None
    """What came of it, if the project's own command has run it."""


class TestRun(NamedTuple):
    invocations: list[Invocation]
    suites: list[JudgedSuite]
    completed: bool
    """Everything was built, and every binary had its turn."""
    has_tests: bool = True
    """A test passed, or the members that have tests were spared."""


def documented(packages: Sequence[Package]) -> list[Package]:
    return [package for package in packages if package.library and package.library.doctest]


def test_commands(job: CargoJob, *, all_targets: bool, doc_tests: bool) -> list[TestCommand]:
    """The commands that run the tests. Naming targets drops the doctests, which get their own."""
    own = job.extra.selectors
    selectors = own or (["--all-targets"] if all_targets else [] if doc_tests else ["--tests"])
    libraries = [package for package in job.packages if package.library]

    def command(*flags: str) -> list[str]:
        return job.command("test", *flags, "--no-fail-fast", tail=job.extra.harness)

    expected = libraries if "--doc" in selectors else () if selectors else documented(libraries)
    commands = [TestCommand(command(*selectors), expected)]
    is_by_nextest = nextest.uses_nextest(job)
    if is_by_nextest:
        commands = [TestCommand(nextest.nextest_command(job, "run", selectors), (), selectors)]
    lacks_docs = "--all-targets" in selectors or (is_by_nextest and not selectors)
    if doc_tests and lacks_docs and (wanted := documented(job.packages)):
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
    reported: set[BinaryOutput] = set()

    def report_results(binaries: Sequence[TestBinary]) -> None:
        for binary in binaries:
            if binary.section not in reported:
                reported.add(binary.section)
                job.report_results(binary.label, list(results_of(job, binary, sources)))

    waiting = list(commands)
    while waiting:
        command = waiting.pop(0)
        if command.watched:
            invocation = command.watched
        elif command.nextest_selectors is None:
            invocation = job.run("test", command.argv, command.documented, report_results)
        else:
            invocation = nextest.run_with_nextest(job, command.nextest_selectors)
            waiting += _left_by_nextest(job, invocation)
        report_results(invocation.transcript.suites)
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
        findings.insert(0, _spared_tests(job, sources) or _zero_tests(job))
    findings += () if job.history.harness.own_command else nextest.absence(job)
    job.end("test", findings, count_summary(job))
    is_spared = any(each.code == Code.SCOPE_INCOMPLETE for each in findings)
    return run._replace(has_tests=bool(report.passed) or is_spared)


def _left_by_nextest(job: CargoJob, invocation: Invocation) -> list[TestCommand]:
    """A command for the targets with their own `main`, in which nextest sees no test."""
    left = {
        tuple(target.selector)
        for package, target in invocation.transcript.unstarted.values()
        if not (job.extra.harness or has_harness(package.manifest_path, target.kind, target.name))
    }
    selectors = [word for each in sorted(left) for word in each]
    return [TestCommand(job.command("test", *selectors, "--no-fail-fast"))] if left else []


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
        extras = {"--all-targets"} if not (suite.is_doc or target.test) else set()
        if job.extra.takes_ignored:
            extras.add("--include-ignored")
        check = CargoCheck.DOCTESTS if suite.is_doc else CargoCheck.TESTS
        job.results.append(SuiteResult(name, check, status == "failed" or broke, frozenset(extras)))


def _spared_tests(job: CargoJob, sources: Sources) -> Finding | None:
    """Excuse a run without tests where a whole one would pass on the other members' tests."""
    others = (p for p in job.metadata.members if job.is_affected_part and p not in job.packages)
    modules = (
        m for p in others for target in p.targets for m in target_modules(sources, p, target)
    )
    if not any(module.facts.tests or module.facts.doc_example for module in modules):
        return None
    names = some(job.report.packages)
    message = f"The changes affect only {names}, which compiled and has no tests to run."
    return Finding(Code.SCOPE_INCOMPLETE, "info", message)


def _zero_tests(job: CargoJob) -> Finding:
    report = job.report
    cause, advice = "Write a test, or select packages that have some.", None
    if "--no-run" in job.extra.other:
        cause = "Drop --no-run."
    elif report.filtered_out:
        cause = f"The filter matched none of {count(report.filtered_out, 'test')}. Correct it."
    elif report.ignored:
        cause, advice = "Every test is ignored.", 'Pass extraArgs ["--", "--include-ignored"].'
    elif any(target.status == "unfinished" for target in report.ran_targets):
        cause = "The test binaries reported no result."
    message = f"cargo test executed no test, so the run proves nothing. {cause}"
    return Finding(ProofCode.ZERO_TESTS_RUN, "error", message).advising(advice)
