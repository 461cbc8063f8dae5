"""What one test binary printed. The tests write to the same stream, so little is believed."""

import re
from collections import deque
from typing import NamedTuple

from workbench.core.capture import HeadAndTail

MAX_NAMES = 1_000_000
MAX_EVENTS = 1000
MAX_UNCAPTURED_LINES = 60
MAX_DETAILS = 200
MAX_DETAIL_BYTES = 16 * 1024

_ANNOUNCEMENT = re.compile(r"running (\d{1,9}) tests?")
_SUMMARY = re.compile(
    r"test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored; "
    r"(\d{1,9}) measured; (\d{1,9}) filtered out"
)
_RESULT = re.compile(
    r"test (?:\[\w+\] )?(\S.{0,500}?\(line \d+\)|\S{1,2000})"
    r"(?: - (?:should panic|compile fail|compile))? +\.\.\.(?: |$)(ok|FAILED|ignored)?"
)
_DETAIL = re.compile(r"---- (.+?)(?: stdout)? ----")
_PANIC = re.compile(r"thread '(.+?)'(?: \(\d+\))? (?:panicked at|has overflowed)")
_ENDED_BADLY = re.compile(r"error: (?:doc)?test failed, to rerun pass")
_EXIT = re.compile(r"process didn't exit successfully: .*\(((?:signal|exit \w+): [^()]*)\)$")


class Tally(NamedTuple):
    passed: int = 0
    failed: int = 0
    ignored: int = 0
    measured: int = 0
    filtered_out: int = 0

    @property
    def total(self) -> int:
        return sum(self[:4])


class BinaryOutcome(NamedTuple):
    tally: Tally
    announced: int | None
    """None when the binary printed no counts at all."""
    problem: str | None
    """Why the counts cannot be taken as complete."""


class BinaryOutput:
    def __init__(self) -> None:
        self.results: dict[str, str] = {}
        """ok, FAILED or ignored by test name; empty where other output came between."""
        self.ended_badly = False
        self.exit: str | None = None
        self.last_lines: deque[str] = deque(maxlen=12)
        self.uncaptured: deque[str] = deque(maxlen=MAX_UNCAPTURED_LINES)
        """What tests wrote past libtest's capture, as trybuild does."""
        self._events: list[int | Tally] = []
        self.details: dict[str, HeadAndTail] = {}
        self._detail: HeadAndTail | None = None
        self._replaying = False
        self._listing: list[str] | None = None
        self._listed: list[list[str]] = []

    def feed(self, line: str) -> None:
        if self._listing is not None:
            if line.startswith("    ") and len(self._listing) < MAX_NAMES:
                self._listing.append(line[4:])
            elif line:
                listing, self._listing = self._listing, None
                if _SUMMARY.match(line) and len(self._listed) < MAX_EVENTS:
                    self._listed.append(listing)
                    self._detail, self._replaying = None, False
        if not self._is_protocol(line) and line:
            self.last_lines.append(line[:500])
            is_own = line == "failures:" or self._listing is not None or _RESULT.match(line)
            if not (self._replaying or self.ended_badly or is_own):
                self.uncaptured.append(line[:500])
        if self._detail:
            self._detail.add(line.encode() + b"\n")

    def _is_protocol(self, line: str) -> bool:
        if "test" in line:
            if match := _SUMMARY.search(line):
                self._note(Tally(*map(int, match.groups())))
                return True
            if match := _ANNOUNCEMENT.fullmatch(line):
                self._note(int(match[1]))
                return True
            if " ..." in line and len(self.results) < MAX_NAMES:
                for match in _RESULT.finditer(line):
                    if not self.results.get(match[1]) or (match[2] and not self._replaying):
                        self.results[match[1]] = match[2] or ""
            if _ENDED_BADLY.search(line):
                self.ended_badly, self._detail = True, None
                return True
        if line == "failures:":
            self._listing = []
        elif line.startswith("---- ") and (match := _DETAIL.fullmatch(line)):
            self._replaying = True
            self.details.pop(match[1], None)
            self._collect(match[1])
        elif not self._replaying and line.startswith("thread '") and (match := _PANIC.match(line)):
            self._collect(match[1])
        elif self.ended_badly and (match := _EXIT.search(line)):
            self.exit = match[1]
            return True
        return False

    def _note(self, event: int | Tally) -> None:
        if len(self._events) >= MAX_EVENTS:
            self._events.pop()
        self._events.append(event)

    def _collect(self, name: str) -> None:
        self._detail = None
        if len(self.details) < MAX_DETAILS:
            self._detail = self.details.setdefault(name, HeadAndTail(MAX_DETAIL_BYTES))

    def take_report(
        self, results: dict[str, str], printed: dict[str, str], filtered_out: int
    ) -> None:
        """In place of its text, the results that another program collected."""
        self.results = results
        self._events = [len(results)]
        if all(outcomes := list(results.values())):
            passed, failed, ignored = map(outcomes.count, ("ok", "FAILED", "ignored"))
            self._events.append(Tally(passed, failed, ignored, 0, filtered_out))
        for name, text in printed.items():
            self._collect(name)
            if self._detail:
                self._detail.add(text.encode(errors="replace"))

    def absorb(self, later: "BinaryOutput") -> None:
        """Take back what followed a header that turned out to be a test's own output."""
        self.results |= later.results
        self._events += later._events
        self.details |= later.details
        self._listed += later._listed
        self.ended_badly |= later.ended_badly

    def detail(self, name: str) -> str:
        kept = self.details.get(name)
        return kept.value().decode(errors="replace") if kept else ""

    def failures(self, outcome: BinaryOutcome) -> list[str]:
        """libtest's closing list where it fits the count, else the tests seen to fail."""
        if not (outcome.problem or outcome.tally.failed):
            return []
        for listed in (*self._listed[-1:], [name for names in self._listed for name in names]):
            if listed and len(listed) == outcome.tally.failed:
                return listed
        return [name for name, result in self.results.items() if result == "FAILED"]

    def outcome(self, *, several_blocks: bool, names_expected: bool) -> BinaryOutcome:
        """Add up the counts. A binary has one announcement and summary, and rustdoc has several."""
        blocks = self._blocks(several_blocks)
        if not blocks:
            return BinaryOutcome(Tally(), None, None)
        announced = sum(number for number, _ in blocks)
        tallies = [tally for _, tally in blocks if tally]
        tally = Tally(*map(sum, zip(*tallies, strict=True)))
        problem = None
        if len(tallies) < len(blocks):
            problem = "printed no summary"
        elif any(each and each.total != number for number, each in blocks):
            problem = f"ended with a summary of {tally.total:,}"
        elif names_expected and 0 < len(self.results) < min(announced, MAX_NAMES):
            problem = f"named only {len(self.results):,}"
        if problem:
            seen = list(self.results.values())
            passed, failed, ignored = map(seen.count, ("ok", "FAILED", "ignored"))
            tally = Tally(min(passed, announced), min(failed, announced), min(ignored, announced))
        return BinaryOutcome(tally, announced, problem)

    def _blocks(self, several: bool) -> list[tuple[int, Tally | None]]:
        blocks: list[tuple[int, Tally | None]] = []
        for event in self._events:
            if isinstance(event, Tally):
                if blocks:
                    blocks[-1] = (blocks[-1][0], event)
            elif not blocks or (
                several and (last := blocks[-1][1]) and last.total == blocks[-1][0]
            ):
                blocks.append((event, None))
        return blocks
