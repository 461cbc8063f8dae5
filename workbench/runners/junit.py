"""Any other runner: a configured command that writes JUnit XML. It has no census."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from workbench.commands.reading import simple_commands
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import read_regular
from workbench.core.process import find_program
from workbench.files.digests import combined
from workbench.files.stamps import current_signature
from workbench.proof.assessment import beginning, ending
from workbench.proof.census import GapReason
from workbench.proof.command import ShellStep, typed
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Harness, HarnessRun, TestSelection, Toolchain, Watch
from workbench.proof.results import TestFailure, TestOutcome, TestResult
from workbench.runners.exit_code import CommandHarness

MAX_REPORT_BYTES = 128 * 1024 * 1024
_NOT_FOUND = 127
_COLOUR = rb"(?:\x1b|&#0*27;|&#x0*1[bB];)\[[0-9;?]*[A-Za-z]"
_CONTROL = (
    rb"[\x01-\x08\x0b\x0c\x0e-\x1f]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcef]|1[\da-f]);"
)
_NOT_XML = re.compile(_COLOUR + b"|" + _CONTROL, re.I)
"""What tests print, and writers copy into a report although XML forbids it."""


class JUnitHarness(CommandHarness):
    runner = "junit"
    _scratch_report = "report.xml"

    def toolchain(self) -> Toolchain:
        commands = (each.words for each in simple_commands(self.suite.command))
        names = (next((word for word in words if "=" not in word), "") for words in commands)
        programs = filter(None, map(find_program, names))
        return Toolchain(combined([self.suite.command, self.suite.report]), list(programs))

    def _step(self, report: str) -> ShellStep:
        command = self.suite.command.replace("{report}", shlex.quote(report))
        return ShellStep(["sh", "-c", command], self.suite.env)

    def plain_step(self, selection: TestSelection) -> ShellStep:
        return self._step(self._scratch_report)

    def command(self, selection: TestSelection) -> str:
        return typed(self.context, self.root, self._step("report.xml"))

    def watch(self, selection: TestSelection) -> Watch:
        """Prepare to read the reports. The command takes no selection, so it runs every test."""
        if selection.filter:
            message = f"The suite {self.runner} runs one command and takes no filter. Drop it."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        watch = _Reports(self)
        self._scratch_report = f"{watch.scratch.name}/report.xml"
        return watch


class _Reports(Watch):
    """The reports that a run writes. An old one does not count."""

    def __init__(self, harness: Harness) -> None:
        self._harness, self.scratch = harness, TemporaryDirectory(prefix="workbench-")
        pattern = harness.suite.report or f"{glob.escape(self.scratch.name)}/*"
        self._pattern = os.path.join(glob.escape(str(harness.root)), pattern)
        self._old = {path: current_signature(path) for path in self._found()}

    def _found(self) -> list[str]:
        return sorted(glob.glob(self._pattern, recursive=True))

    def read(self, run: HarnessRun) -> HarnessRun:
        found, cases, problems = self._found(), [], list[Finding]()
        reports = [path for path in found if current_signature(path) != self._old.get(path)]
        with self.scratch:
            for path in reports:
                try:
                    report = _parsed(read_regular(path, MAX_REPORT_BYTES))
                    cases += [self._case(each) for each in report.iter("testcase")]
                    problems += _faults_of_suites(report)
                except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
                    message = f"The report {os.path.basename(path)} is no JUnit XML: {error}."
                    problems.append(Finding(ProofCode.INCOMPLETE_TEST_OUTPUT, "error", message))
        results = [result for result, _ in cases]
        skipped = (each for each in results if each.outcome == "skipped")
        said, gap = ending(run.finished.stdout.decode(errors="replace")), self._harness.gap
        return run._replace(
            ended=bool(reports),
            results=results,
            failures=[failure for _, failure in cases if failure],
            gaps=[
                gap(r.name, r.path, r.line, GapReason.SKIPPED, r.detail or "skipped")
                for r in skipped
            ],
            problems=problems,
            reads_unseen=True,
            products=set(found),
            cannot_run=f"{said} Install it." if run.finished.exit_code == _NOT_FOUND else None,
        )

    def _case(self, case: ElementTree.Element) -> tuple[TestResult, TestFailure | None]:
        name = ".".join(filter(None, (case.get("classname"), case.get("name"))))
        path = os.path.normpath(self._harness.root / case.get("file", ""))
        line = int(number) if (number := case.get("line", "")).isdecimal() else None
        fault = next((each for each in case if each.tag in ("failure", "error")), None)
        skip, status = case.find("skipped"), case.get("status", "").lower()
        if fault is None and _has_failed_status(case):
            fault = ElementTree.Element(status)
        if skip is not None and skip.get("type") == "todo":
            fault = None  # It is expected to fail.
        is_skipped = skip is not None or status in ("notrun", "disabled", "skipped", "skip")
        outcome: TestOutcome = (
            "failed" if fault is not None else "skipped" if is_skipped else "passed"
        )
        detail = "" if skip is None else skip.get("message", "")
        result = TestResult(name, name, path, line, outcome, detail)
        if fault is None:
            return result, None
        texts = (fault.text, case.findtext("system-out"), case.findtext("system-err"))
        output, rerun = ending("\n".join(filter(None, texts))), self._harness.rerun(name)
        return result, TestFailure(name, name, path, line, _message(fault), output, rerun)


def _parsed(content: bytes) -> ElementTree.Element:
    """Parse a report without its namespaces, which some writers give and none needs."""
    report = ElementTree.fromstring(_NOT_XML.sub(b"", content))
    for element in report.iter():
        element.tag = element.tag.rpartition("}")[2]
    return report


def _has_failed_status(element: ElementTree.Element) -> bool:
    status = element.get("status", "").lower()
    return element.tag == "testcase" and status.startswith(("fail", "error"))


def _message(fault: ElementTree.Element) -> str:
    return beginning(fault.get("message") or fault.text or fault.tag)


def _faults_of_suites(report: ElementTree.Element) -> Iterator[Finding]:
    """The errors that belong to no test, also where only a suite's count tells of them."""
    for suite in (*report.iter("testsuites"), *report.iter("testsuite")):
        faults = [_message(each) for each in suite if each.tag in ("failure", "error")]
        is_counted = any(suite.get(key, "0").strip("0") for key in ("errors", "failures"))
        shown = (e.tag in ("failure", "error") or _has_failed_status(e) for e in suite.iter())
        if is_counted and not any(shown):
            faults.append("it counts a failure or an error that it does not show")
        for fault in faults:
            message = f"The suite {suite.get('name', '')} failed outside its tests: {fault}"
            yield Finding(ProofCode.RUNNER_FAILED, "error", message)
