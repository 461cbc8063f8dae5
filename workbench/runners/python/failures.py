"""A Python run's failures, each with its place and the command that reruns it."""

import os
import re
from collections.abc import Iterator

from workbench.core.text import count, some
from workbench.proof.assessment import beginning, ending
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Harness
from workbench.proof.results import TestFailure, TestResult
from workbench.runners.python.events import PythonSession, ReportedResult


def file_results(harness: Harness, session: PythonSession) -> Iterator[TestResult]:
    """A file that fails to load or is skipped whole counts as one test, as in pytest's summary."""
    for path, result in session.uncollected.items():
        name = harness.relative(path)
        yield TestResult(
            name, name, path, None, "failed" if result.outcome == "failed" else "skipped"
        )


def assertions_off(session: PythonSession) -> Iterator[Finding]:
    if not session.runs_assertions:
        message = "No `assert` was executed: drop --assert=plain, or -O and PYTHONOPTIMIZE."
        yield Finding(ProofCode.RUNNER_FAILED, "error", message)


def early_end(session: PythonSession) -> Iterator[Finding]:
    """Only a failure is a reason to stop before every collected test has a result."""
    left = [
        t.name for t in session.tests.values() if t.fate == "chosen" and t.id not in session.results
    ]
    if left and session.is_finished and not session.has_failure:
        message = (
            f"The run ended with no result for {count(len(left), 'collected test')}: {some(left)}. "
            "Look for pytest.exit, or a flag such as --collect-only."
        )
        yield Finding(ProofCode.INCOMPLETE_TEST_OUTPUT, "error", message)


def failures_of(harness: Harness, session: PythonSession) -> Iterator[TestFailure]:
    def failure(
        test_id: str, name: str, path: str, line: int | None, result: ReportedResult
    ) -> TestFailure:
        message, output = beginning(result.message), ending(result.output)
        return TestFailure(test_id, name, path, line, message, output, harness.rerun(test_id))

    for path, result in session.uncollected.items():
        if result.outcome == "failed":
            name = harness.relative(path)
            lines = re.findall(
                rf'{re.escape(os.path.basename(path))}(?::|", line )(\d+)', result.output
            )
            yield failure(name, name, path, int(lines[-1]) if lines else None, result)
    for test_id, result in sorted(session.results.items()):
        if result.outcome == "failed":
            test = session.tests[test_id]
            path, line = result.places[0] if result.places else session.place_of(test)
            yield failure(test_id, test.name, os.path.realpath(path), line, result)
