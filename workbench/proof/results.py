"""What a run reports, whatever the runner. The journal stores some: remove no field."""

import os
from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from workbench.core.response import Record
from workbench.core.tool import Progress
from workbench.proof.census import NotRun
from workbench.proof.findings import Finding

TestOutcome = Literal["passed", "failed", "skipped", "not run"]


class TestResult(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """One test, or one row of a parametrised test."""

    __test__ = False

    id: str
    """Names it within its project from run to run, as the `test` tool's `ids` take it."""
    name: str
    path: str
    line: int | None
    outcome: TestOutcome
    detail: str = ""
    """Why it was skipped."""


class TestFailure(Record):
    """A failed test. `path` and `line` are where it failed, which need not be in the test."""

    __test__ = False

    id: str
    name: str
    path: str
    line: int | None
    message: str
    output: str
    """The end of what it printed, with its traceback."""
    rerun: str
    repeats: int = 0
    """How many more tests failed at this place with this message."""
    also: list[str] = []
    """The first of those."""


class TestProgress(Progress, frozen=True, kw_only=True):
    __test__ = False

    project: str
    runner: str
    results: Sequence[TestResult] = ()
    """Those that came since the last report."""


class RunRequest(NamedTuple):
    affected: bool = False
    failed: bool = False
    filter: str | None = None
    ids: Sequence[str] = ()
    path: str | None = None
    """A file or folder inside the project."""
    timeout_seconds: float | None = None
    features: Sequence[str] = ()
    """Build options to turn on, where the runner has them."""
    files: frozenset[str] = frozenset()
    """Only these test files."""
    asked_at: float | None = None
    """When a gate asked. It starts only what `trust` showed, and repeats no run made since."""
    changed: Set[str] = frozenset()
    """The files of the change at hand, beyond git's uncommitted ones."""
    variant: Sequence[str] | None = None
    """The flags of an earlier plain run, to repeat it."""
    units: Set[str] = frozenset()
    """Those to repeat it for."""

    @property
    def is_narrowed(self) -> bool:
        return bool(self.failed or self.filter or self.ids)


class TurnStart(NamedTuple):
    time: float
    """0 for a change that is no prompt's."""
    digests: Mapping[str, str] = {}
    """What each file that the turn changed held then. A file that was absent has no digest."""

    def had(self, root: Path, files: Mapping[str, str]) -> bool:
        """Whether a run's files, named from `root`, are as the turn found those it changed."""
        named = ((os.path.relpath(path, root), digest) for path, digest in self.digests.items())
        return all(files.get(path, digest) == digest for path, digest in named)


class ProjectRun(NamedTuple):
    """One project's part of a request. Without commands, nothing had to run."""

    commands: Sequence[str] = ()
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    spared: int = 0
    """Tests that passed before, and that the changes cannot affect."""
    failures: Sequence[TestFailure] = ()
    not_run: Sequence[NotRun] = ()
    findings: Sequence[Finding] = ()
    """All but those for `failures`."""
    widened: Sequence[str] = ()
    """Why more ran than the tests that reach the changes."""
    cannot_run: str | None = None
    """Why the runner could not start, with the remedy."""
    seconds: float = 0
    not_reached: str | None = None
    """The command failed in another project, and this says so."""
    restored: Sequence[str] = ()
    """The files whose writing voids the run, if they all ended as they began."""
