"""Reading and writing facts. Any method may raise IndexReplaced."""

import codecs
import os
import re
import sqlite3
import time
from collections.abc import Container, Iterable, Mapping
from typing import Any, Literal

import msgspec

from workbench.index.storage.database import DamagedError, Database
from workbench.index.storage.rows import MAX_BUCKETS, FactKind, Rows, bucket_ids, hash_of, key_of
from workbench.index.stored_tree import StoredTree
from workbench.languages.facts import CallSite, Definition, Module, Topic

NameColumn = Literal["names", "qualified", "used"]

_DECODERS: dict[FactKind, msgspec.msgpack.Decoder[Any]] = {
    "definitions": msgspec.msgpack.Decoder(list[Definition]),
    "calls": msgspec.msgpack.Decoder(list[CallSite]),
    "aliases": msgspec.msgpack.Decoder(list[str]),
    "unread": msgspec.msgpack.Decoder(list[int]),
}
_WORD = re.compile(r"[0-9A-Za-z_\x80-\U0010ffff]+")
_decode_bucket = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode
_AMONG = "IN (SELECT value FROM json_each(?))"


def _as_json(contents: Iterable[int]) -> str:
    return msgspec.json.encode(list(contents)).decode()


def _ids_of(connection: sqlite3.Connection, digests: Iterable[bytes]) -> dict[bytes, int]:
    query = "SELECT digest, id FROM contents WHERE digest = ?"
    return dict(row for digest in digests for row in connection.execute(query, (digest,)))


class Store(Database):
    def find(self, digests: Iterable[bytes]) -> dict[bytes, int]:
        """The ids of the contents that are stored already."""
        with self.transaction() as connection:
            return _ids_of(connection, digests)

    def add(self, contents: Mapping[bytes, tuple[Rows, bytes]]) -> dict[bytes, int]:
        """Each digest comes with its rows and its text."""
        with self.transaction(write=True) as connection:
            ids = _ids_of(connection, contents)
            for digest, (rows, text) in contents.items():
                if digest in ids:
                    continue
                content = connection.execute(
                    "INSERT INTO contents VALUES (NULL, ?, ?, ?, ?, ?)",
                    (digest, time.time(), rows.definitions, rows.calls, len(rows.buckets)),
                ).lastrowid
                assert content
                ids[digest] = content
                connection.execute(
                    "INSERT INTO modules VALUES (?, ?, ?, ?, ?)",
                    (content, rows.names, rows.qualified, rows.used, rows.module),
                )
                buckets = enumerate(rows.buckets, bucket_ids(content)[0])
                connection.executemany("INSERT INTO facts VALUES (?, ?)", buckets)
                connection.execute(
                    "INSERT INTO lookup (rowid, tokens) VALUES (?, ?)", (content, rows.tokens)
                )
                connection.execute(
                    "INSERT INTO words (rowid, text) VALUES (?, ?)",
                    (content, text.removeprefix(codecs.BOM_UTF8)),
                )
        return ids

    def mentioning(self, name: str) -> list[int] | None:
        """The contents that hold a name's words, in any case. None for a name without a word."""
        if not (words := _WORD.findall(name.encode(errors="replace").decode())):
            return None
        query = " ".join(f'"{word}"' for word in words)
        with self.transaction() as connection:
            rows = connection.execute("SELECT rowid FROM words WHERE words MATCH ?", (query,))
            return [content for (content,) in rows]

    def facts(self, kind: FactKind, name: str, among: Container[int]) -> dict[int, bytes]:
        """For each of the given contents that has any, its facts of one kind about a name.

        They take a tenth of the memory until they are `decoded`.
        """
        key = key_of(kind, name)
        with self.transaction() as connection:
            rows = connection.execute(
                "SELECT contents.id, data FROM lookup"
                " CROSS JOIN contents ON contents.id = lookup.rowid"
                f" CROSS JOIN facts ON facts.id = contents.id * {MAX_BUCKETS} + ? % buckets"
                " WHERE lookup MATCH ?",
                (hash_of(key), str(hash_of(key))),
            )
            buckets = (
                (content, _decode_bucket(data)) for content, data in rows if content in among
            )
            return {content: bytes(bucket[key]) for content, bucket in buckets if key in bucket}

    def on_topic(self, topic: Topic, name: str) -> list[int]:
        with self.transaction() as connection:
            query = "SELECT rowid FROM lookup WHERE lookup MATCH ?"
            rows = connection.execute(query, (str(hash_of(key_of(topic, name))),))
            return [content for (content,) in rows]

    def decoded(self, kind: FactKind, data: bytes) -> list[Any]:
        with self.mending():
            facts: list[Any] = _DECODERS[kind].decode(data)
        return facts

    def calls_in(self, content: int) -> list[CallSite]:
        """A file's calls in source order. One through an alias is stored under both names."""
        with self.transaction() as connection:
            query = "SELECT data FROM facts WHERE id BETWEEN ? AND ?"
            calls = {
                call.offset: call
                for (bucket,) in connection.execute(query, bucket_ids(content))
                for key, data in _decode_bucket(bucket).items()
                if key.startswith(key_of("calls", ""))
                for call in _DECODERS["calls"].decode(data)
            }
        return [calls[offset] for offset in sorted(calls)]

    def module(self, content: int) -> Module:
        with self.transaction() as connection:
            row = connection.execute("SELECT module FROM modules WHERE id = ?", (content,))
            if (found := row.fetchone()) is None:
                raise DamagedError
            return msgspec.msgpack.decode(found[0], type=Module)

    def names(self, column: NameColumn, of: Iterable[int]) -> dict[int, str]:
        with self.transaction() as connection:
            query = f"SELECT id, {column} FROM modules WHERE id {_AMONG}"
            return dict(connection.execute(query, (_as_json(of),)))

    def counts(self, of: Iterable[int]) -> dict[int, tuple[int, int]]:
        """How many definitions and calls each content has."""
        with self.transaction() as connection:
            query = f"SELECT id, definitions, calls FROM contents WHERE id {_AMONG}"
            return {row[0]: row[1:] for row in connection.execute(query, (_as_json(of),))}

    def load_snapshot(self, root: str) -> StoredTree:
        with self.transaction() as connection:
            row = connection.execute(
                "SELECT snapshot FROM trees WHERE root = ? AND epoch = ?",
                (os.fsencode(root), self.epoch),
            ).fetchone()
            return msgspec.msgpack.decode(row[0], type=StoredTree) if row else StoredTree()

    def save_snapshot(self, root: str, epoch: int, snapshot: StoredTree) -> None:
        with self.transaction(write=True) as connection:
            if epoch == self.epoch:
                connection.execute(
                    "INSERT OR REPLACE INTO trees VALUES (?, ?, ?)",
                    (os.fsencode(root), epoch, msgspec.msgpack.encode(snapshot)),
                )
