"""The journal's limits. The oldest entries go first."""

import sqlite3

MAX_ROWS = {
    "turns": 1000,
    "hook_runs": 20_000,
    "tool_calls": 50_000,
    "cargo_runs": 2000,
    "test_runs": 2000,
    "sessions": 200,
}
MAX_BYTES = 256 * 1024 * 1024
_SPARED_ROWS = 16
"""The size limit leaves this many rows in each table, so that work in progress goes on."""


def prune(connection: sqlite3.Connection) -> None:
    for table, most in MAX_ROWS.items():
        _keep_newest(connection, table, most)
    drop_unused_contents(connection)
    shrinking = True
    while shrinking and _used_bytes(connection) > MAX_BYTES:
        changes = connection.total_changes
        for table in MAX_ROWS:
            rows = connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            _keep_newest(connection, table, max(_SPARED_ROWS, rows * 3 // 4))
        drop_unused_contents(connection)
        shrinking = connection.total_changes > changes


def drop_unused_contents(connection: sqlite3.Connection) -> None:
    connection.execute(
        "DELETE FROM contents WHERE rowid IN (SELECT rowid FROM contents AS kept"
        " WHERE NOT EXISTS (SELECT 1 FROM baseline_files WHERE digest = kept.digest))"
    )


def _keep_newest(connection: sqlite3.Connection, table: str, most: int) -> None:
    age = "active" if table in ("turns", "sessions") else "id"
    connection.execute(
        f"DELETE FROM {table} WHERE id IN"
        f" (SELECT id FROM {table} ORDER BY {age} DESC LIMIT -1 OFFSET ?)",
        (most,),
    )


def _used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        int(connection.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
