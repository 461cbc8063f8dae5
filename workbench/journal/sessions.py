"""What an agent's session carries from one event to the next, whichever process serves it."""

import os
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from workbench.core.wire import encode_line
from workbench.files.file_state import FileState
from workbench.files.inventory import Inventory
from workbench.journal.database import stored
from workbench.journal.packing import pack, unpack


class FileMark(NamedTuple):
    """A file's state: its `stat` in one number, a name for its content, and its mode."""

    signature: int
    digest: str
    mode: int | None = None

    @property
    def state(self) -> FileState:
        return FileState(self.digest, None, self.mode)


class TrackedModes(msgspec.Struct, frozen=True):
    usual: int
    unusual: dict[int, bytes]
    """For each other mode, the names of its files, with NULs between them."""


class TurnBaseline(msgspec.Struct, frozen=True):
    """The moment that changes are measured from. Its files are in a table of their own."""

    taken: float
    heads: dict[str, str | None]
    """The commit of each git work tree. Files that were clean against it have no mark."""
    roots: tuple[str, ...] = ()
    complete: bool = True
    """False where the tree was too large to list."""
    late: bool = False
    """Taken at the session's first event, so perhaps after its first edits."""
    reflogs: dict[str, list[str]] = {}
    """How far the reflog of each git work tree had got."""
    joined: tuple[str, ...] = ()
    """Roots that the agent entered afterwards, of which nothing was seen at the time."""
    background: bool = False
    """The agent left a command running, so this baseline holds for the next turn too."""
    lost: bool = False
    """The real one went with a lost journal, so every uncommitted file counts as changed."""
    modes: dict[str, TrackedModes] = {}
    """Those of each git work tree."""
    inventory: Inventory | None = None
    """Only in a baseline that was just taken. It is stored apart, and `inventory_of` reads it."""


class StoredSession(NamedTuple):
    id: int
    active: float
    retries: int
    baseline: TurnBaseline | None


def enter(connection: sqlite3.Connection, root: str, name: str | None) -> StoredSession:
    """The session as it was, made if need be. It is then noted as active."""
    key, now = (root, name or ""), time.time()
    connection.execute(
        "INSERT OR IGNORE INTO sessions (root, name, active) VALUES (?, ?, ?)", (*key, now)
    )
    session, active, retries, baseline = connection.execute(
        "SELECT id, active, retries, baseline FROM sessions WHERE root = ? AND name = ?", key
    ).fetchone()
    query = "UPDATE sessions SET active = ?, waiting_since = NULL WHERE id = ?"
    connection.execute(query, (now, session))
    return StoredSession(session, active, retries, _decode(baseline))


def start_waiting(connection: sqlite3.Connection, root: str, name: str | None) -> None:
    """Note that the host asks the person for a permission. The next event ends the wait."""
    session = enter(connection, root, name).id
    connection.execute("UPDATE sessions SET waiting_since = active WHERE id = ?", (session,))


def waiting_since(connection: sqlite3.Connection, root: str) -> dict[str | None, float | None]:
    """A project's sessions, the latest first, and since when each has waited for a permission."""
    query = (
        "SELECT nullif(name, ''), waiting_since FROM sessions WHERE root = ? ORDER BY active DESC"
    )
    return dict(connection.execute(query, (root,)))


def set_retries(connection: sqlite3.Connection, session: int, retries: int) -> None:
    connection.execute("UPDATE sessions SET retries = ? WHERE id = ?", (retries, session))


def baseline_of(connection: sqlite3.Connection, session: int) -> TurnBaseline | None:
    row = connection.execute("SELECT baseline FROM sessions WHERE id = ?", (session,)).fetchone()
    return _decode(row and row[0])


def _decode(baseline: str | None) -> TurnBaseline | None:
    return msgspec.json.decode(baseline, type=TurnBaseline) if baseline else None


def amend_baseline(connection: sqlite3.Connection, session: int, **changes: object) -> None:
    if baseline := baseline_of(connection, session):
        _store(connection, session, msgspec.structs.replace(baseline, **changes))


def _store(connection: sqlite3.Connection, session: int, baseline: TurnBaseline) -> None:
    connection.execute(
        "UPDATE sessions SET baseline = ? WHERE id = ?", (encode_line(baseline).decode(), session)
    )


def watched_by_others(connection: sqlite3.Connection, session: int, since: float) -> set[str]:
    """The roots of the other sessions that have been active since a time."""
    rows = connection.execute(
        "SELECT baseline FROM sessions WHERE id != ? AND active > ?", (session, since)
    )
    baselines = filter(None, (_decode(text) for (text,) in rows))
    return {root for baseline in baselines for root in (*baseline.roots, *baseline.joined)}


def marks(
    connection: sqlite3.Connection, session: int, only: Path | None = None
) -> dict[str, FileMark]:
    """The baseline's marks: of all its files, or of one."""
    query = "SELECT path, signature, digest, mode FROM baseline_files WHERE session = :session"
    values = {"session": session, "path": only and stored(only)}
    rows = connection.execute(f"{query} AND path = :path" if only else query, values)
    return {os.fsdecode(path): FileMark(*mark) for path, *mark in rows}


def set_baseline(
    connection: sqlite3.Connection,
    session: int,
    baseline: TurnBaseline,
    files: Mapping[str, FileMark],
    contents: Mapping[str, bytes],
) -> None:
    """Store a baseline. `contents`, by digest, need hold only what the last one lacked."""
    previous = marks(connection, session)
    connection.executemany(
        "DELETE FROM baseline_files WHERE session = ? AND path = ?",
        ((session, stored(path)) for path in previous.keys() - files.keys()),
    )
    connection.executemany(
        "INSERT OR REPLACE INTO baseline_files VALUES (?, ?, ?, ?, ?)",
        ((session, stored(p), *mark) for p, mark in files.items() if previous.get(p) != mark),
    )
    keep_contents(connection, contents)
    inventory = pack(baseline.inventory) if baseline.inventory else None
    connection.execute("UPDATE sessions SET inventory = ? WHERE id = ?", (inventory, session))
    _store(connection, session, msgspec.structs.replace(baseline, inventory=None))


def inventory_of(connection: sqlite3.Connection, session: int) -> Inventory | None:
    """The baseline's inventory, or None where it has none, as when the tree was too large."""
    row = connection.execute("SELECT inventory FROM sessions WHERE id = ?", (session,)).fetchone()
    return unpack(row[0], Inventory) if row and row[0] else None


def kept_sizes(connection: sqlite3.Connection, session: int) -> dict[str, int]:
    """The size of each content of the baseline that the journal has, by digest."""
    rows = connection.execute(
        "SELECT digest, length(content) FROM baseline_files JOIN contents USING (digest)"
        " WHERE session = ?",
        (session,),
    )
    return dict(rows)


def keep_contents(connection: sqlite3.Connection, contents: Mapping[str, bytes]) -> None:
    connection.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", contents.items())


def pending(connection: sqlite3.Connection, session: int) -> dict[Path, str | None]:
    """The files still to be checked. One whose retries are spent has the digest it had then."""
    rows = connection.execute(
        "SELECT path, waived_digest FROM pending_files WHERE session = ?", (session,)
    )
    return {Path(os.fsdecode(path)): digest for path, digest in rows}


def set_pending(
    connection: sqlite3.Connection, session: int, files: Mapping[Path, str | None]
) -> None:
    connection.execute("DELETE FROM pending_files WHERE session = ?", (session,))
    connection.executemany(
        "INSERT INTO pending_files VALUES (?, ?, ?)",
        ((session, stored(path), digest) for path, digest in files.items()),
    )
