"""Which of some nested byte ranges is the innermost at an offset."""

from bisect import bisect_right
from typing import Generic, TypeVar

T = TypeVar("T")

_BEYOND = 1 << 62


class Nesting(Generic[T]):
    """`owners[bisect_right(bounds, offset)]` is `at`, for loops that cannot afford a call."""

    def __init__(self, outermost: T) -> None:
        self.bounds: list[int] = []
        self.owners = [outermost]
        self._open = [(_BEYOND, outermost)]

    def advance(self, offset: int) -> T:
        """Close the ranges that have ended, and give the one still open. Offsets only rise."""
        ranges = self._open
        while ranges[-1][0] <= offset:
            self.bounds.append(ranges.pop()[0])
            self.owners.append(ranges[-1][1])
        return ranges[-1][1]

    def open(self, start: int, end: int, owner: T) -> None:
        """Open a range, after `advance(start)`."""
        self.bounds.append(start)
        self.owners.append(owner)
        limit = self._open[-1][0]
        self._open.append((end if end < limit else limit, owner))

    def finish(self) -> None:
        self.advance(_BEYOND - 1)

    def at(self, offset: int) -> T:
        return self.owners[bisect_right(self.bounds, offset)]
