"""The journal's format. A released step is never edited: a change appends another."""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE tool_calls (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            root TEXT NOT NULL,
            session TEXT,
            started REAL NOT NULL,
            name TEXT NOT NULL,
            summary TEXT NOT NULL,
            ok INTEGER NOT NULL,
            duration_ms INTEGER NOT NULL
        )""",
        "CREATE INDEX tool_calls_by_root ON tool_calls (root, id)",
        """CREATE TABLE cargo_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            workspace TEXT NOT NULL,
            session TEXT,
            started REAL NOT NULL,
            tool TEXT NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX cargo_runs_by_workspace ON cargo_runs (workspace, id)",
    ),
)

FORMAT_VERSION = len(MIGRATIONS)
