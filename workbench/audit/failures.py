"""Which tests failed, read from whatever a runner printed."""

import re
from collections.abc import Iterable

from workbench.languages.suites import DeclaredTest

_ESCAPE = re.compile(r"\x1b\[[0-9;]*m")
_FAILURE = re.compile(r"\b(?:FAILED|FAIL|ERROR|panicked|failed)\b|[✕✗×●]|^_{3,} |^not ok ")
_PASS = re.compile(r"\b(?:PASSED|PASS|SKIPPED)\b|\.\.\. ok$|[✓✔]")
_NAMED_FAILURES = re.compile(
    r"^(?:FAILED|ERROR) (\S+::[^\s\[]+)|^(?:FAIL|ERROR): (test\w+) \("  # pytest, unittest
    r"|^[ \t]*--- FAIL: (\S+)|^test (\S+) (?:- should panic )?\.\.\. FAILED"  # Go, cargo
    r"|^[ \t]*FAIL +(\S+ > .+)|^[ \t]*[●✕×] (.+)",  # Vitest, Jest
    re.MULTILINE,
)


def failed_names(output: str) -> list[str]:
    """The failed tests alone, with nothing of what they printed."""
    found = _NAMED_FAILURES.findall(_ESCAPE.sub("", output))
    return list(dict.fromkeys(map("".join, found)))


class FailureReports:
    """Every runner names a failed test on a line that says so, so none needs a reader."""

    def __init__(self, reports: Iterable[str] = ()) -> None:
        lines = (line for report in reports for line in _ESCAPE.sub("", report).splitlines())
        self._lines = [line for line in lines if _FAILURE.search(line) and not _PASS.search(line)]

    def mention(self, name: str) -> bool:
        whole_name = rf"(?<!\w){re.escape(name)}(?!\w)"
        return any(name in line and re.search(whole_name, line) for line in self._lines)

    def include(self, test: DeclaredTest) -> bool:
        # Of a title such as `adds %i and %i`, only the start is printed as it stands.
        name = re.split(r"[%$]", test.name)[0].strip() if test.has_computed_name else test.name
        return bool(name) and self.mention(name)
