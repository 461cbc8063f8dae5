"""What an agent's session carries from one event to the next, whichever process serves it."""

import os
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from workbench.core.wire import encode_line
from workbench.files.stamps import NEVER_EQUAL
from workbench.journal.database import stored


class Mark(NamedTuple):
    """A file's state: its `stat` in one number, and a name for its content."""

    signature: int
    digest: str


class Baseline(msgspec.Struct, frozen=True):
    """The moment that changes are measured from. Its files are in a table of their own."""

    taken: float
    heads: dict[str, str | None]
    """The commit of each git work tree. Files that were clean against it have no mark."""
    roots: tuple[str, ...] = ()
    complete: bool = True
    """False where the tree was too large to list."""
    late: bool = False
    """Taken at the session's first event, so perhaps after its first edits."""


class StoredSession(NamedTuple):
    id: int
    active: float
    retries: int
    baseline: Baseline | None


def enter(connection: sqlite3.Connection, root: str, name: str | None) -> StoredSession:
    """The session as it was, made if need be. It is then noted as active."""
    key, now = (root, name or ""), time.time()
    connection.execute(
        "INSERT OR IGNORE INTO sessions (root, name, active) VALUES (?, ?, ?)", (*key, now)
    )
    session, active, retries, baseline = connection.execute(
        "SELECT id, active, retries, baseline FROM sessions WHERE root = ? AND name = ?", key
    ).fetchone()
    connection.execute("UPDATE sessions SET active = ? WHERE id = ?", (now, session))
    return StoredSession(session, active, retries, _decode(baseline))


def set_retries(connection: sqlite3.Connection, session: int, retries: int) -> None:
    connection.execute("UPDATE sessions SET retries = ? WHERE id = ?", (retries, session))


def baseline_of(connection: sqlite3.Connection, session: int) -> Baseline | None:
    row = connection.execute("SELECT baseline FROM sessions WHERE id = ?", (session,)).fetchone()
    return _decode(row and row[0])


def _decode(baseline: str | None) -> Baseline | None:
    return msgspec.json.decode(baseline, type=Baseline) if baseline else None


def marks(connection: sqlite3.Connection, session: int) -> dict[str, Mark]:
    rows = connection.execute(
        "SELECT path, signature, digest FROM baseline_files WHERE session = ?", (session,)
    )
    return {os.fsdecode(path): Mark(signature, digest) for path, signature, digest in rows}


def set_baseline(
    connection: sqlite3.Connection,
    session: int,
    baseline: Baseline,
    files: Mapping[str, Mark],
    contents: Mapping[str, bytes],
) -> None:
    """`contents`, by digest, need hold only what the previous baseline lacked."""
    previous = marks(connection, session)
    connection.executemany(
        "DELETE FROM baseline_files WHERE session = ? AND path = ?",
        ((session, stored(path)) for path in previous.keys() - files.keys()),
    )
    connection.executemany(
        "INSERT OR REPLACE INTO baseline_files VALUES (?, ?, ?, ?, NULL)",
        ((session, stored(p), *mark) for p, mark in files.items() if previous.get(p) != mark),
    )
    connection.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", contents.items())
    connection.execute(
        "UPDATE sessions SET baseline = ? WHERE id = ?", (encode_line(baseline).decode(), session)
    )


def baseline_file(
    connection: sqlite3.Connection, session: int, path: Path
) -> tuple[str, bytes | None] | None:
    """A marked file's digest, and its content if that was kept."""
    row: tuple[str, bytes | None] | None = connection.execute(
        "SELECT digest, content FROM baseline_files LEFT JOIN contents USING (digest)"
        " WHERE session = ? AND path = ?",
        (session, stored(path)),
    ).fetchone()
    return row


def set_baseline_file(
    connection: sqlite3.Connection, session: int, path: Path, digest: str, content: bytes | None
) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO baseline_files VALUES (?, ?, ?, ?, NULL)",
        (session, stored(path), NEVER_EQUAL, digest),
    )
    if content is not None:
        connection.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, content))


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
