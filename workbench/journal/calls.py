"""Recording tool calls, which must never hold up or fail the call itself."""

import threading
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from workbench.core.diagnostics import ToolError
from workbench.journal.database import Journal

BRIEF_PATIENCE_SECONDS = 0.02
CLOSING_PATIENCE_SECONDS = 5.0
MOST_WAITING = 20_000


class ToolCall(NamedTuple):
    root: str
    session: str | None
    started: float
    name: str
    summary: str
    ok: bool
    duration_ms: int


class CallLog:
    """Calls that meet a busy journal wait here for the next write, or for `close`."""

    def __init__(self) -> None:
        self._journal = Journal()
        self._lock = threading.Lock()
        self._waiting: deque[ToolCall] = deque(maxlen=MOST_WAITING)

    def record(self, call: ToolCall) -> None:
        with self._lock:
            self._waiting.append(call)
            self._flush(BRIEF_PATIENCE_SECONDS)

    def close(self) -> None:
        with self._lock:
            if self._waiting:
                self._flush(CLOSING_PATIENCE_SECONDS)
            self._journal.close()

    def _flush(self, patience: float) -> None:
        with suppress(ToolError):
            with self._journal.writing(patience) as connection:
                connection.executemany(
                    f"INSERT INTO tool_calls ({', '.join(ToolCall._fields)})"
                    " VALUES (?, ?, ?, ?, ?, ?, ?)",
                    self._waiting,
                )
            self._waiting.clear()
