"""Go's results and failures, placed in the sources."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from workbench.proof.assessment import beginning, ending
from workbench.proof.harness import Harness
from workbench.proof.results import TestFailure, TestResult
from workbench.runners.gotest.events import REPORT, GoCase, GoTranscript
from workbench.runners.gotest.sources import GoModule

_PLACE = re.compile(r"([^\s:]*\.go):(\d+)")


class GoResults:
    def __init__(self, harness: Harness, module: GoModule) -> None:
        self._harness, self._module = harness, module

    @cached_property
    def _places(self) -> Mapping[tuple[str, str], tuple[str, int]]:
        # A namesake behind a build constraint is the less likely one.
        ordered = sorted(self._module.files.items(), key=lambda each: not each[1].constraint)
        return {
            (os.path.dirname(path), t.name): (path, t.line)
            for path, file in ordered
            for t in file.tests
            if not t.parents
        }

    def result(self, case: GoCase) -> TestResult:
        folder = self._module.folder_of(case.package) or str(self._harness.root)
        relative = os.path.relpath(folder, self._harness.root)
        path, line = self._places.get((folder, case.name.partition("/")[0])) or (folder, None)
        detail = (
            _PLACE.sub("", case.output.strip().rpartition("\n")[2], count=1).strip(": ")
            if case.outcome == "skipped"
            else ""
        )
        test_id = f"{relative}::{case.name}" if case.name else relative
        return TestResult(
            test_id, case.name or case.package, path, line, case.outcome or "not run", detail
        )

    def failures(
        self, transcript: GoTranscript, reported: Sequence[GoCase]
    ) -> Iterator[TestFailure]:
        failed = [case for case in reported if case.outcome == "failed"]
        parents = {
            (c.package, c.name[: m.start()]) for c in failed for m in re.finditer("/", c.name)
        }
        for case in (each for each in failed if (each.package, each.name) not in parents):
            result, output = self.result(case), transcript.output_of(case)
            place = self._place_in(output, result) or (result.path, result.line)
            message, rerun = _message(case, output), self._harness.rerun(result.id)
            yield TestFailure(result.id, result.name, *place, message, ending(output), rerun)

    def _place_in(self, output: str, result: TestResult) -> tuple[str, int] | None:
        """A panic's innermost frame in the project, or the last line that the test printed from."""
        folder = result.path if result.line is None else os.path.dirname(result.path)
        logged, _, stack = output.partition("\ngoroutine ")
        starts = re.findall(r"(?m)^\s*(?:vet: )?" + _PLACE.pattern, logged)
        for name, line in _PLACE.findall(stack) or (
            starts if result.line is None else starts[::-1]
        ):
            for base in (self._harness.root, folder) if result.line is None else (folder,):
                if self._harness.tree.lists(path := os.path.normpath(os.path.join(base, name))):
                    return path, int(line)
        return None


def _message(case: GoCase, output: str) -> str:
    """A test's last reports, and how many came before, so that one more makes another failure."""
    said = output.partition("\ngoroutine ")[0].rstrip()
    if case.name and "panic:" not in said:
        cut = len(said) - len("\n".join(said.split("\n")[-8:]))
        starts = [each.start() for each in REPORT.finditer(said) if each.start() <= cut]
        said = said[max(starts, default=cut) :]
    earlier = case.reports - len(REPORT.findall(said))
    message = beginning(re.sub(r"(?m)^(#.*|\s*Error Trace:.*|[ \t]+)", "", said))
    return (message or "It printed nothing.") + (f"\n(and {earlier} before)" if earlier > 0 else "")
