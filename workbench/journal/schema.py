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
    (
        "ALTER TABLE turns ADD COLUMN prompt TEXT",
        "ALTER TABLE turns ADD COLUMN message TEXT",
        "ALTER TABLE turns ADD COLUMN host TEXT",
        # The first turn of the same prompt, and how many turns of that prompt came before.
        "ALTER TABLE turns ADD COLUMN request INTEGER",
        "ALTER TABLE turns ADD COLUMN retry INTEGER NOT NULL DEFAULT 0",
        "UPDATE turns SET request = id",
        # For a turn in a linked worktree: that folder, and the main checkout, which lists it too.
        "ALTER TABLE turns ADD COLUMN worktree TEXT",
        "ALTER TABLE turns ADD COLUMN main_checkout TEXT",
        # JSON: the branch of each git work tree when the turn's files were recorded.
        "ALTER TABLE turns ADD COLUMN branches TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE turns ADD COLUMN findings TEXT NOT NULL DEFAULT '[]'",
        "CREATE INDEX turns_by_session ON turns (session, id)",
        "ALTER TABLE tool_calls ADD COLUMN output TEXT",
        "CREATE INDEX tool_calls_of_turn ON tool_calls (turn, id)",
        # `digest` and `mode` are the file after the turn. Both digests lead into `contents`.
        "ALTER TABLE turn_files ADD COLUMN mode INTEGER",
        "ALTER TABLE turn_files ADD COLUMN before_digest TEXT",
        "ALTER TABLE turn_files ADD COLUMN before_mode INTEGER",
        "ALTER TABLE turn_files ADD COLUMN not_kept TEXT",
        "ALTER TABLE turn_files ADD COLUMN added INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE turn_files ADD COLUMN removed INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE turn_files ADD COLUMN shown INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE turn_files ADD COLUMN reviewed INTEGER NOT NULL DEFAULT 0",
        """UPDATE turn_files SET not_kept = 'unknown', shown = reported IS NOT NULL,
            added = coalesce(length(patch) - length(replace(patch, char(10) || '+', '+')), 0),
            removed = coalesce(length(patch) - length(replace(patch, char(10) || '-', '-')), 0)""",
        "CREATE INDEX turn_files_by_digest ON turn_files (digest)",
        "CREATE INDEX turn_files_by_before_digest ON turn_files (before_digest)",
        "ALTER TABLE baseline_files ADD COLUMN mode INTEGER",
        # For each content that a file has had, the turn whose tool event first showed it.
        """CREATE TABLE sightings (
            path TEXT NOT NULL,
            turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
            digest TEXT NOT NULL,
            mode INTEGER,
            seen REAL NOT NULL,
            PRIMARY KEY (path, digest)
        ) WITHOUT ROWID""",
        "CREATE INDEX sightings_by_turn ON sightings (turn)",
        """INSERT OR REPLACE INTO sightings SELECT path, turn, digest, NULL, reported
            FROM turn_files WHERE reported IS NOT NULL AND digest IS NOT NULL ORDER BY reported""",
        """CREATE TABLE test_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            project TEXT NOT NULL,
            runner TEXT NOT NULL,
            session TEXT,
            started REAL NOT NULL,
            tool TEXT NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX test_runs_by_project ON test_runs (project, runner, id)",
    ),
    (
        # An `Inventory` and a `Surroundings`, as `packing.py` writes them.
        "ALTER TABLE sessions ADD COLUMN inventory BLOB",
        "ALTER TABLE turns ADD COLUMN surroundings BLOB",
        "ALTER TABLE turns ADD COLUMN changed_surroundings INTEGER NOT NULL DEFAULT 0",
        # Whether a host reported calls of its own tools.
        "ALTER TABLE turns ADD COLUMN host_calls INTEGER NOT NULL DEFAULT 0",
        # Those that work in a worktree of their own, with the tree that their parent is in.
        """CREATE TABLE subagents (
            turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
            name TEXT NOT NULL,
            parent TEXT NOT NULL,
            worktree TEXT NOT NULL,
            PRIMARY KEY (turn, name)
        ) WITHOUT ROWID""",
        # What a turn's `CheckReport` adds to its files, runs and findings. The last two are JSON.
        "ALTER TABLE turns ADD COLUMN verdict TEXT",
        "ALTER TABLE turns ADD COLUMN tests TEXT NOT NULL DEFAULT 'null'",
        "ALTER TABLE turns ADD COLUMN notices TEXT NOT NULL DEFAULT '[]'",
        """INSERT INTO test_runs (project, runner, session, started, tool, record)
            SELECT workspace, 'cargo', session, started, tool, record
            FROM cargo_runs ORDER BY id""",
        "DROP TABLE cargo_runs",
        "ALTER TABLE sessions ADD COLUMN waiting_since REAL",
        # `root` and `session` are the key of the session that is to be told.
        """CREATE TABLE notes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            root TEXT NOT NULL,
            session TEXT NOT NULL,
            kind TEXT NOT NULL,
            path TEXT NOT NULL,
            line INTEGER NOT NULL,
            end_line INTEGER NOT NULL,
            text TEXT NOT NULL,
            quote TEXT NOT NULL,
            sent REAL NOT NULL,
            delivered REAL
        )""",
        "CREATE INDEX unread_notes ON notes (root, session) WHERE delivered IS NULL",
        # `marks` is a JSON list of hashes, one for each line that the person has kept.
        """CREATE TABLE kept_lines (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            path TEXT NOT NULL,
            before_digest TEXT NOT NULL,
            marks TEXT NOT NULL,
            UNIQUE (path, before_digest)
        )""",
    ),
)

FORMAT_VERSION = len(MIGRATIONS)
