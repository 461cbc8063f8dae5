"""Counting every match that ast-grep prints, and keeping those that come first."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container
from operator import itemgetter
from pathlib import Path

import msgspec

from workbench.search.structural.matches import NodeRange, to_match
from workbench.search.structural.model import StructuralMatch

MAX_RAW_BYTES = 20_000
"""A longer line of JSON is not kept as it is."""
MAX_UNDECODED_BYTES = 2_000
"""A line up to this long may wait as it is until it proves to be on the page."""
MAX_SURPLUS_MATCHES = 5000
"""Kept beyond the page before they are sorted and dropped."""


class _File(msgspec.Struct):
    file: str


class _Heading(_File, rename="camel"):
    range: NodeRange
    rule_id: str = ""
    severity: str = ""


_file_of = msgspec.json.Decoder(_File).decode
_heading_of = msgspec.json.Decoder(_Heading).decode

_Key = tuple[str, int, int, str]
_Kept = tuple[_Key, bytes | None, StructuralMatch | None]


class Collector:
    def __init__(self, cwd: Path, wanted: int, *, rules: bool, keep_raw: bool) -> None:
        self.per_file: Counter[str] = Counter()
        self.severities: Counter[str] = Counter()
        self.unreadable_output = False
        self.paths: dict[str, str] = {}
        """Absolute paths, by the name that ast-grep prints."""
        self.in_one_piece: Container[str] = ()
        """Files of one language: ast-grep prints their matches together, and in order."""
        self._cwd = cwd
        self._wanted = wanted
        self._rules = rules
        self._keep_raw = keep_raw
        self._kept: list[_Kept] = []
        self._last: _Key | None = None

    def feed(self, lines: list[bytes]) -> None:
        try:
            self._feed(lines)
        except msgspec.DecodeError:
            self.unreadable_output = True

    def _feed(self, lines: list[bytes]) -> None:
        start = 0
        while start < len(lines):
            if self._rules or (name := _file_of(lines[start]).file) not in self.in_one_piece:
                self._take(lines[start])
                start += 1
                continue
            # Most matches only need counting, and that needs no decoding.
            end = len(lines)
            if _file_of(lines[-1]).file != name:
                end = bisect_left(lines, True, start, key=lambda line: _file_of(line).file != name)
            room = self._wanted - self.per_file[name]
            if self._last and self.paths[name] > self._last[0]:
                room = 0
            taken = lines[start : min(end, start + max(0, room))]
            for line in taken:
                self._take(line)
            self.per_file[name] += end - start - len(taken)
            start = end

    def _take(self, line: bytes) -> None:
        heading = _heading_of(line)
        self.per_file[heading.file] += 1
        self.severities[heading.severity] += 1
        path = self.paths.get(heading.file) or str(self._cwd / heading.file)
        span = heading.range.byte_offset
        key = (path, span.start, -span.end, heading.rule_id)
        if self._last and key > self._last:
            return
        # Until the page is full, matches are read at once: ast-grep is still at work meanwhile.
        if len(line) <= MAX_UNDECODED_BYTES and (self._last or len(self._kept) >= self._wanted):
            self._kept.append((key, line, None))
        else:
            raw = line if self._keep_raw and len(line) <= MAX_RAW_BYTES else None
            self._kept.append((key, raw, to_match(line, path, from_rule=self._rules)))
        if len(self._kept) >= self._wanted + min(self._wanted, MAX_SURPLUS_MATCHES):
            self._trim()
            self._last = self._kept[-1][0]

    def _trim(self) -> None:
        self._kept.sort(key=itemgetter(0))
        del self._kept[self._wanted :]

    def page(self, offset: int) -> list[tuple[StructuralMatch, bytes | None]]:
        """Each match with its line of JSON, where that was kept."""
        self._trim()
        return [
            (match or to_match(raw or b"", key[0], from_rule=self._rules), raw)
            for key, raw, match in self._kept[offset:]
        ]
