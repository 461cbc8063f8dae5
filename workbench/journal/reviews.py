"""What the person has reviewed: the files of turns, and single lines of any change."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from workbench.journal.database import stored


class FileStep(NamedTuple):
    """One turn's change of one file, by its digests."""

    turn: int
    before: str | None
    after: str | None
    is_reviewed: bool
    is_edit: bool


def steps_since(connection: sqlite3.Connection, turn: int) -> dict[Path, list[FileStep]]:
    """Each file's changes from a turn on, the newest first."""
    rows = connection.execute(
        "SELECT path, turn, before_digest, digest, reviewed, kind = 'edit'"
        " FROM turn_files JOIN turns ON turns.id = turn"
        " WHERE turn >= ? ORDER BY turn DESC",
        (turn,),
    )
    steps = defaultdict(list)
    for path, *step in rows:
        steps[Path(os.fsdecode(path))].append(FileStep(*step))
    return steps


def kept_marks(connection: sqlite3.Connection, path: Path, before: str) -> set[str]:
    """The marks of the lines that were kept, in a change that starts from the digest `before`."""
    query = "SELECT marks FROM kept_lines WHERE path = ? AND before_digest = ?"
    row = connection.execute(query, (stored(path), before)).fetchone()
    return set(json.loads(row[0])) if row else set()


def set_kept_marks(
    connection: sqlite3.Connection, path: Path, before: str, marks: Set[str]
) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO kept_lines (path, before_digest, marks) VALUES (?, ?, ?)",
        (stored(path), before, json.dumps(sorted(marks))),
    )


def turns_sent_back(connection: sqlite3.Connection) -> set[int]:
    return {turn for (turn,) in connection.execute("SELECT id FROM turns WHERE follow_up NOTNULL")}
