"""What the journal holds about turns. Times are seconds since the epoch."""

from collections.abc import Iterable
from typing import Literal, Self

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Record

HookName = Literal["onEdit", "onStop"]
Change = Literal["added", "modified", "deleted"]
Origin = Literal["reported", "detected", "carried"]
"""The agent named the file, the tree showed it, or an earlier turn left it to be checked."""
Owner = Literal["own", "shared", "unknown"]
"""A tool event of this agent showed the change, one of another agent did too, or none did."""
NotKept = Literal["too large", "ignored", "unknown", "expired"]
"""Why the journal lacks a file's exact bytes. "unknown": what it held before was never seen."""
TurnKind = Literal["agent", "rerun", "changes", "edit"]
"""An agent's turn, the user running the hooks on an earlier turn or on the uncommitted changes, or
a rewrite, rename or undo that was applied outside any turn."""
TurnStatus = Literal["open", "passed", "failed", "unchecked", "interrupted"]
""""unchecked": the hooks could not run, as in an untrusted project."""
CheckVerdict = Literal["failed", "findings", "unchecked", "unobserved", "proven"]
"""Of a change. The first that applies wins."""
Basis = Literal["whole", "affected"]
State = Literal["proven", "unobserved", "failed", "stale", "not run"]
"""Of a project's evidence."""
WORST_FIRST: tuple[State, ...] = ("failed", "stale", "not run", "unobserved", "proven")
NOTICE_CODES = (
    *("OLDER_FAILURE", "FLAKY_TEST", "UNDECLARED_IMPORT", "PASSED_BEFORE", "UNTESTED_CHANGE"),
    *("EXPECTATION_CHANGED", "CHECK_SUPPRESSED", "TODO_ADDED"),
)
"""The gravest first. Unlike a finding, a notice sends no agent back and fails no check."""


class HookRun(Record):
    hook: HookName
    command: str
    cwd: str
    config: str
    files: list[str]
    status: Literal["passed", "failed", "timeout"]
    exit_code: int | None
    """None after a timeout, or when the shell could not start."""
    output: str
    duration_ms: int
    started: float
    template: str = ""
    """The command as its config has it."""
    is_older: bool = False
    """All that it failed on stood there before the change."""

    @property
    def is_blamed(self) -> bool:
        return self.status != "passed" and not self.is_older


class TurnFile(Record):
    path: str
    change: Change
    origin: Origin
    patch: str | None
    """Unified hunks without a file header, cut when long. None where a side is no known text."""
    added: int = 0
    removed: int = 0
    owner: Owner = "unknown"
    digest: str | None = None
    kept: bool = False
    """Whether the exact bytes before and after are in the journal."""
    not_kept: NotKept | None = None
    reviewed: bool = False


class AuditFinding(Record):
    code: str
    name: str
    path: str
    line: int | None
    message: str
    accepted: str | None = None
    """The reason that a commit's trailer gives for it."""
    lacks_check: bool = False
    """A hollow test in which no check was found. A run that shows it failing overrules that."""

    @classmethod
    def of(cls, note: Diagnostic) -> "AuditFinding":
        name = getattr(note, "test", None) or ""
        return cls(str(note.code), name, note.path or "", note.line, note.message)

    @property
    def warning(self) -> Diagnostic:
        if self.accepted:
            message = f"Accepted ({self.accepted}): {self.message}"
            return Diagnostic(self.code, "info", message, self.path or None, self.line)
        return Diagnostic(self.code, "warning", self.message, self.path or None, self.line)


class ProjectSummary(Record):
    path: str
    runner: str
    verdict: State
    basis: Basis
    reason: str
    command: str = ""
    """What ran, or else what runs all its tests."""
    stale_files: list[str] = []
    excused: bool = False
    """It is nested, unchanged and cannot run here, so the verdict of the whole leaves it out."""
    latest_run: int | None = None
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    spared: int = 0
    seconds: float = 0
    """How long its command took."""
    widened: list[str] = []


class EvidenceReport(Record):
    verdict: State = "not run"
    basis: Basis = "whole"
    projects: list[ProjectSummary] = []

    @classmethod
    def of(cls, projects: Iterable[ProjectSummary]) -> Self:
        report = cls(projects=list(projects))
        report.add_up()
        return report

    def add_up(self) -> None:
        """Let the worst project decide."""
        counted = [each for each in self.projects if not each.excused]
        states = (each.verdict for each in counted)
        self.verdict = min(states, key=WORST_FIRST.index, default="not run")
        self.basis = "affected" if any(each.basis == "affected" for each in counted) else "whole"


class ChangeEvidence(EvidenceReport):
    """The evidence, and whether it tests the change."""

    fail_without_change: int | None = None
    """How many new or changed tests fail on the old source. None if that was not tried."""
    failing_without_change: list[str] = []
    """Their names."""
    unrun_lines: dict[str, list[tuple[int, int]]] = {}
    """The ranges of changed lines that never ran, for each file of which that is known."""
    cannot_tell: list[str] = []
    """A sentence for each question that stayed open."""


class CheckReport(Record):
    """All that is known of one change."""

    verdict: CheckVerdict
    files: list[str]
    runs: list[HookRun]
    tests: ChangeEvidence
    findings: list[AuditFinding]
    notices: list[AuditFinding]


class LoggedCall(Record):
    name: str
    summary: str
    ok: bool
    started: float
    duration_ms: int
    session: str | None
    output: str | None = None
    """The end of what a failed command printed."""


class TurnHeader(Record):
    id: int
    session: str | None
    kind: TurnKind
    status: TurnStatus
    started: float
    ended: float | None
    summary: str
    file_count: int
    call_count: int
    run_count: int
    failed_run_count: int
    active: float = 0.0
    """The time of its latest event."""
    prompt: str | None = None
    message: str | None = None
    """The agent's last message."""
    request: int = 0
    """The first turn of the same prompt. Retries share it."""
    retry: int = 0
    host: str | None = None
    worktree: str | None = None
    added: int = 0
    removed: int = 0
    finding_count: int = 0
    reviewed: bool = False
    """It has files, and each is marked as reviewed."""
    verdict: CheckVerdict | None = None
    """None until a stop has judged it, and for a turn from before there were verdicts."""


class Turn(TurnHeader, kw_only=True):
    files: list[TurnFile]
    runs: list[HookRun]
    calls: list[LoggedCall]
    """The latest ones, oldest first."""
    diagnostics: list[Diagnostic]
    follow_up: str | None
    findings: list[AuditFinding] = []
    notices: list[AuditFinding] = []
    tests: ChangeEvidence | None = None


class LooseCalls(Record):
    """A stretch of tool calls that were made while no turn was open, oldest first."""

    id: int
    """Of the turn that began last before them, or 0. It stays the same as calls are added."""
    started: float
    calls: list[LoggedCall]
