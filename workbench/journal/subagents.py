"""The subagents of open turns that work in another tree than their parent."""

import sqlite3
import time

from workbench.journal.calls import IDLE_SECONDS


def add(connection: sqlite3.Connection, turn: int, name: str, parent: str, worktree: str) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO subagents VALUES (?, ?, ?, ?)", (turn, name, parent, worktree)
    )


def remove(connection: sqlite3.Connection, name: str) -> None:
    connection.execute("DELETE FROM subagents WHERE name = ?", (name,))


def worktrees(connection: sqlite3.Connection, parent: str) -> set[str]:
    """Where the subagents work whose parent is in this tree."""
    rows = connection.execute(
        "SELECT subagents.worktree FROM subagents JOIN turns ON turns.id = turn"
        " WHERE parent = ? AND ended IS NULL AND active > ?",
        (parent, time.time() - IDLE_SECONDS),
    )
    return {tree for (tree,) in rows}
