"""The census: tests in the sources that did not run, as a few diagnostics however many."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.diagnostics import Severity
from workbench.core.response import Record
from workbench.core.text import count, some
from workbench.proof.findings import GRAVITY, Finding, ProofCode

MAX_GROUPS = 15


class GapReason(StrEnum):
    """Why a test did not run. The journal stores these: remove none."""

    SKIPPED = "skipped"
    EXPECTED_FAILURE = "expected-failure"
    IGNORED = "ignored"
    PLATFORM = "platform"
    OTHER_RUNNER = "other-runner"
    UNREACHED = "unreached"
    UNCOLLECTED = "uncollected"
    FILE_NOT_COLLECTED = "file-not-collected"
    FILE_SKIPPED = "file-skipped"
    DESELECTED = "deselected"
    FOCUSED = "focused"
    CONDITIONAL = "conditional"
    BUILD_TAG = "build-tag"
    NOT_STARTED = "not-started"
    CANNOT_FAIL = "cannot-fail"
    FEATURE = "feature"
    REQUIRED_FEATURES = "required-features"
    NEVER_COMPILED = "never-compiled"
    TEST_FALSE = "test-false"
    NO_HARNESS = "no-harness"
    CFG = "cfg"
    NESTED = "nested"
    UNKNOWN = "unknown"

    @property
    def severity(self) -> Severity:
        return "info" if self in _ORDINARY else "warning"


_ORDINARY = {
    GapReason.SKIPPED,
    GapReason.EXPECTED_FAILURE,
    GapReason.IGNORED,
    GapReason.PLATFORM,
    GapReason.OTHER_RUNNER,
    GapReason.UNREACHED,
}


class NotRun(Record):
    """A test in the sources that did not run. The journal stores these: remove no field."""

    name: str
    package: str
    path: str
    line: int
    reason: GapReason
    detail: str
    severity: Severity
    target: str | None = None
    features: dict[str, bool] = {}
    """The build options that keep it out, and whether each is on."""
    excuse: str | None = None
    """Why a gap that would be a warning is only info."""

    def excused(self, excuse: str) -> "NotRun":
        return replace(self, severity="info", excuse=excuse, detail=f"{excuse}; {self.detail}")


class GapPolicy(NamedTuple):
    """The gaps that the user has accepted in one project, and what to advise about the others."""

    root: Path
    config_root: Path
    acknowledged: tuple[str, ...]
    remedy: str
    older: Container[tuple[str, str]] = ()
    """The file and the name of each test that did not run before the change at hand either."""

    def accepts(self, path: str, *names: str) -> bool:
        """An entry is a glob for a file or a folder, a package, or a test's name."""
        files = {os.path.relpath(path, base) for base in (self.root, self.config_root)}
        return any(
            fnmatchcase(word, pattern)
            for entry in self.acknowledged
            for pattern in (entry, f"{entry.rstrip('/')}/*")
            for word in (*files, *names)
        )


def acknowledge(gaps: Iterable[NotRun], policy: GapPolicy) -> list[NotRun]:
    def is_accepted(gap: NotRun) -> bool:
        return policy.accepts(gap.path, gap.package, gap.name, gap.name.split("::")[-1])

    def weighed(gap: NotRun) -> NotRun:
        if gap.severity != "info" and (gap.path, gap.name) in policy.older:
            return gap.excused("as before this change")
        if policy.acknowledged and gap.severity != "info" and is_accepted(gap):
            return gap.excused("acknowledged in the config")
        return gap

    return list(map(weighed, gaps))


def behind_a_failure(gaps: Iterable[NotRun], *, has_steps: bool) -> list[NotRun]:
    """Those that a failed run may not have come to. Any file may belong to a later step."""
    reasons = (GapReason.UNREACHED, has_steps and GapReason.FILE_NOT_COLLECTED)
    return [gap for gap in gaps if gap.reason in reasons]


def blocking(gaps: list[NotRun], changed: Container[str]) -> list[NotRun]:
    """Make an error of each warning about a file that is being changed."""
    return [
        replace(gap, severity="error") if gap.severity == "warning" and gap.path in changed else gap
        for gap in gaps
    ]


def gap_findings(gaps: list[NotRun], policy: GapPolicy) -> Iterator[Finding]:
    """One for each package and cause. What is only info is grouped across packages."""
    groups: dict[tuple[str, ...], list[NotRun]] = {}
    for gap in sorted(gaps, key=lambda gap: GRAVITY[gap.severity]):
        if gap.severity == "info":
            groups.setdefault((gap.excuse or gap.reason,), []).append(gap)
        else:
            cause = "features" if gap.features else gap.detail
            groups.setdefault((gap.severity, gap.package, cause), []).append(gap)
    for severity in GRAVITY:
        alike = [group for group in groups.values() if group[0].severity == severity]
        alike.sort(key=len, reverse=True)
        for group in alike[:MAX_GROUPS]:
            yield _finding(group, policy)
        if rest := [gap for group in alike[MAX_GROUPS:] for gap in group]:
            yield _finding(rest, policy)


def _cause(group: list[NotRun]) -> str:
    causes = list(dict.fromkeys(gap.detail for gap in group))
    if causes[1:] and all(gap.features and gap.severity != "info" for gap in group):
        states = Counter(state for gap in group for state in gap.features.items())
        parts = []
        for side, is_on in (("off", False), ("on", True)):
            if names := [
                f"`{name}`" for (name, state), _ in states.most_common() if state == is_on
            ]:
                parts.append(f"features {side}: {some(names, 12)}")
        return "; ".join(parts)
    more = f"; {count(len(causes) - 2, 'more cause')}" if causes[2:] else ""
    return "; ".join(causes[:2]) + more


def _finding(group: list[NotRun], policy: GapPolicy) -> Finding:
    first = group[0]
    packages = list(dict.fromkeys(gap.package for gap in group))
    files = list(dict.fromkeys(gap.path for gap in group))
    where = some((os.path.relpath(path, policy.root) for path in files), 3)
    message = (
        f"{count(len(group), 'test')} of {some(packages, 3)} did not run ({_cause(group)}): "
        f"{some((gap.name for gap in group), 3)} in {where}."
    )
    if first.severity == "error":
        message += " That file is among the current changes."
    return Finding(
        ProofCode.TESTS_NOT_RUN,
        first.severity,
        message,
        first.path,
        first.line,
        package=first.package if len(packages) == 1 else None,
        test=first.name,
        files=tuple(files[:50]),
    ).advising(policy.remedy if first.severity == "error" else None)
