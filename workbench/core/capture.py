"""Bounded buffers for output of any length."""


class HeadAndTail:
    """Keeps the start and the end of a stream, where the cause and the verdict stand."""

    def __init__(self, limit: int) -> None:
        self.dropped = 0
        self._half = limit // 2
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, chunk: bytes) -> None:
        room = self._half - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        if (excess := len(self._tail) - self._half) > 0:
            del self._tail[:excess]
            self.dropped += excess

    def value(self) -> bytes:
        gap = f"\n[... {self.dropped:,} bytes left out ...]\n".encode() if self.dropped else b""
        return bytes(self._head + gap + self._tail)


class LineSplitter:
    """Turns chunks into lines, keeping only the first `limit` bytes of each."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._partial = bytearray()

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = chunk.split(b"\n")
        if len(chunk) > self._limit:
            lines = [line[: self._limit] for line in lines]
        if lines:
            self._keep(lines[0])
            lines[0] = bytes(self._partial)
            self._partial.clear()
        self._keep(rest)
        return lines

    def finish(self) -> list[bytes]:
        """The last line, if no newline ended it."""
        lines = [bytes(self._partial)] if self._partial else []
        self._partial.clear()
        return lines

    def _keep(self, piece: bytes) -> None:
        self._partial += piece[: self._limit - len(self._partial)]
