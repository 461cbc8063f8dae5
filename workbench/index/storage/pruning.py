"""Dropping what no tree holds any more."""

import os
import sqlite3
import time
from contextlib import suppress

import msgspec

from workbench.core.folders import cache_folder
from workbench.index.storage.database import Database
from workbench.index.storage.rows import bucket_ids
from workbench.index.stored_tree import StoredTree

# Earlier versions of a file stay this long, so that switching branches back parses nothing.
KEPT_SECONDS = 24 * 3600
OTHER_RELEASE_KEPT_SECONDS = 7 * 24 * 3600
MAX_CONTENTS_PER_TRANSACTION = 200
# The inverted indexes keep no text, and so cannot drop a content. Each leaves about 2 kB behind.
MAX_FORGOTTEN_CONTENTS = 100_000


def prune_if_due(database: Database) -> None:
    """Prune the index when a tree has been deleted, and otherwise once a day."""
    with database.transaction() as connection:
        (pruned,) = connection.execute("SELECT pruned FROM meta").fetchone()
        roots = [root for (root,) in connection.execute("SELECT root FROM trees")]
    if time.time() - pruned < KEPT_SECONDS and all(map(os.path.isdir, roots)):
        return
    with database.transaction(write=True) as connection:
        _unlist_unused(connection)
        kept, ever = connection.execute("SELECT count(*), max(id) FROM contents").fetchone()
    if (ever or 0) - kept > MAX_FORGOTTEN_CONTENTS and not database.in_memory:
        database.start_afresh()
        return
    database.follow()
    _delete_unlisted(database)
    for path in cache_folder().glob("index-*.sqlite*"):
        with suppress(OSError):
            unused = time.time() - path.stat().st_mtime > OTHER_RELEASE_KEPT_SECONDS
            if unused and not path.name.startswith(database.path.name):
                path.unlink()


def _unlist_unused(connection: sqlite3.Connection) -> None:
    old = connection.execute(
        "SELECT id FROM contents WHERE added < ?", (time.time() - KEPT_SECONDS,)
    )
    unused = {content for (content,) in old}
    in_use: set[int] = set()
    for (root,) in connection.execute("SELECT root FROM trees").fetchall():
        row = connection.execute("SELECT snapshot FROM trees WHERE root = ?", (root,)).fetchone()
        contents = {
            e.content for e in msgspec.msgpack.decode(row[0], type=StoredTree).files.values()
        }
        if os.path.isdir(root):
            in_use |= contents
        else:
            unused |= contents
            connection.execute("DELETE FROM trees WHERE root = ?", (root,))
    connection.execute("UPDATE meta SET pruned = ?", (time.time(),))
    if unused := unused - in_use:
        connection.executemany("DELETE FROM contents WHERE id = ?", zip(unused))
        # A running process may know a file by one of those ids. The snapshots here do not.
        connection.execute("UPDATE meta SET epoch = random()")
        connection.execute("UPDATE trees SET epoch = (SELECT epoch FROM meta)")


def _delete_unlisted(database: Database) -> None:
    """Delete what no tree lists, in short transactions that let other processes write."""
    while True:
        with database.transaction(write=True) as connection:
            doomed = connection.execute(
                "SELECT id FROM modules WHERE id NOT IN (SELECT id FROM contents) LIMIT ?",
                (MAX_CONTENTS_PER_TRANSACTION,),
            ).fetchall()
            if not doomed:
                connection.executescript("PRAGMA incremental_vacuum")
                return
            ranges = [bucket_ids(content) for (content,) in doomed]
            connection.executemany("DELETE FROM facts WHERE id BETWEEN ? AND ?", ranges)
            connection.executemany("DELETE FROM modules WHERE id = ?", doomed)
