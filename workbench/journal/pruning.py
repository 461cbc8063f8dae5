"""The journal's limits. The oldest entries go first."""

import sqlite3
import time

MAX_ROWS = {
    "turns": 1000,
    "hook_runs": 20_000,
    "tool_calls": 50_000,
    "test_runs": 4000,
    "sessions": 200,
    "notes": 2000,
    "kept_lines": 5000,
}
_AGE = {"turns": "active", "sessions": "active", "notes": "delivered IS NULL DESC, id"}
MAX_BYTES = 256 * 1024 * 1024
_SPARED_ROWS = 16
"""The size limit leaves this many rows in each table, so that work in progress goes on."""
_HOLDS = "not_kept IS NOT 'expired'"
ABANDONED_SECONDS = 7 * 24 * 3600
# Those with a turn open, or sent back for a retry, whose first event follows its first edit.
_SESSIONS_AT_WORK = """
    SELECT id FROM sessions WHERE active > ? AND (
        SELECT ended IS NULL OR follow_up IS NOT NULL FROM turns
        WHERE turns.session IS nullif(sessions.name, '') AND turns.root = sessions.root
            AND kind = 'agent'
        ORDER BY turns.id DESC LIMIT 1
    )
"""


def prune(connection: sqlite3.Connection) -> None:
    for table, most in MAX_ROWS.items():
        _keep_newest(connection, table, most)
    drop_unused_contents(connection)
    if _used_bytes(connection) > MAX_BYTES:
        _keep_newest(connection, "sessions", _SPARED_ROWS)
        drop_unused_contents(connection)
    while _used_bytes(connection) > MAX_BYTES and _expire_oldest_contents(connection):
        drop_unused_contents(connection)
    shrinking = True
    while shrinking and _used_bytes(connection) > MAX_BYTES:
        changes = connection.total_changes
        for table in MAX_ROWS:
            rows = connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            _keep_newest(connection, table, max(_SPARED_ROWS, rows * 3 // 4))
        drop_unused_contents(connection)
        shrinking = connection.total_changes > changes


def _expire_oldest_contents(connection: sqlite3.Connection) -> bool:
    """A few large turns lose their bytes before the rest of the history loses a row."""
    rows = connection.execute(
        f"SELECT id FROM turns WHERE ended IS NOT NULL AND EXISTS"
        f" (SELECT 1 FROM turn_files WHERE turn = turns.id AND {_HOLDS}) ORDER BY ended"
    ).fetchall()
    older = rows[:-1]
    oldest = older[: len(older) // 4 + 1]
    connection.executemany("UPDATE turn_files SET not_kept = 'expired' WHERE turn = ?", oldest)
    return bool(oldest)


def drop_unused_contents(connection: sqlite3.Connection) -> None:
    connection.execute(
        "DELETE FROM contents WHERE digest IN (SELECT digest FROM contents AS kept"
        f" WHERE NOT EXISTS (SELECT 1 FROM turn_files WHERE digest = kept.digest AND {_HOLDS})"
        f" AND NOT EXISTS (SELECT 1 FROM turn_files WHERE before_digest = kept.digest AND {_HOLDS})"
        " AND NOT EXISTS (SELECT 1 FROM baseline_files WHERE digest = kept.digest"
        f"   AND session IN ({_SESSIONS_AT_WORK})))",
        (time.time() - ABANDONED_SECONDS,),
    )


def _keep_newest(connection: sqlite3.Connection, table: str, most: int) -> None:
    connection.execute(
        f"DELETE FROM {table} WHERE id IN"
        f" (SELECT id FROM {table} ORDER BY {_AGE.get(table, 'id')} DESC LIMIT -1 OFFSET ?)",
        (most,),
    )


def _used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        int(connection.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
