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
            duration_ms INTEGER NOT NULL,
            turn INTEGER
        )""",
        "CREATE INDEX tool_calls_by_turn ON tool_calls (root, turn, id)",
        """CREATE TABLE cargo_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            workspace TEXT NOT NULL,
            session TEXT,
            started REAL NOT NULL,
            tool TEXT NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX cargo_runs_by_workspace ON cargo_runs (workspace, id)",
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            root TEXT NOT NULL,
            session TEXT,
            kind TEXT NOT NULL,
            status TEXT NOT NULL,
            started REAL NOT NULL,
            active REAL NOT NULL,
            ended REAL,
            summary TEXT NOT NULL DEFAULT '',
            follow_up TEXT,
            diagnostics TEXT NOT NULL DEFAULT '[]'
        )""",
        "CREATE INDEX turns_by_root ON turns (root, id)",
        # Here and below, a path that is not UTF-8 is stored as a BLOB.
        """CREATE TABLE turn_files (
            turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
            path TEXT NOT NULL,
            change TEXT NOT NULL,
            origin TEXT NOT NULL,
            reported REAL,
            digest TEXT,
            patch TEXT,
            PRIMARY KEY (turn, path)
        )""",
        "CREATE INDEX turn_files_by_path ON turn_files (path)",
        """CREATE TABLE hook_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
            status TEXT NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX hook_runs_by_turn ON hook_runs (turn, status)",
        """CREATE TABLE sessions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            root TEXT NOT NULL,
            name TEXT NOT NULL,
            active REAL NOT NULL,
            retries INTEGER NOT NULL DEFAULT 0,
            baseline TEXT,
            UNIQUE (root, name)
        )""",
        """CREATE TABLE baseline_files (
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            path TEXT NOT NULL,
            signature INTEGER NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (session, path)
        ) WITHOUT ROWID""",
        "CREATE INDEX baseline_files_by_digest ON baseline_files (digest)",
        "CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
        """CREATE TABLE pending_files (
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            path TEXT NOT NULL,
            waived_digest TEXT,
            PRIMARY KEY (session, path)
        ) WITHOUT ROWID""",
    ),
)

FORMAT_VERSION = len(MIGRATIONS)
