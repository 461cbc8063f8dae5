"""Reading turns back."""

import os
import sqlite3
from bisect import bisect_right
from typing import Any

import msgspec

from workbench.core.diagnostics import Diagnostic
from workbench.journal.records import HookRun, LoggedCall, LooseCalls, Turn, TurnFile, TurnHeader

MAX_CALLS_SHOWN = 1000

_HEADERS = """
    SELECT id, session, kind, status, started, ended, summary,
        (SELECT count(*) FROM turn_files WHERE turn = turns.id),
        (SELECT count(*) FROM tool_calls WHERE root = turns.root AND turn = turns.id),
        (SELECT count(*) FROM hook_runs WHERE turn = turns.id),
        (SELECT count(*) FROM hook_runs WHERE turn = turns.id AND status != 'passed')
    FROM turns WHERE root = :root
"""
_OF_SESSION = " AND (:session IS NULL OR session = :session)"


def count_turns(connection: sqlite3.Connection, root: str, session: str | None) -> int:
    query = "SELECT count(*) FROM turns WHERE root = :root" + _OF_SESSION
    return int(connection.execute(query, {"root": root, "session": session}).fetchone()[0])


def headers(
    connection: sqlite3.Connection, root: str, session: str | None, limit: int, offset: int = 0
) -> list[TurnHeader]:
    """Newest first. A `session` of None stands for all of them."""
    rows = connection.execute(
        _HEADERS + _OF_SESSION + " ORDER BY id DESC LIMIT :limit OFFSET :offset",
        {"root": root, "session": session, "limit": limit, "offset": min(offset, 2**62)},
    )
    return [TurnHeader(*row) for row in rows]


def whole_turn(connection: sqlite3.Connection, root: str, turn: int) -> Turn | None:
    header = connection.execute(_HEADERS + " AND id = :id", {"root": root, "id": turn}).fetchone()
    if header is None:
        return None

    def select(query: str) -> list[Any]:
        return connection.execute(query, (turn,)).fetchall()

    [(diagnostics, follow_up)] = select("SELECT diagnostics, follow_up FROM turns WHERE id = ?")
    files = select("SELECT path, change, origin, patch FROM turn_files WHERE turn = ? ORDER BY 1")
    runs = select("SELECT record FROM hook_runs WHERE turn = ? ORDER BY id")
    fields: tuple[Any, ...] = (
        *header,
        [TurnFile(os.fsdecode(path), *rest) for path, *rest in files],
        [msgspec.json.decode(record, type=HookRun) for (record,) in runs],
        _latest_calls(connection, root, turn),
        msgspec.json.decode(diagnostics, type=list[Diagnostic]),
        follow_up,
    )
    return Turn(*fields)


def loose_calls(
    connection: sqlite3.Connection, root: str, turns: list[TurnHeader]
) -> list[LooseCalls]:
    """The latest calls outside any turn, parted where one of `turns` (newest first) began."""
    oldest_first = turns[::-1]
    stretches: dict[int, LooseCalls] = {}
    for call in _latest_calls(connection, root, None):
        begun = bisect_right(oldest_first, call.started, key=lambda turn: turn.started)
        key = oldest_first[begun - 1].id if begun else 0
        stretches.setdefault(key, LooseCalls(key, call.started, [])).calls.append(call)
    return list(stretches.values())


def _latest_calls(connection: sqlite3.Connection, root: str, turn: int | None) -> list[LoggedCall]:
    rows = connection.execute(
        "SELECT name, summary, ok, started, duration_ms, session FROM tool_calls"
        " WHERE root = ? AND turn IS ? ORDER BY id DESC LIMIT ?",
        (root, turn, MAX_CALLS_SHOWN),
    )
    calls = [LoggedCall(name, summary, bool(ok), *rest) for name, summary, ok, *rest in rows]
    calls.reverse()
    return sorted(calls, key=lambda call: call.started)
