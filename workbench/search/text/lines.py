"""Turning rg's rows into matches, with columns in characters and long lines cut around the hit."""

import codecs
import os
from collections.abc import Iterator
from functools import cache

from workbench.core.cancel import CancelToken
from workbench.core.text import LINE_WIDTH, around
from workbench.search.text.command import MAX_PREVIEW_BYTES
from workbench.search.text.model import TextMatch
from workbench.search.text.output import CONTEXT_ROW, MATCH_ROW

CHUNK_BYTES = 1 << 20
WINDOW_BYTES = 4 * (LINE_WIDTH + 2)


def matches_at(
    path: str, rows: list[bytes], positions: list[int], context: int, cancel: CancelToken
) -> Iterator[tuple[TextMatch, int]]:
    """Each match, with the position of its hit in its `text`."""
    nearby = cache(lambda position: _numbered(rows[position])) if context else None
    for position in positions:
        line, byte_column, offset, text = rows[position].split(b":", 3)
        hit = int(byte_column) - 1
        if len(text) < MAX_PREVIEW_BYTES:
            column = len(text[:hit].decode(errors="replace")) + 1
            shown, start = _cut(text.removesuffix(b"\r").decode(errors="replace"), column - 1)
        else:
            column, (shown, start) = _from_file(path, int(offset), hit, cancel)
        match = TextMatch(path, int(line), column, column, shown)
        if nearby:
            span = range(max(0, position - context), min(len(rows), position + context + 1))
            for number, other in map(nearby, span):
                if 0 < abs(number - match.line) <= context:
                    (match.before if number < match.line else match.after).append(other)
        yield match, start


def _cut(line: str, hit: int) -> tuple[str, int]:
    if len(line) <= LINE_WIDTH:
        return line, hit
    start = max(0, min(hit - LINE_WIDTH // 2, len(line) - LINE_WIDTH))
    return around(line, hit + 1), hit - start + bool(start)


def _numbered(row: bytes) -> tuple[int, str]:
    prefix = MATCH_ROW.match(row) or CONTEXT_ROW.match(row)
    if prefix is None:
        return 0, ""
    text = row[prefix.end() :].removesuffix(b"\r").decode(errors="replace")
    return int(prefix[1]), around(text, 1)


def _from_file(
    path: str, line_offset: int, hit: int, cancel: CancelToken
) -> tuple[int, tuple[str, int]]:
    """The column and the surroundings of a hit in a line that may not fit in memory."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    column, before, after = 1, "", b""
    for chunk in _as_rg_reads(path, line_offset, min(hit + WINDOW_BYTES, CHUNK_BYTES)):
        cancel.check()
        text = decoder.decode(chunk[:hit], final=hit <= len(chunk))
        column += len(text)
        before = (before + text)[-LINE_WIDTH - 1 :]
        after += chunk[hit : hit + WINDOW_BYTES]
        hit = max(0, hit - len(chunk))
        if len(after) >= WINDOW_BYTES:
            break
    rest = after.partition(b"\n")[0].removesuffix(b"\r").decode(errors="replace")
    return column, _cut(before + rest, len(before))


def _as_rg_reads(path: str, offset: int, size: int) -> Iterator[bytes]:
    """Convert a text to what rg's offsets count: UTF-8, without a byte order mark."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        mark = file.read(3)
        chunks = iter(lambda: file.read(size), b"")
        if mark[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            file.seek(0)
            for chunk in map(str.encode, codecs.iterdecode(chunks, "utf-16", "replace")):
                yield chunk[offset:]
                offset = max(0, offset - len(chunk))
        else:
            file.seek(offset + (3 if mark == codecs.BOM_UTF8 else 0))
            yield from chunks
