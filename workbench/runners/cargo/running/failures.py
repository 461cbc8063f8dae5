"""Each test's result at its place, and the failures with the commands that rerun them."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.core import process
from workbench.core.text import count, some
from workbench.languages.rust.crate_files import CrateFile
from workbench.languages.rust.declarations import TestItem
from workbench.proof.assessment import ending
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.results import TestOutcome, TestResult
from workbench.runners.cargo.output.libtest import BinaryOutcome
from workbench.runners.cargo.output.panics import DOCTEST_NAME, printed_before_panic, read_failure
from workbench.runners.cargo.output.transcript import TestBinary
from workbench.runners.cargo.results import TargetStatus
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.request import name_filter

_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


class JudgedSuite(NamedTuple):
    suite: TestBinary
    outcome: BinaryOutcome
    status: TargetStatus
    failures: list[str]


def failure_findings(job: CargoJob, judged: JudgedSuite) -> Iterator[Finding]:
    suite, _, status, failures = judged
    package, section = suite.package, suite.section
    for name, result in zip(failures, results_of(job, suite, failures), strict=False):
        failure = read_failure(name, section.detail(name), job.root, package.folder)
        place = failure[1:] if failure.path else (result.path, result.line, None)
        rerun = _rerun(job, suite, name)
        text = failure.message or "It printed nothing."
        output = ending(printed_before_panic(section.detail(name)) or "\n".join(section.uncaptured))
        message = "\n".join(
            filter(None, (f"{name} failed in {package.name}: {text}", output, f"Rerun: {rerun}"))
        )
        yield Finding(
            ProofCode.TESTS_FAILED,
            "error",
            message,
            *place,
            package=package.name,
            test=name,
            rerun=rerun,
            cause=text,
            output=output or None,
        )
    if status == "unfinished":
        code, problem = ProofCode.INCOMPLETE_TEST_OUTPUT, _unfinished(job, judged)
    elif status == "failed" and not failures:
        code, problem = ProofCode.TESTS_FAILED, f"failed ({section.exit or 'no test was named'})."
    else:
        return
    rerun = _rerun(job, suite, None)
    last_words = "".join(
        f"\n{line}" for line in section.last_lines if not line.startswith("Caused by")
    )
    message = f"{suite.label} {problem}{last_words}\nRerun: {rerun}"
    yield Finding(code, "error", message, suite.target.src_path, package=package.name, rerun=rerun)


def _unfinished(job: CargoJob, judged: JudgedSuite) -> str:
    outcome, section = judged.outcome, judged.suite.section
    if outcome.announced is None:
        return (
            "was started but reported no tests. Check for a `runner` in cargo's config, "
            "and for flags such as --list."
        )
    ended = f" It ended with {section.exit}." if section.exit else ""
    # With several threads libtest names a test only once it has ended.
    written = {} if job.extra.harness else _written(job, judged.suite)
    always = (
        name
        for name, (module, test) in written.items()
        if test.plain and {*module.conditions, *test.conditions} <= {"test"}
    )
    silent = (name for name in always if name not in section.results)
    running = [*(name for name, result in section.results.items() if not result), *silent]
    return (
        f"announced {count(outcome.announced, 'test')} and {outcome.problem}, so some may not "
        f"have run.{ended}" + (f" No result came for {some(running)}." if running else "")
    )


def _written(job: CargoJob, suite: TestBinary) -> dict[str, tuple[CrateFile, TestItem]]:
    modules = () if suite.is_doc else job.before.modules(suite.package, suite.target.src_path)
    return {"::".join((*m.names, test.name)): (m, test) for m in modules for test in m.facts.tests}


def results_of(job: CargoJob, suite: TestBinary, names: Iterable[str]) -> Iterator[TestResult]:
    """The results of some of a binary's tests, each with the place where it is written."""
    written = _written(job, suite)
    for name in names:
        path, line, start = suite.target.src_path, None, name
        # A macro may put its cases behind the name that is written.
        while start and start not in written:
            start = start.rpartition("::")[0]
        if doctest := DOCTEST_NAME.fullmatch(name):
            path, line = doctest[1], int(doctest[3])
        elif start:
            path, line = written[start][0].path, written[start][1].line
        outcome = _OUTCOMES.get(suite.section.results.get(name, ""), "not run")
        test_id = f"{suite.package.name}::{name}"
        yield TestResult(test_id, name, job.before.absolute(path), line, outcome)


def _rerun(job: CargoJob, suite: TestBinary, name: str | None) -> str:
    """The command that reruns a test, with the features that other members turned on too."""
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
    if tail and job.extra.takes_ignored:
        tail.append("--include-ignored")
    selection = ["-p", package.name, *suite.selector]
    if job.history.harness.own_command:
        return job.history.harness.rerun(f"{package.name}::{name}")
    verb = ["nextest", "run"] if job.uses_nextest and not suite.is_doc else ["test"]
    return process.shown(["cargo", *verb, *selection, *flags, *job.extra.placing, *tail])
