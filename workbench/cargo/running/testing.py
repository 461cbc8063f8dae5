"""The test step: running cargo test, and what each binary's output comes to."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.cargo.census.facts import Sources
from workbench.cargo.census.modules import modules_of
from workbench.cargo.findings import Code, Finding, has_error, some
from workbench.cargo.output.libtest import Outcome
from workbench.cargo.output.panics import DOCTEST_NAME, read_failure
from workbench.cargo.output.transcript import Suite
from workbench.cargo.results import RanTarget, TargetStatus
from workbench.cargo.running.compiling import build_findings, limited
from workbench.cargo.running.job import Invocation, Job
from workbench.cargo.workspace.manifest import has_harness
from workbench.cargo.workspace.metadata import Package
from workbench.core import process
from workbench.core.text import count


class TestCommand(NamedTuple):
    argv: list[str]
    documented: Sequence[Package] = ()


class Judged(NamedTuple):
    suite: Suite
    outcome: Outcome
    status: TargetStatus
    failures: list[str]


class TestRun(NamedTuple):
    invocations: list[Invocation]
    suites: list[Judged]
    completed: bool
    """Everything was built, and every binary had its turn."""


def documented(packages: Sequence[Package]) -> list[Package]:
    return [package for package in packages if package.library and package.library.doctest]


def test_commands(job: Job, *, all_targets: bool, doc_tests: bool) -> list[TestCommand]:
    """cargo drops the doctests as soon as targets are named, so they get a command of their own."""
    own = job.extra.selectors
    selectors = own or (["--all-targets"] if all_targets else [] if doc_tests else ["--tests"])
    libraries = [package for package in job.packages if package.library]

    def command(*flags: str) -> list[str]:
        return job.command("test", *flags, "--no-fail-fast", tail=job.extra.harness)

    commands = [TestCommand(command(*selectors), libraries if selectors in ([], ["--doc"]) else ())]
    if doc_tests and "--all-targets" in selectors and (wanted := documented(job.packages)):
        # `--doc` would also run libraries that say doctest = false.
        subset = wanted if len(wanted) < len(libraries) else ()
        argv = job.command(
            "test", "--doc", "--no-fail-fast", packages=subset, tail=job.extra.harness
        )
        commands.append(TestCommand(argv, wanted))
    return commands


def test_step(job: Job, commands: list[TestCommand], sources: Sources) -> TestRun:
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
            job.settle("test", found)
            run = run._replace(completed=False)
        found += limited(f for judged in suites for f in _findings(job, judged, sources))
        if invocation.finished.exit_code and not has_error(found):
            last = suites[-1].suite
            message = f"cargo test failed after {last.label}:\n" + "\n".join(
                last.section.last_lines
            )
            found.append(Finding(Code.TESTS_FAILED, "error", message))
            job.settle("test", found)
        findings += found
        if not run.completed:
            break
    _add_up(job, run)
    report = job.report
    if run.completed and not report.passed + report.failed:
        findings.insert(0, _zero_tests(job))
    job.end("test", findings, count_summary(job))
    return run


def count_summary(job: Job) -> str:
    report = job.report
    summary = f"{report.passed:,} passed, {report.failed:,} failed, {report.ignored:,} ignored"
    return summary + (f", {report.filtered_out:,} filtered out" if report.filtered_out else "")


def _judge(job: Job, suite: Suite) -> Judged:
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
    return Judged(suite, outcome, status, section.failures(outcome))


def _add_up(job: Job, run: TestRun) -> None:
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
        check = "doc" if suite.is_doc else "test"
        # A binary that only listed its tests has not failed.
        broke = status == "unfinished" and (outcome.announced or not job.extra.harness)
        if (status == "failed" or broke) and check not in job.proof(name).failed:
            job.proof(name).failed.append(check)


def _zero_tests(job: Job) -> Finding:
    report = job.report
    cause = "Write a test, or select packages that have some."
    if report.filtered_out:
        cause = f"The filter matched none of {count(report.filtered_out, 'test')}. Correct it."
    elif report.ignored:
        cause = 'Every test is ignored. Pass extraArgs ["--", "--include-ignored"].'
    elif any(target.status == "unfinished" for target in report.ran_targets):
        cause = "The test binaries reported no result."
    message = f"cargo test executed no test, so the run proves nothing. {cause}"
    return Finding(Code.ZERO_TESTS_RUN, "error", message)


def _findings(job: Job, judged: Judged, sources: Sources) -> Iterator[Finding]:
    suite, _, status, failures = judged
    package, section = suite.package, suite.section
    for name in failures:
        failure = read_failure(name, section.detail(name), job.root, package.folder)
        place = failure[1:] if failure.path else _definition(job, suite, name, sources)
        rerun = _rerun(job, suite, name)
        text = failure.message or "It printed nothing."
        message = f"{name} failed in {package.name}: {text}\nRerun: {rerun}"
        yield Finding(
            Code.TESTS_FAILED,
            "error",
            message,
            *place,
            package=package.name,
            test=name,
            rerun=rerun,
        )
    if status == "unfinished":
        code, problem = Code.INCOMPLETE_TEST_OUTPUT, _unfinished(judged)
    elif status == "failed" and not failures:
        code, problem = Code.TESTS_FAILED, f"failed ({section.exit or 'no test was named'})."
    else:
        return
    rerun = _rerun(job, suite, None)
    ending = "".join(f"\n{line}" for line in section.last_lines if not line.startswith("Caused by"))
    message = f"{suite.label} {problem}{ending}\nRerun: {rerun}"
    yield Finding(code, "error", message, suite.target.src_path, package=package.name, rerun=rerun)


def _unfinished(judged: Judged) -> str:
    outcome, section = judged.outcome, judged.suite.section
    if outcome.announced is None:
        return (
            "was started but reported no tests. Check for a `runner` in cargo's config, "
            "and for flags such as --list."
        )
    ended = f" It ended with {section.exit}." if section.exit else ""
    running = [name for name, result in section.results.items() if not result]
    return (
        f"announced {count(outcome.announced, 'test')} and {outcome.problem}, so some may not "
        f"have run.{ended}" + (f" No result came for {some(running)}." if running else "")
    )


def _definition(
    job: Job, suite: Suite, name: str, sources: Sources
) -> tuple[str, int | None, None]:
    """Where a test that failed without a panic is written."""
    start, folder = (
        os.path.relpath(p, job.root) for p in (suite.target.src_path, suite.package.folder)
    )
    for module in modules_of(sources, start, folder):
        for test in module.facts.tests:
            if f"{name}::".startswith("::".join((*module.names, test.name, ""))):
                return job.before.absolute(module.path), test.line, None
    return suite.target.src_path, None, None


def name_filter(name: str) -> str:
    """rustdoc splits its filters at spaces, so a doctest is chosen by its item, or its file."""
    doctest = DOCTEST_NAME.fullmatch(name)
    return (doctest[2] or os.path.basename(doctest[1])).split(" ")[0] if doctest else name


def _rerun(job: Job, suite: Suite, name: str | None) -> str:
    """With the features that the package really had, which other members may have turned on."""
    package = suite.package
    built = [unit.message for unit in job.units if unit.message.package_id == package.id]
    active = {feature for message in built for feature in message.features}
    flags = ["--no-default-features"] if "default" in package.features.keys() - active else []
    implied = ["default"]
    for feature in implied if not flags else ():
        implied += [each for each in package.features.get(feature, ()) if each not in implied]
    if more := sorted(active.difference(implied)):
        flags += ["--features", ",".join(more)]
    if job.root != job.context.roots.cwd:
        manifest = os.path.relpath(job.root / "Cargo.toml", job.context.roots.cwd)
        flags += ["--manifest-path", manifest]
    tail = [] if name is None else ["--", *([] if suite.is_doc else ["--exact"]), name_filter(name)]
    if tail and {"--ignored", "--include-ignored"}.intersection(job.extra.harness):
        tail.append("--include-ignored")
    selection = ["-p", package.name, *suite.selector]
    return process.shown(["cargo", "test", *selection, *flags, *job.extra.placing, *tail])
