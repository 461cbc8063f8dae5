"""The journal's SQLite file: opened lazily, versioned, shared by threads and processes."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.folders import data_folder, make_private
from workbench.core.text import is_utf8
from workbench.journal.schema import FORMAT_VERSION, MIGRATIONS
from workbench.journal.upkeep import inode_of, prepare_file, set_aside

BUSY_TIMEOUT_SECONDS = 30.0
LOG_WAIT_SECONDS = 1.0
MAX_WAL_BYTES = 8 * 1024 * 1024


def journal_path() -> Path:
    return data_folder() / "journal.sqlite"


def stored(path: str | Path) -> str | bytes:
    """A path as a column holds it. `os.fsdecode` gives it back."""
    return str(path) if is_utf8(str(path)) else os.fsencode(path)


class DamagedJournalError(ToolError):
    """The file has been set aside, so trying again works on a new one."""


class _Connection(sqlite3.Connection):
    inode: int | None = None


class Journal:
    """Get it with `context.resources.get(Journal)`. Every failure is STATE_UNAVAILABLE."""

    def __init__(self, *, replaces_damaged: bool = True) -> None:
        self.path = journal_path()
        self._replaces_damaged = replaces_damaged
        self._lock = threading.Lock()
        self._idle: list[_Connection] = []

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN", BUSY_TIMEOUT_SECONDS)

    def writing(
        self, wait_seconds: float = BUSY_TIMEOUT_SECONDS
    ) -> AbstractContextManager[sqlite3.Connection]:
        """One transaction, which waits up to `wait_seconds` for other writers."""
        return self._transaction("BEGIN IMMEDIATE", wait_seconds)

    def flush(self) -> None:
        """Put what was written on the disk, so that it outlasts a power cut as well as a kill."""
        with self._connection(BUSY_TIMEOUT_SECONDS) as connection:
            connection.execute("PRAGMA wal_checkpoint(FULL)").fetchall()

    def empty_log(self) -> None:
        """Clear the write-ahead log, which still holds deleted rows. A busy one is left."""
        with suppress(ToolError), self._connection(LOG_WAIT_SECONDS) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def compact(self) -> None:
        """Rewrite the file, so that nothing of deleted rows stays in it."""
        with self._connection(BUSY_TIMEOUT_SECONDS) as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                message = f"A program is reading {self.path}, so old pages stay. End it, and retry."
                raise ToolError(Fault.STATE_UNAVAILABLE, message, path=str(self.path))

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str, wait_seconds: float) -> Iterator[sqlite3.Connection]:
        with self._connection(wait_seconds) as connection, connection:
            connection.execute(begin)
            # Another process may have upgraded the file since it was opened.
            self._version(connection)
            yield connection

    @contextmanager
    def _connection(self, wait_seconds: float) -> Iterator[sqlite3.Connection]:
        inode = self._inode()
        with self._lock:
            connection = self._idle.pop() if self._idle else None
        if connection and connection.inode != inode:
            # The file was moved or deleted, and other processes no longer see it.
            connection.close()
            connection = None
        try:
            connection = connection or self._open(wait_seconds)
            inode = connection.inode
            connection.execute(f"PRAGMA busy_timeout = {round(wait_seconds * 1000)}")
            yield connection
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error, inode) from error
        finally:
            if connection:
                with self._lock:
                    self._idle.append(connection)

    def _failure(self, error: Exception, inode: int | None) -> ToolError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if self._replaces_damaged and code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                aside = set_aside(self.path, inode)
                message = (
                    f"The journal was damaged ({error}), and is now {aside}. A new one begins."
                )
                return DamagedJournalError(Fault.STATE_UNAVAILABLE, message, path=str(self.path))
        message = f"The journal {self.path} cannot be used: {error}. Check its disk and folder."
        return ToolError(Fault.STATE_UNAVAILABLE, message, path=str(self.path))

    def _inode(self) -> int | None:
        return inode_of(self.path)

    def _location(self) -> str | Path:
        make_private(self.path.parent)
        prepare_file(self.path)
        return self.path

    def _open(self, wait_seconds: float) -> _Connection:
        connection = sqlite3.connect(
            self._location(),
            timeout=wait_seconds,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
        )
        connection.inode = self._inode()
        try:
            if self._version(connection) < FORMAT_VERSION:
                self._migrate(connection, wait_seconds)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute(f"PRAGMA journal_size_limit = {MAX_WAL_BYTES}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise ToolError(
                Fault.STATE_UNAVAILABLE,
                f"The journal {self.path} has format {version}, from a newer workbench; this one "
                f"reads up to {FORMAT_VERSION} and leaves it untouched. Upgrade workbench.",
                path=str(self.path),
            )
        return version

    def _migrate(self, connection: sqlite3.Connection, wait_seconds: float) -> None:
        deadline = time.monotonic() + wait_seconds
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # Switching to WAL does not honour the busy timeout.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for step in MIGRATIONS[self._version(connection) :]:
                for statement in step:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


class MemoryJournal(Journal):
    """Stands in while the file cannot be written. For one thread at a time."""

    def _location(self) -> str:
        return ":memory:"

    def _inode(self) -> None:
        return None
