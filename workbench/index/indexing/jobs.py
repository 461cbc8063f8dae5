"""The parsing work that a worker process does, and that small batches do in place."""

import gc
import marshal
import sys
from typing import IO

import msgspec

from workbench.index.storage.fingerprint import fingerprint
from workbench.index.storage.rows import encode_rows
from workbench.languages.table import language_named


class ParseJob(msgspec.Struct, array_like=True):
    language: str
    source: bytes
    uses_of: str | None = None
    """Find this name's uses, instead of extracting the rows to store."""


def perform(job: ParseJob) -> object:
    """Parse a file into rows or a list of uses, or say in a string why that failed."""
    from workbench.index.parsing.extract import extract, find_uses

    language = language_named(job.language)
    assert language
    try:
        if job.uses_of is None:
            return encode_rows(extract(language, job.source))
        return find_uses(language, job.source, job.uses_of)
    except Exception as error:  # noqa: BLE001
        return f"could not be parsed: {type(error).__name__}: {str(error)[:200]}"


def send(stream: IO[bytes], message: object) -> None:
    """Write one message. marshal only frames it, and is built in, so it costs no import."""
    marshal.dump(msgspec.msgpack.encode(message), stream)
    stream.flush()


def _serve() -> None:
    """Do the parent's jobs, until EOFError tells that it is gone."""
    import workbench.index.parsing.extract  # noqa: F401

    # Extraction makes many short-lived objects and next to no cycles.
    gc.set_threshold(200_000)
    send(sys.stdout.buffer, fingerprint())
    while True:
        jobs = msgspec.msgpack.decode(marshal.load(sys.stdin.buffer), type=list[ParseJob])
        send(sys.stdout.buffer, [perform(job) for job in jobs])


if __name__ == "__main__":
    _serve()
