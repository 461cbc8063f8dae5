"""A record of many paths as one BLOB. json, unlike msgspec, takes a name that is not UTF-8."""

import json
import zlib
from typing import TypeVar

import msgspec

T = TypeVar("T", bound=msgspec.Struct)


def pack(record: msgspec.Struct) -> bytes:
    return zlib.compress(json.dumps(msgspec.to_builtins(record)).encode(), level=1)


def unpack(blob: bytes | None, kind: type[T]) -> T:
    """Read a packed record. Without a blob, the record is empty."""
    return msgspec.convert(json.loads(zlib.decompress(blob)) if blob else {}, kind)
