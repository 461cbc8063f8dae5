"""Tree-sitter counts bytes; people count characters."""

import codecs
from functools import cached_property

from tree_sitter import Node

_BLOCK = 512


class SourceText:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.is_ascii = source.isascii()
        self.raw = source.decode("latin-1")
        """One character a byte, so that offsets index it. `readable` mends a piece of it."""

    def of(self, node: Node) -> str:
        piece = self.raw[node.start_byte : node.end_byte]
        return piece if self.is_ascii else readable(piece)

    def column(self, offset: int, byte_column: int) -> int:
        if self.is_ascii:
            return byte_column + 1
        line_start = offset - byte_column
        if line_start == 0 and offset and self.source.startswith(codecs.BOM_UTF8):
            line_start = len(codecs.BOM_UTF8)
        if byte_column <= _BLOCK:
            return self._characters(line_start, offset) + 1
        return self._characters_before(offset) - self._characters_before(line_start) + 1

    def _characters(self, start: int, end: int) -> int:
        return len(self.source[start:end].decode(errors="replace"))

    def _characters_before(self, offset: int) -> int:
        start, characters = self._checkpoints[offset // _BLOCK]
        return characters + self._characters(start, offset)

    @cached_property
    def _checkpoints(self) -> list[tuple[int, int]]:
        """Count the characters before each block, so that a minified line is counted once."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        checkpoints, characters = [], 0
        for start in range(0, len(self.source) + 1, _BLOCK):
            checkpoints.append((start - len(decoder.getstate()[0]), characters))
            characters += len(decoder.decode(self.source[start : start + _BLOCK]))
        return checkpoints


def readable(raw: str) -> str:
    return raw if raw.isascii() else raw.encode("latin-1").decode(errors="replace")
