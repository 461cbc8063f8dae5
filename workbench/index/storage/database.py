"""The index's SQLite file. It is only a cache, so every fault is mended rather than reported."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import exclusive_lock
from workbench.core.folders import cache_folder, make_private
from workbench.index.storage.fingerprint import fingerprint

LOCK_TIMEOUT_SECONDS = 15

# `lookup` is the inverted index. FTS5 appends in segments, where a B-tree keyed by name would
# rewrite a page for nearly every name in a commit. `words` tells which contents hold a word at all.
# The id of a row of `facts` is its content's times MAX_BUCKETS, plus the number of its bucket.
_SCHEMA = """
CREATE TABLE meta (epoch INTEGER NOT NULL, pruned REAL NOT NULL);
CREATE TABLE trees (root BLOB PRIMARY KEY, epoch INTEGER NOT NULL, snapshot BLOB NOT NULL);
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    added REAL NOT NULL,
    definitions INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    buckets INTEGER NOT NULL
);
CREATE TABLE modules (
    id INTEGER PRIMARY KEY,
    names TEXT NOT NULL,
    qualified TEXT NOT NULL,
    used TEXT NOT NULL,
    module BLOB NOT NULL
);
CREATE TABLE facts (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE VIRTUAL TABLE lookup USING fts5(
    tokens, content='', detail=none, columnsize=0, tokenize=ascii
);
CREATE VIRTUAL TABLE words USING fts5(
    text, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'"
);
INSERT INTO meta VALUES (random(), strftime('%s', 'now'));
"""

_DAMAGE = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
}


class IndexReplaced(Exception):
    """The store was rebuilt or pruned, so the content ids that were read no longer hold."""


class DamagedError(Exception):
    """The file opens, but does not hold what it should."""


class ForeignFileError(OSError):
    """TRACE_DB names a file that something else made."""


def index_path() -> Path:
    if path := os.environ.get("TRACE_DB"):
        return Path(path).absolute()
    # Two releases in use at once would otherwise keep rebuilding each other's file.
    return cache_folder() / f"index-{fingerprint():08x}.sqlite"


class Database:
    """Content ids hold within one `epoch`. A rebuild or a prune, by any process, starts another."""

    def __init__(self) -> None:
        self.path = index_path()
        self._lock_file = Path(f"{self.path}.lock")
        self.epoch = 0
        self.notices: list[Diagnostic] = []
        self.in_memory = False
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    def follow(self) -> None:
        """Catch up with what other processes did to the file."""
        with self._lock:
            if not self.in_memory and self._inode != self._inode_on_disk():
                self.close()
            with suppress(IndexReplaced), self.transaction():
                pass

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self.mending():
            connection = self._connection = self._connection or self._open()
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._check_epoch(connection)
                yield connection

    @contextmanager
    def mending(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            # The fault is in what was asked for, so the index stays.
            message = "That name is not UTF-8. Check your terminal's encoding."
            raise ToolError(Fault.INVALID_ARGUMENT, message) from None
        except (sqlite3.Error, OSError, msgspec.DecodeError, UnicodeError, DamagedError) as error:
            with self._lock:
                if self.in_memory:
                    raise
                self._mend(error)
            raise IndexReplaced from error

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _check_epoch(self, connection: sqlite3.Connection) -> None:
        row = connection.execute("SELECT epoch FROM meta").fetchone()
        if row is None:
            raise DamagedError
        if row[0] != self.epoch:
            self.epoch = row[0]
            raise IndexReplaced

    def _mend(self, error: Exception) -> None:
        """Replace a damaged file. Where the disk is the trouble, carry on in memory."""
        self.epoch = 0
        try:
            if _is_damage(error) and self._connection:
                with exclusive_lock(self._lock_file, LOCK_TIMEOUT_SECONDS):
                    if self._inode == self._inode_on_disk():
                        self._remove()
                return
        except OSError as removal_error:
            error = removal_error
        finally:
            self.close()
        self.in_memory = True
        cause = "another process holds it" if "locked" in str(error) else error
        message = (
            f"The index {self.path} cannot be written ({cause}), so this process keeps its own in "
            "memory. Answers are complete, but slower. Check that disk and folder."
        )
        self.notices.append(Diagnostic("INDEX_IN_MEMORY", "info", message))

    def _open(self) -> sqlite3.Connection:
        if self.in_memory:
            return _connect(":memory:")
        make_private(self.path.parent)
        with exclusive_lock(self._lock_file, LOCK_TIMEOUT_SECONDS):
            try:
                connection = _connect(self.path)
            except (sqlite3.Error, DamagedError) as error:
                if not _is_damage(error):
                    raise
                if not self._is_ours():
                    raise ForeignFileError("it is not an index of ours, so it stays") from None
                self._remove()
                connection = _connect(self.path)
            self._inode = self._inode_on_disk()
            if os.environ.get("TRACE_DB"):
                self._lock_file.write_text(str(self._inode))
        return connection

    def _is_ours(self) -> bool:
        """Whether the file is an index: by its tables, or if it is damaged by its inode."""
        if not os.environ.get("TRACE_DB"):
            return True
        try:
            with closing(sqlite3.connect(self.path)) as connection:
                tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        except sqlite3.DatabaseError:
            return self._lock_file.read_bytes() == str(self._inode_on_disk()).encode()
        return {"meta", "trees", "contents", "modules"} <= tables

    def start_afresh(self) -> None:
        """Begin a new file, to which other processes follow."""
        with self._lock, exclusive_lock(self._lock_file, LOCK_TIMEOUT_SECONDS):
            self.close()
            self._remove()

    def _remove(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _inode_on_disk(self) -> int | None:
        with suppress(OSError):
            return os.stat(self.path).st_ino
        return None


def _is_damage(error: Exception) -> bool:
    if isinstance(error, sqlite3.Error):
        # An error with no code comes from Python's side, on text that is no longer UTF-8.
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE
    return not isinstance(error, OSError)


def _connect(path: str | Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        if connection.execute("PRAGMA user_version").fetchone()[0] != fingerprint():
            if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise DamagedError
            connection.executescript(
                "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA synchronous = OFF;"
                "PRAGMA journal_mode = WAL;"
                f"BEGIN; {_SCHEMA} PRAGMA user_version = {fingerprint()}; COMMIT;"
            )
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000")
    except BaseException:
        connection.close()
        raise
    return connection
