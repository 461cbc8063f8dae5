"""What the journal holds about turns. Times are seconds since the epoch."""

from typing import Literal

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Record

HookName = Literal["onEdit", "onStop"]
Change = Literal["added", "modified", "deleted"]
Origin = Literal["reported", "detected", "carried"]
"""The agent named the file, the tree showed it, or an earlier turn left it to be checked."""
TurnKind = Literal["agent", "rerun", "changes"]
"""An agent's turn, or the user running the hooks on an earlier turn or the uncommitted changes."""
TurnStatus = Literal["open", "passed", "failed", "unchecked", "interrupted"]
""""unchecked": the hooks could not run, as in an untrusted project."""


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


class TurnFile(Record):
    path: str
    change: Change
    origin: Origin
    patch: str | None
    """Unified hunks without a file header. None where the earlier text is not known."""


class AuditFinding(Record):
    code: str
    name: str
    path: str
    line: int | None
    message: str


class LoggedCall(Record):
    name: str
    summary: str
    ok: bool
    started: float
    duration_ms: int
    session: str | None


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


class Turn(TurnHeader):
    files: list[TurnFile]
    runs: list[HookRun]
    calls: list[LoggedCall]
    """The latest ones, oldest first."""
    diagnostics: list[Diagnostic]
    follow_up: str | None


class LooseCalls(Record):
    """A stretch of tool calls that were made while no turn was open, oldest first."""

    id: int
    """Of the turn that began last before them, or 0. It stays the same as calls are added."""
    started: float
    calls: list[LoggedCall]
