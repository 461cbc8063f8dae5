"""Changing what the grammar sees. Offsets and lines stay, so names are read from the original."""

from collections.abc import Iterable

_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(text: bytes) -> bytes:
    return text.translate(_BLANK)


def without(source: bytes, ranges: Iterable[tuple[int, int]]) -> bytes:
    text = bytearray(source)
    for start, end in ranges:
        text[start:end] = text[start:end].translate(_BLANK)
    return bytes(text)
