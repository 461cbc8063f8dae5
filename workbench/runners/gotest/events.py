"""The events of `go test -json`. Packages interleave, and no test has a place."""

import re
from collections import deque
from dataclasses import dataclass, field

import msgspec

from workbench.proof.results import TestOutcome

MAX_KEPT_LINES = 60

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

    @property
    def output(self) -> str:
        return "".join((*self.first_lines, *self.last_lines))


class GoTranscript:
    def __init__(self) -> None:
        self.cases: dict[tuple[str, str], GoCase] = {}
        self.builds: dict[str, str] = {}
        """What the compiler said of each package."""
        self.text: deque[str] = deque(maxlen=MAX_KEPT_LINES * 10)
        """What is no event. Before Go 1.24 that includes the compiler's errors."""
        self._decoder = msgspec.json.Decoder(GoEvent)

    def feed(self, line: bytes) -> GoCase | None:
        """Gives the test that this line ends."""
        try:
            event = self._decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            self.text.append(line.decode(errors="replace"))
            if unbuilt := re.fullmatch(r"FAIL\s+(\S+) \[(build|setup) failed\]", self.text[-1]):
                self.cases[unbuilt[1], ""] = GoCase(
                    unbuilt[1], "", "failed", failed_build=unbuilt[1]
                )
            return None
        if event.import_path:
            self.builds[event.import_path] = self.builds.get(event.import_path, "") + event.output
            return None
        case = self.cases.setdefault((event.package, event.test), GoCase(event.package, event.test))
        if event.output and not _FRAMING.match(event.output):
            (
                case.first_lines if len(case.first_lines) < MAX_KEPT_LINES else case.last_lines
            ).append(event.output[:1000])
        if event.action not in _OUTCOMES or case.outcome == "failed":
            return None
        case.outcome = _OUTCOMES[event.action]
        case.failed_build = event.failed_build or (
            case.package if "[build failed]" in case.output else ""
        )
        return case if case.name else None
