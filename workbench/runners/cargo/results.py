"""What a run reports. The journal stores these too: add fields with defaults, and remove none."""

from typing import Literal

from workbench.core.response import Record
from workbench.core.tool import Progress
from workbench.proof.census import GapReason, NotRun

Features = Literal["default", "all", "none"] | list[str]
StepName = Literal["lockfile", "check", "test", "scope", "clippy", "fmt", "build"]
BUNDLE_STEPS: tuple[StepName, ...] = ("lockfile", "check", "test", "scope")
"""The checks that a workspace declares follow these."""
StepStatus = Literal["passed", "failed", "skipped"]
TargetStatus = Literal["passed", "failed", "unfinished", "unverified"]
"""Unverified: a custom harness that exited well and printed no counts."""


DOCTESTS = "doc"
"""A check of its own. The other checks of a member are named after their steps."""


class StepProgress(Progress, frozen=True, kw_only=True):
    step: StepName
    activity: str


class CargoStep(Record):
    name: StepName
    status: StepStatus
    summary: str = ""
    duration_ms: int = 0


class RanTarget(Record):
    package: str
    name: str
    kind: str
    """lib, bin, test, example, bench or doc."""
    path: str
    status: TargetStatus
    passed: int = 0
    failed: int = 0
    ignored: int = 0
    filtered_out: int = 0


class Counts(Record):
    passed: int = 0
    failed: int = 0
    ignored: int = 0
    not_run: int = 0
    """Leaves out what is only info: ignored tests, other platforms' and acknowledged gaps."""


class MemberTests(Record):
    """A member's counts. A column is None where nothing of that kind ran or was missed."""

    name: str
    selected: bool
    unit: Counts | None = None
    integration: Counts | None = None
    doc: Counts | None = None


class BuildReport(Record):
    """The data of `rust_check` and `rust_build`."""

    workspace: str = ""
    executed: bool = False
    toolchain: str = ""
    features: Features = "default"
    packages: list[str] = []
    """The members that were asked for."""
    steps: list[CargoStep] = []


class TestReport(BuildReport):
    """The data of `rust_test` and the bundle."""

    __test__ = False

    passed: int = 0
    failed: int = 0
    ignored: int = 0
    filtered_out: int = 0
    ran_targets: list[RanTarget] = []
    tested_packages: list[str] = []
    uncovered_members: list[str] = []
    not_run: list[NotRun] = []
    """The gravest first, cut to a limit."""
    not_run_total: int = 0
    members: list[MemberTests] = []


class MemberBuild(Record):
    """How one run built a member. The journal stores these: remove no field."""

    active: list[str] = []
    """The cfgs and features that were set."""
    features: list[str] = []
    declared: str = ""
    """The lines of its manifest and build script that name cfgs."""
    uncompiled: dict[str, tuple[GapReason, str]] = {}
    """The reason and its words for each file that was left out."""
