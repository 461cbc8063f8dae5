"""The test step: the commands that run the tests, and what each binary's output comes to."""

from collections.abc import Iterable, Iterator

from workbench.core.process import find_program
from workbench.core.text import count, some
from workbench.proof.evidence import TESTS, Proof
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.runners.cargo.findings import Code, limited
from workbench.runners.cargo.output.transcript import TestBinary
from workbench.runners.cargo.results import DOCTESTS, RanTarget, TargetStatus
from workbench.runners.cargo.running.calls import CargoCall, documented, run_cargo
from workbench.runners.cargo.running.failures import JudgedSuite, failure_findings
from workbench.runners.cargo.running.freshness import BuiltUnit
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.request import OUTPUT_FLAGS
from workbench.runners.cargo.running.scope_step import scope_step, tabulate

_NO_NEXTEST = (
    "The workspace configures nextest, which is not installed, so cargo ran the tests and they "
    "shared a process. Run `cargo install --locked cargo-nextest`."
)


def test_commands(job: CargoJob, *, all_targets: bool, doc_tests: bool) -> list[list[str]]:
    """The commands that run the tests. Naming targets drops the doctests, which get their own."""
    own, names = job.extra.selectors, job.extra.harness
    selectors = own or (["--all-targets"] if all_targets else [] if doc_tests else ["--tests"])
    commands = [job.command("test", *selectors, "--no-fail-fast", tail=names)]
    if job.uses_nextest:
        flags = job.command("test", *selectors, "--no-tests=pass")[2 : -len(OUTPUT_FLAGS)]
        flags = [f"--cargo-{word[2:]}" if word.startswith("--profile") else word for word in flags]
        commands = [["cargo", "nextest", "run", *flags, *(["--", *names] if names else [])]]
    lacks_docs = "--all-targets" in selectors or (job.uses_nextest and not selectors)
    if doc_tests and lacks_docs and (wanted := documented(job.packages)):
        # `--doc` would also run libraries that say doctest = false.
        subset = wanted if len(wanted) < sum(bool(each.library) for each in job.packages) else ()
        commands.append(job.command("test", "--doc", "--no-fail-fast", packages=subset, tail=names))
    return commands


def calls_of(job: CargoJob, commands: list[list[str]]) -> Iterator[CargoCall]:
    """Run each command in turn. cargo then runs the targets whose own `main` nextest left out."""
    for argv in commands:
        yield (call := run_cargo(job, argv))
        unstarted = call.transcript.unstarted.values() if argv[1] == "nextest" else ()
        left = sorted(t.selector for package, t in unstarted if not package.has_harness(t))
        if left and not job.extra.harness:
            selectors = (word for each in dict.fromkeys(map(tuple, left)) for word in each)
            yield run_cargo(job, job.command("test", *selectors, "--no-fail-fast"))


def run_tests(job: CargoJob, calls: Iterable[CargoCall]) -> bool:
    """The test and scope steps. False when the build failed or the run was cut short."""
    job.begin("test")
    suites: list[JudgedSuite] = []
    units: list[BuiltUnit] = []
    findings, is_completed, report = list[Finding](), True, job.report
    for call in calls:
        judged = [_judge(job, binary) for binary in call.transcript.suites]
        suites, units = suites + judged, units + call.units
        for each in judged:
            _add_up(job, each)
        around = call.build_findings()
        failures = limited(found for each in judged for found in failure_findings(job, each))
        is_completed = not has_error(around)
        if call.exit_code and is_completed and not failures:
            last = judged[-1].suite
            lines = (f"cargo test failed after {last.label}:", *last.section.last_lines)
            around.append(Finding(ProofCode.TESTS_FAILED, "error", "\n".join(lines)))
        if has_error(around):
            job.settle(TESTS, around)
        findings += [*around, *failures]
        if not is_completed:
            break
    spared = None
    if is_completed and not report.passed + report.failed:
        findings.insert(0, (spared := _spared_tests(job)) or _zero_tests(job))
    is_ours = not job.history.harness.own_command
    if is_ours and job.configures_nextest and not find_program("cargo-nextest"):
        findings.append(Finding(Code.NEXTEST_MISSING, "info", _NO_NEXTEST))
    job.end(findings, count_summary(job))
    if is_completed:
        scope_step(job, suites, units, has_tests=bool(report.passed or spared))
    else:
        tabulate(job, [])
    tested = f"{len(report.tested_packages)} of {count(len(job.metadata.members), 'member')}"
    job.summary = f"{count_summary(job)} in {tested}"
    if not is_completed:
        job.summary = f"Stopped after {job.summary}" if report.ran_targets else "No test ran"
    return is_completed


def count_summary(job: CargoJob) -> str:
    report = job.report
    summary = f"{report.passed:,} passed, {report.failed:,} failed, {report.ignored:,} ignored"
    return summary + (f", {report.filtered_out:,} filtered out" if report.filtered_out else "")


def _judge(job: CargoJob, suite: TestBinary) -> JudgedSuite:
    target, section = suite.target, suite.section
    standard = suite.is_doc or suite.package.has_harness(target)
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


def _add_up(job: CargoJob, judged: JudgedSuite) -> None:
    (suite, outcome, status, _), report = judged, job.report
    passed, failed, ignored, _, filtered_out = outcome.tally
    name, target, counts = suite.package.name, suite.target, (passed, failed, ignored, filtered_out)
    ran = RanTarget(name, target.name, suite.kind, target.src_path, status, *counts)
    report.ran_targets.append(ran)
    report.passed += passed
    report.failed += failed
    report.ignored += ignored
    report.filtered_out += filtered_out
    proof = job.proofs.setdefault(name, Proof())
    # A binary that only listed its tests has not failed.
    broke = status == "unfinished" and (outcome.announced or not job.extra.harness)
    if status == "failed" or broke:
        proof.failed.append(DOCTESTS if suite.is_doc else TESTS)
    if not (suite.is_doc or target.test):
        proof.extras.append("--all-targets")
    if job.extra.takes_ignored:
        proof.extras.append("--include-ignored")


def _spared_tests(job: CargoJob) -> Finding | None:
    """Excuse a run without tests where a whole one would pass on the other members' tests."""
    others = (p for p in job.metadata.members if job.is_affected_part and p not in job.packages)
    modules = (m for p in others for own in job.before.modules_by_target(p).values() for m in own)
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
