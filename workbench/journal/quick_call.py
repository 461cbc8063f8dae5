"""Noting a host's call of a tool that cannot write, with next to no imports.

Hosts start a process for each such call. Anything out of the ordinary, such as an unread note, is
left to `tool_used`.
"""

import os
import sys
import time

from workbench.core.masking import masked
from workbench.journal.schema import FORMAT_VERSION

MAX_SUMMARY_CHARACTERS = 500
BUSY_TIMEOUT_SECONDS = 5


def one_line(summary: str, project: str) -> str:
    """Shorten a call's arguments. They are masked first, since a cut could hide a secret's form."""
    words = masked(summary[: 4 * MAX_SUMMARY_CHARACTERS].replace(f"{project}/", "")).split()
    return " ".join(words)[:MAX_SUMMARY_CHARACTERS]


def note_in_open_turn(session: str, cwd: str, name: str, summary: str, duration_ms: int) -> bool:
    """Log a call, if the session has a turn open where it stands. Says whether it did."""
    path = usual_journal_path()
    if not os.path.isfile(path):
        return False
    # The sqlite3 package adds date adapters to this module, and imports datetime for them.
    import _sqlite3

    try:
        connection = _sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
    except _sqlite3.Error:
        return False
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("BEGIN IMMEDIATE")
        if connection.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            return False
        project = _project_holding(os.path.realpath(cwd))
        turn = connection.execute(
            "SELECT turns.id, turns.root, prompt NOTNULL FROM turns"
            " JOIN sessions ON sessions.root = turns.root AND sessions.name = turns.session,"
            " json_each(sessions.baseline, '$.roots') AS watched"
            " WHERE session = ? AND ended IS NULL AND kind = 'agent' AND watched.value = ?"
            " AND waiting_since IS NULL AND NOT EXISTS (SELECT 1 FROM notes"
            "   WHERE root = turns.root AND session = turns.session AND delivered IS NULL)",
            (session, project),
        ).fetchone()
        line = one_line(summary, project)
        if turn is None or not (name + line).isprintable():
            return False
        # A stored prompt shows that `journal.keep_prompts` is on. A file's name is always kept.
        if name and not (turn[2] or os.path.lexists(os.path.join(project, line))):
            return False
        now = time.time()
        connection.execute("UPDATE turns SET active = ? WHERE id = ?", (now, turn[0]))
        if name:
            connection.execute("UPDATE turns SET host_calls = 1 WHERE id = ?", (turn[0],))
            connection.execute(
                "INSERT INTO tool_calls (turn, root, session, started, name, summary, ok,"
                " duration_ms) VALUES (?, ?, ?, ?, ?, ?, 1, ?)",
                (*turn[:2], session, now, name, line, duration_ms),
            )
        connection.execute("COMMIT")
    except (_sqlite3.Error, ValueError):
        return False
    finally:
        connection.close()
    return True


def _project_holding(cwd: str) -> str:
    folder = cwd
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return cwd
        folder = os.path.dirname(folder)
    return folder


def usual_journal_path() -> str:
    """Where `core.folders` puts it. A wrong guess finds no turn, and so costs only time."""
    if home := os.environ.get("WORKBENCH_HOME"):
        return os.path.join(os.path.expanduser(home), "journal.sqlite")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser(usual)
    return os.path.join(data, "workbench", "journal.sqlite")
