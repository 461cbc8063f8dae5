"""Noticing that the journal changed, cheaply enough to ask many times a second."""

import os
import sqlite3

from workbench.journal.database import journal_path


class JournalProbe:
    """Never waits, raises or creates the file. For one thread at a time."""

    def __init__(self) -> None:
        self._path = journal_path()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._seen: object = object()

    def changed(self) -> bool:
        """Whether any process, this one included, wrote since the last call. True at first."""
        previous, self._seen = self._seen, self._state()
        return self._seen != previous

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _state(self) -> tuple[int, int] | None:
        try:
            inode = os.stat(self._path).st_ino
            if self._connection is None or inode != self._inode:
                self.close()
                self._inode = inode
                self._connection = sqlite3.connect(
                    f"{self._path.as_uri()}?mode=rw", uri=True, timeout=0, check_same_thread=False
                )
            return inode, self._connection.execute("PRAGMA data_version").fetchone()[0]
        except (OSError, sqlite3.Error):
            return None
