"""What the watchers report. A command may start several runners, and each of those its workers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec

from workbench.languages.python.fingerprint import ModulePrint
from workbench.proof.harness import Event
from workbench.proof.results import TestOutcome, TestResult


class CollectedTest(msgspec.Struct):
    id: str
    name: str
    path: str
    code: tuple[str, int] | None
    """Where its function begins, which is another file for an inherited test."""
    fate: Literal["chosen", "deselected", "spared", "unwanted"]

    @property
    def group(self) -> str:
        """Its file, with the function or class at the top level that it comes from."""
        return f"{self.path}::{self.name.partition('[')[0].partition('::')[0]}"


class ReportedResult(msgspec.Struct):
    """Of a test, or with `path` of a file that was not collected."""

    id: str = ""
    path: str = ""
    outcome: Literal["passed", "failed", "skipped", "xfailed", "unstarted"] = "failed"
    message: str = ""
    output: str = ""
    places: list[tuple[str, int]] = []


class ReportedWarning(msgspec.Struct, frozen=True):
    category: str
    text: str
    id: str


class ReportedReach(msgspec.Struct):
    codes: list[tuple[str, int, str]]
    """Each function or module that ran: its file, first line and name."""
    tests: dict[str, tuple[list[int], list[str], bool]]
    """By id: the positions in `codes`, the files it opened, and whether code ran unseen."""
    shared: list[tuple[int, str]]
    opened: list[str]
    callers: list[tuple[int, list[int]]]
    """Those that first ran together with a function, and called it."""
    written: list[str]
    listed: list[str]
    sources_read: list[str]
    blind: str | None
    unseen: list[str]
    installed: dict[str, str]
    """The file of each imported module that bears the name of one of the project's."""
    extensions: list[str]
    """The compiled modules that were imported from the work tree."""


_FATES = ("chosen", "spared", "unwanted", "deselected")
_OUTCOMES: dict[str, TestOutcome] = {
    "passed": "passed",
    "failed": "failed",
    "skipped": "skipped",
    "xfailed": "skipped",
    "unstarted": "not run",
}


