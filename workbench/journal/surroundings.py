"""What an undo must know of a turn besides the bytes of its files."""

import sqlite3
from typing import Literal, NamedTuple

import msgspec

from workbench.journal.history import OF_PROJECT
from workbench.journal.packing import pack, unpack

Unkept = Literal["made", "changed", "removed", "repository", "replaced by git"]
"""An ignored path was made, changed or removed; a repository came or went; or a switch, a pull,
a reset or a stash replaced a file."""


class Move(NamedTuple):
    origin: str | None
    """None for a place that was not watched, as outside the project."""
    is_intact: bool = False
    """The file is still just what it was there."""


class Surroundings(msgspec.Struct):
    """By absolute path."""

    folders: dict[str, tuple[int | None, int | None]] = {}
    """The mode before and after, or None for no folder: of each that changed or holds a change."""
    moves: dict[str, Move] = {}
    """The files whose content was elsewhere before the turn."""
    vanished: list[str] = []
    """The ignored or too large files that are gone, and that no move explains."""
    heirs: dict[str, str] = {}
    """The files that commands had written when one of those went, each with that one. A command
    may have moved it there and rewritten it, which leaves no trace."""
    moved_repositories: list[str] = []
    """Their old and their new places."""
    unkept: dict[str, Unkept] = {}
    unsure: list[str] | None = None
    """The files that may have changed before the prompt. None until that has been looked at."""
    shown_folders: list[str] | None = None
    """Those that had changed at the last call that can write. None if there was no such call."""
    background: bool = False
    """A command ran on after its tool call, and could have written any file."""

    @property
    def has_changes(self) -> bool:
        return bool(self.unkept) or any(before != after for before, after in self.folders.values())


def store(connection: sqlite3.Connection, turn: int, surroundings: Surroundings) -> None:
    connection.execute(
        "UPDATE turns SET surroundings = ?, changed_surroundings = ? WHERE id = ?",
        (pack(surroundings), surroundings.has_changes, turn),
    )


def of_turn(connection: sqlite3.Connection, turn: int) -> Surroundings:
    row = connection.execute("SELECT surroundings FROM turns WHERE id = ?", (turn,)).fetchone()
    return unpack(row and row[0], Surroundings)


def note_background(connection: sqlite3.Connection, turn: int) -> None:
    store(connection, turn, msgspec.structs.replace(of_turn(connection, turn), background=True))


def newest_changed(connection: sqlite3.Connection, root: str) -> int | None:
    """The newest turn of a project that changed a folder, or something that is not kept."""
    query = f"SELECT max(id) FROM turns WHERE {OF_PROJECT} AND changed_surroundings"
    newest: int | None = connection.execute(query, {"root": root}).fetchone()[0]
    return newest


def has_host_calls(connection: sqlite3.Connection, turn: int) -> bool:
    """Whether a host reported calls of its own tools in this turn."""
    row = connection.execute("SELECT host_calls FROM turns WHERE id = ?", (turn,)).fetchone()
    return bool(row and row[0])


def began_unseen(connection: sqlite3.Connection, turn: int, baseline_taken: float) -> bool:
    """Whether a prompt counts from the stop before it, in a session whose host tells of prompts."""
    row = connection.execute(
        "SELECT earlier.status != 'interrupted' AND earlier.ended > :taken"
        " AND this.request = this.id AND EXISTS (SELECT 1 FROM turns WHERE root = this.root"
        "   AND session IS this.session AND coalesce(host, prompt) IS NOT NULL)"
        " FROM turns AS this JOIN turns AS earlier ON earlier.root = this.root"
        "   AND earlier.session IS this.session AND earlier.kind = 'agent' AND earlier.id < this.id"
        " WHERE this.id = :turn ORDER BY earlier.id DESC LIMIT 1",
        {"turn": turn, "taken": baseline_taken},
    ).fetchone()
    return bool(row and row[0])


def turns_of_prompt(connection: sqlite3.Connection, turn: int) -> list[int]:
    """All that share this one's prompt, oldest first."""
    rows = connection.execute(
        "SELECT id FROM turns WHERE request = (SELECT request FROM turns WHERE id = ?) ORDER BY id",
        (turn,),
    )
    return [each for (each,) in rows]


def changed_by_others(connection: sqlite3.Connection, first: int, last: int) -> list[str]:
    """The files that other sessions' agents changed in turns that began between two of one's."""
    rows = connection.execute(
        "SELECT path FROM turn_files JOIN turns ON turns.id = turn"
        " WHERE turn > :first AND turn < :last AND kind = 'agent' AND origin != 'carried'"
        " AND (shown OR reported IS NOT NULL)"
        " AND session IS NOT (SELECT session FROM turns WHERE id = :first)",
        {"first": first, "last": last},
    )
    return [path for (path,) in rows]
