"""What nextest lists and reports, as the results of each test binary."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from workbench.runners.cargo.output.transcript import Transcript

_RESULTS = {"ok": "ok", "failed": "FAILED"}
_FAILED = re.compile(
    r" *(?:TRY \d+ )?(?:FAIL|ABRT|SIG\w+|SEGV|TIMEOUT|TMT|ABORT)"
    r" \[[^\]]*\] (?:\([^)]*\) )?\S+ (\S+)$"
)
_NEXT_STATUS = re.compile(
    r" *(?:(?:TRY \d+ )?[A-Z]{3,8}|Summary|Cancell?ing)\b ?(?:\[|due)|[─-]{12}$"
)


class FilterMatch(msgspec.Struct):
    status: str
    reason: str = ""


class ListedTest(msgspec.Struct, rename="kebab"):
    filter_match: FilterMatch


class ListedBinary(msgspec.Struct, rename="kebab"):
    package_name: str
    binary_name: str
    binary_path: str
    testcases: dict[str, ListedTest] = {}


class NextestEvent(msgspec.Struct, rename="kebab"):
    """A line of a run, or the listing."""

    type: str = ""
    event: str = ""
    name: str = ""
    stdout: str = ""
    reason: str = ""
    rust_suites: dict[str, ListedBinary] = {}


class NextestResults:
    """Collects nextest's events for tests. Those for whole binaries repeat and miscount."""

    def __init__(self) -> None:
        self._events: dict[str, NextestEvent] = {}
        self._listed: dict[str, ListedBinary] = {}

    def feed(self, line: bytes) -> None:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            event = msgspec.json.decode(line, type=NextestEvent)
            self._listed = self._listed or event.rust_suites
            name = re.sub(r"#\d+$", "", event.name)
            # A library and a program of one name share their tests' names. A failure wins.
            is_settled = name in self._events and self._events[name].event == "failed"
            if event.type == "test" and event.event in _RESULTS and not is_settled:
                self._events[name] = event

    def add_to(self, transcript: Transcript) -> None:
        """A target with its own `main` that lists no test was never run, and stays unstarted."""
        for binary in self._listed.values():
            file = os.path.basename(binary.binary_path)
            if not binary.testcases and file in transcript.unstarted:
                package, target = transcript.unstarted[file]
                if not package.has_harness(target):
                    continue
            output = transcript.add_binary(file)
            results, printed, filtered_out = {}, {}, 0
            for name, test in binary.testcases.items():
                event = self._events.get(f"{binary.package_name}::{binary.binary_name}${name}")
                if test.filter_match.status == "matches":
                    results[name] = _RESULTS[event.event] if event else ""
                    if event and (text := event.stdout or event.reason):
                        printed[name] = text
                elif test.filter_match.reason == "ignored":
                    results[name] = "ignored"
                elif test.filter_match.reason != "default-filter":
                    filtered_out += 1
            if output:
                output.take_report(results, printed, filtered_out)


def pasted_failures(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each failed test in nextest's text, with what it printed last."""
    printed: dict[str, list[str]] = {}
    current: list[str] | None = None
    for line in lines:
        if failed := _FAILED.match(line):
            # The summary repeats the name without the output.
            current = printed.setdefault(failed[1], [])
        elif _NEXT_STATUS.match(line):
            if passed := re.match(r" *(?:TRY \d+ )?PASS \[.* (\S+)$", line):
                printed.pop(passed[1], None)
            current = None
        elif current is not None and not re.match(
            r" *(-+ |─+ )?(std(out|err)|output|STD(OUT|ERR):)( ─+| .*)?$|error: test run", line
        ):
            if line.strip() == "running 1 test":
                current.clear()
            elif not re.match(r" *(test result:|failures:$|test \S+ \.\.\. )", line):
                current.append(line.removeprefix("    "))
    return (
        (name, "\n".join(each for each in text if each.strip() != name))
        for name, text in printed.items()
    )
