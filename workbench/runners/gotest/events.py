"""The events of `go test -json`. Packages interleave, and no test has a place."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from workbench.proof.results import TestOutcome

MAX_KEPT_LINES = 60

REPORT = re.compile(r"(?m)^ {4}[^\s:]+\.go:\d+:")
_OUTCOMES: dict[str, TestOutcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_FRAMING = re.compile(
    r"\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP))|(PASS|FAIL)\n|(ok  |FAIL)\t"
)


class GoEvent(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    import_path: str = ""
    failed_build: str = ""


@dataclass
class GoCase:
    """A test, or with an empty name a package."""

    package: str
    name: str
    outcome: TestOutcome | None = None
    first_lines: list[str] = field(default_factory=list)
    last_lines: deque[str] = field(default_factory=lambda: deque(maxlen=MAX_KEPT_LINES))
    failed_build: str = ""
    reports: int = 0
    """How often the test logged or reported an error. It goes on after an error."""

    @property
    def output(self) -> str:
        return "".join((*self.first_lines, *self.last_lines))


class GoTranscript:
    def __init__(self) -> None:
        self.cases: dict[tuple[str, str], GoCase] = {}
        self.is_broken = False
        """go failed before it reported any package."""
        self.builds: dict[str, str] = {}
        """What the compiler said of each package."""
        self.text: deque[str] = deque(maxlen=MAX_KEPT_LINES * 10)
        """What is no event. Before Go 1.24 that includes the compiler's errors."""

    def feed(self, line: Mapping[str, object]) -> GoCase | None:
        """Gives the test that this event ends."""
        if "text" in line:
            self.text.append(str(line["text"]))
            if unbuilt := re.fullmatch(r"FAIL\s+(\S+) \[(build|setup) failed\]", self.text[-1]):
                self.cases[unbuilt[1], ""] = GoCase(
                    unbuilt[1], "", "failed", failed_build=unbuilt[1]
                )
            return None
        event = msgspec.convert(line, GoEvent)
        if event.import_path:
            self.builds[event.import_path] = self.builds.get(event.import_path, "") + event.output
            return None
        case = self.cases.setdefault((event.package, event.test), GoCase(event.package, event.test))
        if event.output and not _FRAMING.match(event.output):
            has_room = len(case.first_lines) < MAX_KEPT_LINES
            lines = case.first_lines if has_room else case.last_lines
            lines.append(event.output[:1000])
            case.reports += bool(REPORT.match(event.output))
        if event.action not in _OUTCOMES or case.outcome == "failed":
            return None
        case.outcome = _OUTCOMES[event.action]
        case.failed_build = event.failed_build or (
            case.package if "[build failed]" in case.output else ""
        )
        return case if case.name else None

    def unfinished(self) -> list[GoCase]:
        return [case for case in self.cases.values() if case.name and case.outcome is None]

    def broken_packages(self) -> set[str]:
        """Those without a result, or that did not fail although a test never ended."""
        outcomes = {case.package: case.outcome for case in self.cases.values() if not case.name}
        silent = {package for package, _ in self.cases if outcomes.get(package) is None}
        return silent | {
            c.package for c in self.unfinished() if outcomes.get(c.package) != "failed"
        }

    def reported(self) -> list[GoCase]:
        """The tests with a result, and the packages whose failure no test explains."""
        tests = [case for case in self.cases.values() if case.name and case.outcome]
        explained = {case.package for case in tests if case.outcome == "failed"}
        failed = (case for case in self.cases.values() if case.outcome == "failed")
        return [*tests, *(case for case in failed if case.package not in explained)]

    def output_of(self, case: GoCase) -> str:
        """What explains a failure. A subtest's panic is printed under the test around it."""
        around = (case.name, case.name.partition("/")[0], "")
        outputs = (self.cases.get((case.package, name), case).output for name in around)
        output = next(filter(None, outputs), "")
        if case.failed_build:
            return self.builds.get(case.failed_build) or "\n".join(self.text) or output
        unended = (c for c in self.unfinished() if c.package == case.package)
        return output if case.name else output + "".join(each.output for each in unended)

    def outside_tests(self) -> str:
        broken = self.broken_packages()
        printed = (
            case.output for case in self.cases.values() if case.package in broken and not case.name
        )
        return "\n".join([*self.text, *self.builds.values(), *printed])
