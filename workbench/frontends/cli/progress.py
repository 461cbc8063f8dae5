"""A one-line progress bar on stderr, shown only on a terminal."""

import os
import sys
from typing import Self

from workbench.core.text import printable
from workbench.core.tool import Progress

BAR_CELLS = 24


class ProgressBar:
    def __init__(self) -> None:
        self._drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def clear(self) -> None:
        if self._drawn:
            self._draw("")

    def update(self, progress: Progress) -> None:
        if not sys.stderr.isatty():
            return
        line = printable(progress.message).replace("\n", " ")
        if progress.total and progress.done is not None:
            filled = BAR_CELLS * progress.done // progress.total
            bar = "█" * filled + "░" * (BAR_CELLS - filled)
            line = f"{bar} {progress.done:,}/{progress.total:,} {line}"
        self._draw(line[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1])

    def _draw(self, line: str) -> None:
        self._drawn = True
        sys.stderr.write(f"\r{line}\x1b[K")
        sys.stderr.flush()
