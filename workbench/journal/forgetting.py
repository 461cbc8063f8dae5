"""Deleting all that the journal holds of some folders."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from workbench.core.text import printable
from workbench.journal.pruning import drop_unused_contents

_PLACE_COLUMNS = ("root", "main_checkout", "worktree", "project", "path")
"""A row of any table belongs to the folder that such a column leads into."""


def worktrees_seen(connection: sqlite3.Connection, folder: Path) -> list[Path]:
    """The worktrees that a folder's turns ran in, also those that are gone."""
    query = f"SELECT DISTINCT worktree FROM turns WHERE {_within('main_checkout')}"
    return [Path(tree) for (tree,) in connection.execute(query, _spellings(folder)) if tree]


def forget_folders(connection: sqlite3.Connection, folders: Iterable[Path]) -> int:
    """Delete what was recorded in these folders or below them, and count the turns."""
    columns = connection.execute(
        "SELECT tables.name, columns.name FROM sqlite_master AS tables,"
        " pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'"
    ).fetchall()
    of_folder = " OR ".join(map(_within, ("root", "main_checkout", "worktree")))
    turns = 0
    for place in map(_spellings, folders):
        its_turns = f"SELECT id FROM turns WHERE {of_folder}"
        connection.execute(f"DELETE FROM tool_calls WHERE turn IN ({its_turns})", place)
        turns += connection.execute(f"DELETE FROM turns WHERE {of_folder}", place).rowcount
        # A baseline that lacked some of its files would have them count as new.
        watching = f"SELECT session FROM baseline_files WHERE {_within('path')}"
        connection.execute(f"DELETE FROM sessions WHERE id IN ({watching})", place)
        for table, column in columns:
            if column in _PLACE_COLUMNS:
                connection.execute(f"DELETE FROM {table} WHERE {_within(column)}", place)
    drop_unused_contents(connection)
    return turns


def _within(column: str) -> str:
    starts = f"CAST({column} || '/' AS BLOB)"
    return f"(instr({starts}, :exact) = 1 OR instr({starts}, :printed) = 1)"


def _spellings(folder: Path) -> dict[str, bytes]:
    """A folder as it is stored: exactly in a file's path, and as printed in a project's."""
    start = os.path.join(folder, "")
    return {"exact": os.fsencode(start), "printed": printable(start).encode()}
