"""Writing a turn: its row, its files and its hook runs."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.core.wire import encode_line
from workbench.journal.calls import IDLE_SECONDS
from workbench.journal.database import stored
from workbench.journal.pruning import prune
from workbench.journal.records import HookRun, TurnFile, TurnKind, TurnStatus

MAX_DIAGNOSTICS = 100


class OpenTurn(NamedTuple):
    id: int
    active: float


def find_open(connection: sqlite3.Connection, root: str, session: str | None) -> OpenTurn | None:
    row = connection.execute(
        "SELECT id, active FROM turns WHERE root = ? AND session IS ? AND ended IS NULL"
        " AND kind = 'agent' ORDER BY id DESC LIMIT 1",
        (root, session),
    ).fetchone()
    return OpenTurn(*row) if row else None


def latest_follow_up(connection: sqlite3.Connection, root: str, session: str | None) -> str | None:
    """What the session's last stop sent the agent back with, if it did."""
    row = connection.execute(
        "SELECT follow_up FROM turns WHERE root = ? AND session IS ? AND ended IS NOT NULL"
        " AND kind = 'agent' ORDER BY id DESC LIMIT 1",
        (root, session),
    ).fetchone()
    return row[0] if row else None


def start(
    connection: sqlite3.Connection,
    root: str,
    session: str | None,
    started: float | None = None,
    kind: TurnKind = "agent",
) -> int:
    started = started or time.time()
    row = connection.execute(
        "INSERT INTO turns (root, session, kind, status, started, active)"
        " VALUES (?, ?, ?, 'open', ?, ?)",
        (root, session, kind, started, started),
    )
    assert row.lastrowid
    connection.execute("UPDATE turns SET request = id WHERE id = ?", (row.lastrowid,))
    return row.lastrowid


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
    connection.execute(
        "UPDATE turns SET status = ?, ended = ?, active = ?, summary = ?, diagnostics = ?,"
        " follow_up = ? WHERE id = ?",
        (status, now, now, summary, _json(diagnostics[:MAX_DIAGNOSTICS]), follow_up, turn),
    )
    prune(connection)


def report_file(connection: sqlite3.Connection, turn: int, file: TurnFile, digest: str) -> None:
    describe_file(connection, turn, file, digest)
    connection.execute(
        "UPDATE turn_files SET origin = 'reported', reported = ? WHERE turn = ? AND path = ?",
        (time.time(), turn, stored(file.path)),
    )


def describe_file(connection: sqlite3.Connection, turn: int, file: TurnFile, digest: str) -> None:
    connection.execute(
        "INSERT INTO turn_files (turn, path, change, origin, digest, patch)"
        " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (turn, path)"
        " DO UPDATE SET change = excluded.change, digest = excluded.digest, patch = excluded.patch",
        (turn, stored(file.path), file.change, file.origin, digest, file.patch),
    )


def reported_files(connection: sqlite3.Connection, turn: int) -> dict[Path, float]:
    """Each with the time of its latest report."""
    rows = connection.execute(
        "SELECT path, reported FROM turn_files WHERE turn = ? AND reported IS NOT NULL", (turn,)
    )
    return {Path(os.fsdecode(path)): reported for path, reported in rows}


def claimed_elsewhere(connection: sqlite3.Connection, turn: int, path: Path, digest: str) -> bool:
    """Whether another session reported this file in a turn that is open, or that left it so."""
    claim = connection.execute(
        "SELECT 1 FROM turn_files JOIN turns AS theirs ON theirs.id = turn, turns AS ours"
        " WHERE ours.id = :turn AND path = :path AND reported IS NOT NULL"
        " AND (theirs.session IS NOT ours.session OR theirs.root != ours.root)"
        " AND CASE WHEN theirs.ended IS NULL THEN theirs.active > :awake"
        "   ELSE digest = :digest AND theirs.ended > coalesce("
        "     (SELECT json_extract(baseline, '$.taken') FROM sessions"
        "      WHERE root = ours.root AND name = coalesce(ours.session, '')), ours.started) END",
        {"turn": turn, "path": stored(path), "digest": digest, "awake": time.time() - IDLE_SECONDS},
    )
    return claim.fetchone() is not None


def add_runs(connection: sqlite3.Connection, turn: int, runs: Iterable[HookRun]) -> None:
    connection.executemany(
        "INSERT INTO hook_runs (turn, status, record) VALUES (?, ?, ?)",
        ((turn, run.status, _json(run)) for run in runs),
    )


def _json(record: object) -> str:
    return encode_line(record).decode().rstrip()
