"""How long each test took before, by which a test that hangs is ended early."""

import time
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from workbench.files import cache

LEAST_SECONDS = 60.0
TIMES_SLOWER = 20

_CACHE = "test-seconds-1"


class Pace:
    def __init__(self, root: Path, runner: str) -> None:
        self._root, self._runner = root, runner
        self._began: dict[str, float] = {}
        self._seconds: dict[str, float] = {}
        self.overdue: str | None = None
        """The first test that took too long, and by how much."""

    @cached_property
    def _recorded(self) -> dict[str, float]:
        return cache.load(self._root, _CACHE, dict[str, float]).get(self._runner, {})

    def note(self, running: Mapping[str, str]) -> None:
        """Take the tests that are running now. One with no recorded time is never overdue."""
        now = time.monotonic()
        self._began = {test: self._began.get(test, now) for test in running}
        self._seconds |= {test: now - began for test, began in self._began.items()}
        slow = [test for test in running if self._seconds[test] > LEAST_SECONDS]
        # A file that holds a new, slow test is no more overdue than that test.
        if self.overdue or not all(test in self._recorded for test in slow):
            return
        for test in slow:
            if self._seconds[test] > TIMES_SLOWER * self._recorded[test]:
                before = f"{self._recorded[test]:.0f} s" if self._recorded[test] > 1 else "a moment"
                self.overdue = (
                    f"{running[test]} was ended after {self._seconds[test]:.0f} s, "
                    f"and took {before} before."
                )

    def keep(self, begun: Iterable[str]) -> None:
        """Record the times of a run that came to its end."""
        times = {test: self._seconds.get(test, 0.0) for test in begun}
        entries = cache.load(self._root, _CACHE, dict[str, float])
        cache.save(self._root, _CACHE, entries | {self._runner: self._recorded | times})
