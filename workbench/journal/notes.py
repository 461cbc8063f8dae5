"""What the person has to tell an agent, kept until one of that agent's events takes it."""

import os
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.core.masking import masked
from workbench.core.response import Record
from workbench.core.text import printable
from workbench.journal.database import stored

_NOTES = (
    "SELECT id, kind, nullif(session, ''), path, line, end_line, text, quote, sent, delivered"
    " FROM notes"
)


class Recipient(NamedTuple):
    """A session, by the key of its row."""

    root: str
    session: str


class Note(Record):
    id: int
    kind: Literal["remark", "undo"]
    session: str | None
    path: str
    line: int
    end_line: int
    """Both are 0 for an undo."""
    text: str
    quote: str
    sent: float = 0
    delivered: float | None = None


def add(connection: sqlite3.Connection, to: Recipient, note: Note) -> Note:
    """Store a note, and give it as the agent will read it."""
    words = (printable(masked(each)) for each in (note.text, note.quote))
    added = connection.execute(
        "INSERT INTO notes (root, session, kind, path, line, end_line, text, quote, sent)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*to, note.kind, stored(note.path), note.line, note.end_line, *words, time.time()),
    )
    return _select(connection, "id = ?", [added.lastrowid])[0]


def unread(connection: sqlite3.Connection, to: Recipient) -> list[Note]:
    return _select(connection, "root = ? AND session = ? AND delivered IS NULL", to)


def of_project(connection: sqlite3.Connection, root: str, main_checkout: str) -> list[Note]:
    return _select(connection, "root IN (?, ?)", (root, main_checkout))


def mark_delivered(connection: sqlite3.Connection, note: Note, *, keeps_words: bool) -> None:
    words = (note.text, note.quote) if keeps_words else ("", "")
    query = "UPDATE notes SET delivered = ?, text = ?, quote = ? WHERE id = ?"
    connection.execute(query, (time.time(), *words, note.id))


def last_to_change(connection: sqlite3.Connection, path: Path) -> Recipient | None:
    """The agent that changed a file last. A tool event that showed a change gives its time."""
    row = connection.execute(
        "SELECT root, coalesce(session, '') FROM turn_files JOIN turns ON turns.id = turn"
        " WHERE path = :path AND kind = 'agent' AND digest IS NOT before_digest ORDER BY coalesce("
        "  (SELECT max(seen) FROM sightings WHERE path = :path AND turn = turns.id), started) DESC",
        {"path": stored(path)},
    ).fetchone()
    return Recipient(*row) if row else None


def author_of(connection: sqlite3.Connection, turn: int) -> Recipient | None:
    query = "SELECT root, coalesce(session, '') FROM turns WHERE id = ? AND kind = 'agent'"
    row = connection.execute(query, (turn,)).fetchone()
    return Recipient(*row) if row else None


def _select(connection: sqlite3.Connection, condition: str, values: Sequence[object]) -> list[Note]:
    rows = connection.execute(f"{_NOTES} WHERE {condition} ORDER BY id", values)
    return [
        Note(number, kind, session, os.fsdecode(path), *rest)
        for number, kind, session, path, *rest in rows
    ]
