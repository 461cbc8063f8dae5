"""Reading a source file, or finding why it has to be skipped."""

import errno
import os
import stat
import time
from typing import NamedTuple

from workbench.files.stamps import NEVER_EQUAL, lasting_signature
from workbench.files.walk import reason_of
from workbench.index.stored_tree import SourceEntry
from workbench.languages.language import Language
from workbench.languages.table import LANGUAGES, language_of

# A syntax tree takes some fifty times the memory of its source.
MAX_SOURCE_BYTES = 4 * 1024 * 1024
SNIFFED_BYTES = 8192
GONE = reason_of(OSError(errno.ENOENT, os.strerror(errno.ENOENT)))


class Source(NamedTuple):
    path: str
    entry: SourceEntry
    text: bytes = b""

    @property
    def language(self) -> Language:
        # Only a skipped script can have lost its `#!` line, and nothing of that is parsed.
        return language_of(self.path, self.text or None) or LANGUAGES[0]

    def digest(self) -> bytes:
        import hashlib

        checksum = hashlib.sha256(self.language.name.encode() + b"\0")
        checksum.update(self.text)
        return checksum.digest()[:16]


def read_source(path: str) -> Source:
    started = time.time_ns()
    try:
        # Since the walk, the name may have become a FIFO or a link that leads outside the roots.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            status = os.fstat(descriptor)
            readable = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_SOURCE_BYTES
            text = os.read(descriptor, status.st_size) if readable else b""
        finally:
            os.close(descriptor)
    except OSError as error:
        return Source(path, SourceEntry(NEVER_EQUAL, 0, False, skipped=reason_of(error)))
    skipped = _reason_to_skip(status, text)
    if not (skipped or language_of(path, text)):
        skipped = GONE  # a script that has just lost its `#!` line
    signature = lasting_signature(status, started)
    entry = SourceEntry(signature, status.st_size, status.st_nlink > 1, skipped=skipped)
    return Source(path, entry, b"" if skipped else text)


def _reason_to_skip(status: os.stat_result, text: bytes) -> str | None:
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    if status.st_size > MAX_SOURCE_BYTES:
        return f"too large: its size is over {MAX_SOURCE_BYTES >> 20} MiB"
    if b"\0" in text[:SNIFFED_BYTES]:
        return "binary content, or UTF-16"
    if b"\n" not in text and b"\r" in text.rstrip():
        return "its lines end in a bare CR, which the parsers do not take for a line break"
    return None
