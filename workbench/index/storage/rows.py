"""One file's facts, encoded for the store. Workers do this, to spare the process that writes."""

import zlib
from collections import defaultdict
from typing import Literal

import msgspec

from workbench.index.storage.used_names import used_names
from workbench.languages.facts import FileFacts, Topic

FactKind = Literal["definitions", "calls", "aliases", "unread"]

# An impl block shows in outlines, but `def Type` does not mean it.
GROUPING_KINDS = frozenset({"impl"})
# A row for each name is slow to write, and one for each file is slow to read.
KEYS_PER_BUCKET = 12
MAX_BUCKETS = 4096


class Rows(msgspec.Struct, array_like=True):
    definitions: int
    calls: int
    names: str
    """A line for each definition, in the module's order. So is `qualified`."""
    qualified: str
    used: str
    module: bytes
    buckets: list[bytes]
    """Each maps some keys to their facts. `hash_of` a key picks its bucket."""
    tokens: str


def key_of(kind: FactKind | Topic, name: str) -> str:
    return kind[0] + name


def hash_of(key: str) -> int:
    """Hash a key, also for the inverted index, where a collision only costs a lookup."""
    return zlib.crc32(key.encode())


def bucket_ids(content: int) -> tuple[int, int]:
    """The first and the last that a content can have."""
    return content * MAX_BUCKETS, (content + 1) * MAX_BUCKETS - 1


def encode_rows(facts: FileFacts) -> Rows:
    by_key: defaultdict[str, list[object]] = defaultdict(list)
    names, qualified = [], []
    for definition in facts.module.definitions:
        listed = definition.kind not in GROUPING_KINDS
        names.append(definition.name.replace("\n", " ") if listed else "")
        qualified.append(definition.qualified_name.replace("\n", " ") if listed else "")
        # `def total` does not mean `it("total", ...)`.
        if listed and definition.kind != "test":
            by_key[key_of("definitions", definition.name)].append(definition)
    calls = key_of("calls", "")
    for call in facts.calls:
        by_key[calls + call.name].append(call)
        if call.original and call.original != call.name:
            by_key[calls + call.original].append(call)
    for original, alias in facts.renames:
        by_key[key_of("aliases", original)].append(alias)
    for name, line in facts.module.unread:
        by_key[key_of("unread", name)].append(line)
    buckets: list[dict[str, list[object]]] = [
        {} for _ in range(min(MAX_BUCKETS, 1 + len(by_key) // KEYS_PER_BUCKET))
    ]
    hashes = list(map(zlib.crc32, map(str.encode, by_key)))
    for hashed, (key, found) in zip(hashes, by_key.items(), strict=True):
        buckets[hashed % len(buckets)][key] = found
    hashes += (hash_of(key_of(*topic)) for topic in facts.topics)
    encode = msgspec.msgpack.Encoder().encode
    return Rows(
        definitions=len(names) - names.count(""),
        calls=len(facts.calls),
        names="\n".join(names),
        qualified="\n".join(qualified),
        used=used_names(facts),
        module=encode(facts.module),
        buckets=list(map(encode, buckets)),
        tokens=" ".join(map(str, hashes)),
    )