class PythonSession:
    def __init__(self, prints: Mapping[str, ModulePrint]) -> None:
        self.idle: Mapping[str, list[CollectedTest]] = {}
        """By group, the tests that pytest need not collect again."""
        self.is_loaded = self.is_collected = False
        self._sessions: Counter[str] = Counter()
        """For each process that leads a run, how many runs it has begun and not finished."""
        self.current: dict[str, str] = {}
        """The test or file that each process is at."""
        self.repeated: list[str] = []
        """An id for each further time that a test ran."""
        self.file_patterns: Sequence[str] = ("test_*.py", "*_test.py")
        self.function_patterns: Sequence[str] = ("test",)
        self.doctest_patterns: Sequence[str] = ()
        self.runs_assertions = True
        self.filters = ""
        self.new_modules: list[str] = []
        self.package_folders: list[str] = []
        self.tests: dict[str, CollectedTest] = {}
        self.began: set[str] = set()
        self.results: dict[str, ReportedResult] = {}
        self.uncollected: dict[str, ReportedResult] = {}
        self.warnings: set[ReportedWarning] = set()
        self.reaches: list[ReportedReach] = []
        self._early: list[Event] = []
        self._crashes: dict[str, str] = {}
        self._lines = {
            (p, f.first_line): f.line for p, each in prints.items() for f in each.functions
        }

    def take(self, event: Event) -> list[TestResult]:
        """Gives the result that the event holds, if any."""
        if event["event"] != "warning":
            self.current.pop(event["process"], None)
        match event["event"]:
            case "loaded":
                self.is_loaded = True
            case "session":
                self.file_patterns, self.function_patterns = event["files"], event["functions"]
                self.doctest_patterns, self.runs_assertions = event["doctests"], event["asserts"]
                if not event.get("is_worker"):
                    self._sessions[event["process"]] += 1
            case "collected":
                idle = (test for group in event.get("idle", ()) for test in self.idle[group])
                for test in (*idle, *msgspec.convert(event["tests"], list[CollectedTest])):
                    # One start of the runner may leave out what another runs.
                    known = self.tests.get(test.id, test)
                    self.tests[test.id] = min(test, known, key=lambda t: _FATES.index(t.fate))
                self.is_collected, self.filters = True, event["filters"] or self.filters
                self.new_modules += event["new_modules"]
            case "uncollected":
                outcome = "failed" if event["failed"] else "skipped"
                self.uncollected[event["path"]] = msgspec.convert(
                    event | {"outcome": outcome}, ReportedResult
                )
            case "began":
                self.began.add(event["id"])
                self.current[event["process"]] = event["id"]
            case "result":
                if event["id"] not in self.tests:
                    self._early.append(event)  # A worker's file may be read before its leader's.
                    return []
                self.repeated += [event["id"]] if event["id"] in self.results else []
                return self._add(msgspec.convert(event, ReportedResult))
            case "crashed":
                self._crashes[event["name"]] = event["message"]
            case "warning":
                return self._warn(msgspec.convert(event, ReportedWarning))
            case "reach":
                self.reaches.append(msgspec.convert(event, ReportedReach))
            case "finished":
                self._sessions[event["process"]] -= 1
                self.package_folders += event["packages"]
        return []

    @property
    def is_finished(self) -> bool:
        return bool(self._sessions) and not any(self._sessions.values())

    def close(self) -> None:
        """xdist reports a crashed worker's test from another process, so in any order."""
        for event in [each for each in self._early if each["id"] in self.tests]:
            self.take(event)
        for test in self.running():
            if test.name in self._crashes:
                self._add(ReportedResult(test.id, message=self._crashes[test.name]))

    def _add(self, result: ReportedResult) -> list[TestResult]:
        earlier = self.results.get(result.id)
        is_overruled = earlier and (earlier.outcome == "failed" or result.outcome == "skipped")
        if result.id not in self.tests or is_overruled:
            return []
        self.results[result.id] = result
        return [self.result_of(result.id)]

    def _warn(self, warning: ReportedWarning) -> list[TestResult]:
        """pytest only warns of an assertion that failed in a thread."""
        self.warnings.add(warning)
        failed = re.search(r"^AssertionError.*", warning.text, re.M)
        if "Thread" not in warning.category or not failed:
            return []
        message = f"In a thread: {failed[0]}"
        return self._add(ReportedResult(warning.id, message=message, output=warning.text))

    @property
    def has_failure(self) -> bool:
        reported = (*self.results.values(), *self.uncollected.values())
        return any(each.outcome == "failed" for each in reported)

    def with_fate(self, fate: str) -> list[CollectedTest]:
        return [test for test in self.tests.values() if test.fate == fate]

    def files_run(self) -> set[str]:
        return {path for reach in self.reaches for path, _, _ in reach.codes}

    def files_read(self) -> set[str]:
        """With the folders that were listed."""
        read = set[str]()
        for reach in self.reaches:
            read.update(reach.opened, reach.unseen, reach.listed)
            read.update(*(opened for _, opened, _ in reach.tests.values()))
        return read

    def ran_code_unseen(self) -> bool:
        tests = (test for reach in self.reaches for test in reach.tests.values())
        return any(reach.blind for reach in self.reaches) or any(blind for _, _, blind in tests)

    def running(self) -> list[CollectedTest]:
        return [self.tests[i] for i in sorted(self.began - self.results.keys()) if i in self.tests]

    def place_of(self, test: CollectedTest) -> tuple[str, int | None]:
        """Of its function's name."""
        if test.code is None:
            return test.path, None
        return test.code[0], self._lines.get(test.code, test.code[1])

    def result_of(self, test_id: str) -> TestResult:
        """A test without a result of its own was spared."""
        test, result = self.tests[test_id], self.results.get(test_id)
        path, line = self.place_of(test)
        outcome = _OUTCOMES[result.outcome] if result else "passed"
        detail = result.message if result and outcome == "skipped" else ""
        return TestResult(
            test.id, test.name, test.path, line if path == test.path else None, outcome, detail
        )
