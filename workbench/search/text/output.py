"""Reading rg's output: count all of it, and keep the files that come first by name.

Files arrive in any order, each as one block that an empty line ends:

    PATH NUL LINE:COLUMN:OFFSET:TEXT
    LINE-OFFSET-TEXT OF A CONTEXT LINE
"""

import os
import re
from bisect import insort
from collections.abc import Iterator
from itertools import islice

from workbench.search.text.command import MAX_MATCHES_PER_FILE

MATCH_ROW = re.compile(rb"(\d+):(\d+):(\d+):")
CONTEXT_ROW = re.compile(rb"(\d+)-(\d+)-")
_BINARY_NOTICE = b"WARNING: stopped searching binary file"


class FileBlock:
    def __init__(self, name: str) -> None:
        self.name = name
        self.matches = 0
        self.rows: list[bytes] = []


class FileBlocks:
    def __init__(self, wanted: int, context: int) -> None:
        self.total = 0
        self.files = 0
        self.cut_short: dict[str, str] = {}
        self.first: list[FileBlock] = []
        """In order of name, and just enough of them to hold `wanted` matches."""
        self._wanted = wanted
        self._context = context
        self._held = 0
        self._heading = b""
        self._block: FileBlock | None = None

    def feed(self, lines: list[bytes]) -> None:
        if b"\r" in lines:  # the empty line under --crlf, when rg runs on one thread
            lines = [b"" if line == b"\r" else line for line in lines]
        start = 0
        while start < len(lines):
            if self._block is None:
                # A file's name may hold newlines, so the heading lasts until its NUL.
                name, found, lines[start] = lines[start].partition(b"\0")
                if not found:
                    self._heading += name + b"\n"
                    start += 1
                    continue
                self._block = FileBlock(os.fsdecode(self._heading + name))
                self._heading = b""
            try:
                end = lines.index(b"", start)
            except ValueError:
                self._add(self._block, lines[start:])
                return
            self._add(self._block, lines[start:end])
            self.end_block()
            start = end + 1

    def end_block(self) -> None:
        block, self._block = self._block, None
        if block is None:
            return
        self.total += block.matches
        self.files += 1
        if block.matches >= MAX_MATCHES_PER_FILE:
            self.cut_short[block.name] = f"counting ends at {MAX_MATCHES_PER_FILE:,} matching lines"
        insort(self.first, block, key=lambda each: each.name)
        self._held += block.matches
        while self._held - self.first[-1].matches >= self._wanted:
            self._held -= self.first.pop().matches

    def page(self, offset: int) -> Iterator[tuple[FileBlock, list[int]]]:
        """The files of the page, each with the positions of the page's matches among its rows."""
        passed = 0
        for block in self.first:
            if passed + block.matches > offset:
                positions = (i for i, row in enumerate(block.rows) if MATCH_ROW.match(row))
                yield block, list(islice(positions, max(0, offset - passed), self._wanted - passed))
            passed += block.matches

    def _add(self, block: FileBlock, rows: list[bytes]) -> None:
        last = rows[-1] if rows else b""
        if _BINARY_NOTICE in last and not (MATCH_ROW.match(last) or CONTEXT_ROW.match(last)):
            self.cut_short[block.name] = "it turns binary after a match; name it to search it all"
            rows.pop()
        if block.matches < self._wanted + self._context:
            block.rows += rows
        if self._context:
            block.matches += sum(1 for row in rows if MATCH_ROW.match(row))
        else:
            block.matches += len(rows)
