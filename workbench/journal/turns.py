"""A turn's own row, and its hook runs."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import takewhile
from typing import NamedTuple

import msgspec

from workbench.core.diagnostics import Diagnostic
from workbench.core.masked_records import masked_json
from workbench.core.masking import masked
from workbench.core.wire import encode_line
from workbench.journal.calls import IDLE_SECONDS
from workbench.journal.pruning import prune
from workbench.journal.records import HookRun, TurnKind, TurnStatus

MAX_DIAGNOSTICS = 100
_EXACT_COLUMNS = ("worktree", "main_checkout", "branches", "status")


class SessionTurn(NamedTuple):
    id: int
    active: float
    status: TurnStatus
    follow_up: str | None
    request: int
    retry: int
    prompt: str | None
    host: str | None


def _of_session(
    connection: sqlite3.Connection, root: str, session: str | None, condition: str = "1"
) -> Iterator[SessionTurn]:
    """An agent's turns that meet a condition, newest first. Each is read when it is reached."""
    query = (
        f"SELECT {', '.join(SessionTurn._fields)} FROM turns WHERE root = ? AND session IS ?"
        f" AND kind = 'agent' AND {condition} ORDER BY id DESC"
    )
    with closing(connection.execute(query, (root, session))) as rows:
        yield from map(SessionTurn._make, rows)


def find_open(connection: sqlite3.Connection, root: str, session: str | None) -> SessionTurn | None:
    return next(_of_session(connection, root, session, "ended IS NULL"), None)


def latest_follow_up(connection: sqlite3.Connection, root: str, session: str | None) -> str | None:
    """What the session's last stop sent the agent back with, if it did."""
    last = next(_of_session(connection, root, session, "ended IS NOT NULL"), None)
    return last.follow_up if last else None


def awake_sessions(connection: sqlite3.Connection, root: str) -> list[str | None]:
    """The sessions that have a turn open in a project or worktree."""
    rows = connection.execute(
        "SELECT session FROM turns WHERE coalesce(worktree, root) = ? AND ended IS NULL"
        " AND kind = 'agent' AND active > ?",
        (root, time.time() - IDLE_SECONDS),
    )
    return [session for (session,) in rows]


def start(
    connection: sqlite3.Connection,
    root: str,
    session: str | None,
    started: float | None = None,
    kind: TurnKind = "agent",
) -> int:
    """Begin a turn. After a stop that sent the agent back, it is a retry of the same prompt."""
    started = started or time.time()
    previous = next(_of_session(connection, root, session), None) if kind == "agent" else None
    turn = connection.execute(
        "INSERT INTO turns (root, session, kind, status, started, active, host)"
        " VALUES (?, ?, ?, 'open', ?, ?, ?)",
        (root, session, kind, started, started, previous and previous.host),
    ).lastrowid
    assert turn
    if previous and previous.follow_up:
        # A note sends an agent back too, which is no retry.
        retry = previous.retry + (previous.status == "failed")
        describe(connection, turn, request=previous.request, retry=retry, prompt=previous.prompt)
    else:
        describe(connection, turn, request=turn)
    return turn


def describe(connection: sqlite3.Connection, turn: int, **columns: object) -> None:
    """Set columns of a turn's row. Secrets are masked, and lists and tables become JSON."""
    assignments = ", ".join(f"{name} = ?" for name in columns)
    values = (_column_value(value, name in _EXACT_COLUMNS) for name, value in columns.items())
    connection.execute(f"UPDATE turns SET {assignments} WHERE id = ?", (*values, turn))


def _column_value(value: object, exact: bool) -> object:
    if isinstance(value, str):
        return (value if exact else masked(value)).encode(errors="replace").decode()
    if isinstance(value, list | dict | msgspec.Struct):
        return _json(value) if exact else masked_json(_json(value))
    return value


def since_last_let_go(
    connection: sqlite3.Connection, root: str, session: str | None, turn: int
) -> list[int]:
    """A session's turns up to this one, after the last whose stop let the agent go."""
    earlier = _of_session(connection, root, session, f"id < {turn}")
    unfinished = takewhile(lambda each: each.status == "interrupted" or each.follow_up, earlier)
    return sorted([turn, *(each.id for each in unfinished)])


def continue_prompt(
    connection: sqlite3.Connection, root: str, session: str | None, turn: int
) -> None:
    """File a turn that no person asked for under the session's previous prompt."""
    if previous := next(_of_session(connection, root, session, f"id < {turn}"), None):
        describe(connection, turn, request=previous.request, prompt=previous.prompt)


def branches_of(connection: sqlite3.Connection, turn: int) -> dict[str, str | None]:
    [text] = connection.execute("SELECT branches FROM turns WHERE id = ?", (turn,)).fetchone()
    return msgspec.json.decode(text, type=dict[str, str | None])


def notes_of(connection: sqlite3.Connection, turn: int) -> list[Diagnostic]:
    """What an open turn has put by for the user to hear at its stop."""
    row = connection.execute("SELECT diagnostics FROM turns WHERE id = ?", (turn,)).fetchone()
    return msgspec.json.decode(row[0], type=list[Diagnostic]) if row else []


def add_note(connection: sqlite3.Connection, turn: int, note: Diagnostic) -> None:
    notes = list(dict.fromkeys([*notes_of(connection, turn), note]))
    describe(connection, turn, diagnostics=notes[:MAX_DIAGNOSTICS])


def delete(connection: sqlite3.Connection, turn: int) -> None:
    """Delete a turn. The newest one's number is free again, so that people see no gap."""
    connection.execute("DELETE FROM turns WHERE id = ?", (turn,))
    connection.execute(
        "UPDATE sqlite_sequence SET seq = seq - 1 WHERE name = 'turns' AND seq = ?", (turn,)
    )


def adopt_calls(
    connection: sqlite3.Connection, turn: int, root: str, session: str | None, since: float
) -> None:
    """Give a turn that opened late the calls that its agent had made by then."""
    connection.execute(
        "UPDATE tool_calls SET turn = ? WHERE root = ? AND turn IS NULL AND session IS ?"
        " AND started >= ?",
        (turn, root, session, since),
    )


def touch(connection: sqlite3.Connection, turn: int) -> None:
    connection.execute("UPDATE turns SET active = ? WHERE id = ?", (time.time(), turn))


def finish(
    connection: sqlite3.Connection,
    turn: int,
    status: TurnStatus,
    summary: str,
    diagnostics: Sequence[Diagnostic] = (),
    follow_up: str | None = None,
) -> None:
    now = time.time()
    describe(connection, turn, status=status, ended=now, active=now, summary=summary)
    describe(connection, turn, diagnostics=list(diagnostics[:MAX_DIAGNOSTICS]), follow_up=follow_up)
    prune(connection)


def add_runs(connection: sqlite3.Connection, turn: int, runs: Iterable[HookRun]) -> None:
    connection.executemany(
        "INSERT INTO hook_runs (turn, status, record) VALUES (?, ?, ?)",
        ((turn, run.status, masked_json(_json(run))) for run in runs),
    )


def _json(record: object) -> str:
    return encode_line(record).decode().rstrip()
