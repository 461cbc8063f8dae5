"""Recording tool calls, which must never hold up or fail the call itself."""

import sqlite3
import threading
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from workbench.core.diagnostics import ToolError
from workbench.core.masking import masked
from workbench.journal.database import Journal
from workbench.journal.pruning import prune

BRIEF_WAIT_SECONDS = 0.02
CLOSING_WAIT_SECONDS = 5.0
MAX_WAITING_CALLS = 20_000
CALLS_BETWEEN_PRUNINGS = 500
MAX_REPORT_DELAY_SECONDS = 2
"""From the end of a call until its host's hook has started."""
IDLE_SECONDS = 3600
"""An open turn that has been silent this long is taken to have lost its agent."""


class ToolCall(NamedTuple):
    root: str
    session: str | None
    started: float
    name: str
    summary: str
    ok: bool
    duration_ms: int
    output: str | None = None


class CallLog:
    """Calls that meet a busy journal wait here for the next write, or for `close`."""

    def __init__(self) -> None:
        self._journal = Journal()
        self._lock = threading.Lock()
        self._waiting: deque[ToolCall] = deque(maxlen=MAX_WAITING_CALLS)

    def record(self, call: ToolCall) -> None:
        with self._lock:
            self._waiting.append(call)
            self._flush(BRIEF_WAIT_SECONDS)

    def close(self) -> None:
        with self._lock:
            if self._waiting:
                self._flush(CLOSING_WAIT_SECONDS)
            self._journal.close()

    def _flush(self, wait_seconds: float) -> None:
        with suppress(ToolError):
            with self._journal.writing(wait_seconds) as connection:
                for call in self._waiting:
                    insert_call(connection, call)
            self._waiting.clear()


def insert_call(connection: sqlite3.Connection, call: ToolCall) -> None:
    """A call without a session, as from MCP, joins the newest turn that was open at its time."""
    turn = connection.execute(
        "SELECT id FROM turns WHERE :root IN (root, worktree) AND kind = 'agent'"
        " AND started <= :started AND (ended IS NULL OR ended >= :started)"
        " AND (session = :session OR (:session IS NULL AND active > :started - :idle))"
        " ORDER BY worktree IS :root OR (worktree IS NULL AND root = :root) DESC, id DESC LIMIT 1",
        call._asdict() | {"idle": IDLE_SECONDS},
    ).fetchone()
    output = call.output and masked(call.output, call.summary)
    call = call._replace(summary=masked(call.summary), output=output)
    row = connection.execute(
        f"INSERT INTO tool_calls ({', '.join(ToolCall._fields)}, turn)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*call, turn and turn[0]),
    )
    if turn and call.session:
        connection.execute(
            "UPDATE turns SET active = max(active, ?) WHERE id = ?", (call.started, turn[0])
        )
    if (row.lastrowid or 0) % CALLS_BETWEEN_PRUNINGS == 0:
        prune(connection)
