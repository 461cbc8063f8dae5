"""A turn's files: what each held before and after, and whose tool event showed it."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.files.file_state import UNKNOWN, FileState
from workbench.journal.database import stored
from workbench.journal.records import NotKept, TurnFile
from workbench.journal.sessions import keep_contents


class FileVersions(NamedTuple):
    path: Path
    before: FileState
    after: FileState
    not_kept: NotKept | None = None

    @property
    def is_changed(self) -> bool:
        return not self.before.same_as(self.after)

    @property
    def is_known(self) -> bool:
        """Whether the bytes of both sides are at hand."""
        return all(side.is_absent or side.content is not None for side in (self.before, self.after))


def put(connection: sqlite3.Connection, turn: int, file: TurnFile, versions: FileVersions) -> None:
    """A mark of review lasts until the file changes."""
    path, before, after, not_kept = versions
    connection.execute(
        "INSERT INTO turn_files (turn, path, origin, change) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING",
        (turn, stored(path), file.origin, file.change),
    )
    connection.execute(
        "UPDATE turn_files SET reviewed = reviewed AND digest IS ?, change = ?, patch = ?,"
        " added = ?, removed = ?, before_digest = ?, before_mode = ?, digest = ?, mode = ?,"
        " not_kept = ? WHERE turn = ? AND path = ?",
        (
            *(after.digest, file.change, file.patch, file.added, file.removed),
            *(before.digest, before.mode, after.digest, after.mode, not_kept, turn, stored(path)),
        ),
    )
    known = {each.digest: each.content for each in (before, after) if each.content is not None}
    keep_contents(connection, known)


def drop(connection: sqlite3.Connection, turn: int, paths: Iterable[Path]) -> None:
    connection.executemany(
        "DELETE FROM turn_files WHERE turn = ? AND path = ?", ((turn, stored(p)) for p in paths)
    )


def mark_reported(connection: sqlite3.Connection, turn: int, path: Path) -> None:
    connection.execute(
        "UPDATE turn_files SET origin = 'reported', reported = ? WHERE turn = ? AND path = ?",
        (time.time(), turn, stored(path)),
    )


def mark_all_shown(connection: sqlite3.Connection, turn: int) -> None:
    connection.execute("UPDATE turn_files SET shown = 1 WHERE turn = ?", (turn,))


def mark_reviewed(
    connection: sqlite3.Connection, turn: int, paths: Iterable[Path], reviewed: bool
) -> None:
    connection.executemany(
        "UPDATE turn_files SET reviewed = ? WHERE turn = ? AND path = ?",
        ((reviewed, turn, stored(path)) for path in paths),
    )


def reported(connection: sqlite3.Connection, turn: int) -> dict[Path, float]:
    """A turn's reported files, each with the time of its latest report."""
    rows = connection.execute(
        "SELECT path, reported FROM turn_files WHERE turn = ? AND reported IS NOT NULL", (turn,)
    )
    return {Path(os.fsdecode(path)): when for path, when in rows}


def shown(connection: sqlite3.Connection, turn: int) -> set[Path]:
    rows = connection.execute("SELECT path FROM turn_files WHERE turn = ? AND shown", (turn,))
    return {Path(os.fsdecode(path)) for (path,) in rows}


def sight(connection: sqlite3.Connection, turn: int, path: Path, state: FileState) -> None:
    """Note that this content of the file is the turn's doing."""
    connection.execute(
        "INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?)",
        (stored(path), turn, state.digest, state.mode, time.time()),
    )
    connection.execute(
        "UPDATE turn_files SET shown = 1 WHERE turn = ? AND path = ?", (turn, stored(path))
    )


def first_shown_by(
    connection: sqlite3.Connection, path: Path, state: FileState, since: float
) -> int | None:
    """The turn that showed this very content of the file, if one did after a time."""
    row = connection.execute(
        "SELECT turn FROM sightings WHERE path = ? AND digest = ? AND seen > ?"
        " AND coalesce(mode = ?, 1)",
        (stored(path), state.digest, since, state.mode),
    ).fetchone()
    return int(row[0]) if row else None


def versions(
    connection: sqlite3.Connection,
    turns: Sequence[int],
    path: Path | None = None,
    *,
    unreviewed_only: bool = False,
) -> dict[Path, FileVersions]:
    """Each file before the first of these turns that changed it, and after the last.

    The states come without their bytes; `with_content` adds them.
    """
    rows = connection.execute(
        "SELECT path, before_digest, before_mode, digest, mode, not_kept FROM turn_files"
        " WHERE turn IN (SELECT value FROM json_each(:turns)) AND NOT (:unreviewed AND reviewed)"
        f"{' AND path = :path' if path else ''} ORDER BY turn",
        {"turns": str(list(turns)), "unreviewed": unreviewed_only, "path": path and stored(path)},
    )
    files: dict[Path, FileVersions] = {}
    for name, old_digest, old_mode, digest, mode, not_kept in rows:
        before = FileState(old_digest or UNKNOWN.digest, None, old_mode, not_kept == "unknown")
        after = FileState(digest or UNKNOWN.digest, None, mode)
        file = FileVersions(Path(os.fsdecode(name)), before, after, not_kept)
        first = files.get(file.path)
        if not (first and first.is_changed):
            files[file.path] = file
        elif file.is_changed:
            files[file.path] = first._replace(after=after, not_kept=first.not_kept or not_kept)
    return dict(sorted(files.items()))


def with_content(connection: sqlite3.Connection, state: FileState) -> FileState:
    if state.content is not None:
        return state
    found = connection.execute("SELECT content FROM contents WHERE digest = ?", (state.digest,))
    row = found.fetchone()
    return state._replace(content=row[0]) if row else state


def whole(connection: sqlite3.Connection, file: FileVersions) -> FileVersions:
    before, after = (with_content(connection, state) for state in (file.before, file.after))
    return file._replace(before=before, after=after)
