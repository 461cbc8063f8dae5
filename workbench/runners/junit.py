"""Any other runner: a configured command that writes JUnit XML. It has no census."""

import glob
import os
import shlex
from collections.abc import Iterator, Set
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import read_regular
from workbench.core.process import find_program
from workbench.files.digests import combined
from workbench.files.stamps import current_signature
from workbench.proof.assessment import beginning, ending
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Harness, HarnessRun, ResultsHandler, TestSelection, Toolchain
from workbench.proof.results import TestFailure, TestOutcome, TestResult
from workbench.proof.source_tree import SOURCE_SUFFIXES
from workbench.runners.launch import ShellStep, script_steps, start, typed

MAX_REPORT_BYTES = 128 * 1024 * 1024
_NOT_FOUND = 127


class JUnitHarness(Harness):
    runner = "junit"
    suffixes = SOURCE_SUFFIXES

    def toolchain(self) -> Toolchain:
        steps = script_steps(self.suite.command, self.root)
        programs = filter(None, (find_program(step.words[0]) for step in steps))
        return Toolchain(combined([self.suite.command, self.suite.report]), list(programs))

    def test_files(self) -> Set[str]:
        return set()

    def _step(self, report: str) -> ShellStep:
        command = self.suite.command.replace("{report}", shlex.quote(report))
        return ShellStep(["sh", "-c", command], self.suite.env)

    def command(self, selection: TestSelection) -> str:
        return typed(self.context, self.root, self._step("report.xml"))

    def execute(
        self, selection: TestSelection, timeout: float, on_results: ResultsHandler
    ) -> HarnessRun:
        """The command takes no selection, so a rerun of the failures runs every test."""
        if selection.filter:
            message = f"The suite {self.runner} runs one command and takes no filter. Drop it."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        with TemporaryDirectory(prefix="workbench-") as scratch:
            pattern = os.path.join(glob.escape(str(self.root)), self.suite.report or f"{scratch}/*")
            old = {path: current_signature(path) for path in glob.glob(pattern, recursive=True)}
            finished = start(self.context, self.root, self._step(f"{scratch}/report.xml"), timeout)
            found = sorted(glob.glob(pattern, recursive=True))
            reports = [path for path in found if current_signature(path) != old.get(path)]
            cases: list[tuple[TestResult, TestFailure | None]] = []
            problems = []
            for path in reports:
                try:
                    cases += self._cases(
                        ElementTree.fromstring(read_regular(path, MAX_REPORT_BYTES))
                    )
                except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
                    message = f"The report {os.path.basename(path)} is no JUnit XML: {error}."
                    problems.append(Finding(ProofCode.INCOMPLETE_TEST_OUTPUT, "error", message))
        results = [result for result, _ in cases]
        on_results(results, len(results))
        skipped = (each for each in results if each.outcome == "skipped")
        said = ending(finished.stdout.decode(errors="replace"))
        return HarnessRun(
            command=self.command(selection),
            finished=finished,
            ended=bool(reports),
            results=results,
            failures=[failure for _, failure in cases if failure],
            gaps=[
                self.gap(r.name, r.path, r.line, "skipped", r.detail or "skipped") for r in skipped
            ],
            problems=problems,
            reads_unseen=True,
            products=set(found),
            cannot_run=f"{said} Install it." if finished.exit_code == _NOT_FOUND else None,
        )

    def _cases(
        self, report: ElementTree.Element
    ) -> Iterator[tuple[TestResult, TestFailure | None]]:
        for case in report.iter("testcase"):
            name = ".".join(filter(None, (case.get("classname"), case.get("name"))))
            path = os.path.normpath(self.root / case.get("file", ""))
            line = int(number) if (number := case.get("line", "")).isdecimal() else None
            fault = next((each for each in case if each.tag in ("failure", "error")), None)
            skip = case.find("skipped")
            is_skipped = skip is not None or case.get("status") in ("notrun", "disabled", "skipped")
            outcome: TestOutcome = (
                "failed" if fault is not None else "skipped" if is_skipped else "passed"
            )
            detail = "" if skip is None else skip.get("message", "")
            failure = None
            if fault is not None:
                texts = (fault.text, case.findtext("system-out"), case.findtext("system-err"))
                message = beginning(fault.get("message") or fault.text or fault.tag)
                output = ending("\n".join(filter(None, texts)))
                failure = TestFailure(
                    name, name, path, line, message, output, self.command(TestSelection())
                )
            yield TestResult(name, name, path, line, outcome, detail), failure
