"""Writing to a terminal or a pipe."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from workbench.core.rendering import Line, print_lines


def write_lines(lines: Iterable[Line], cwd: Path, stream: TextIO) -> None:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text = "".join(f"{line}\n" for line in print_lines(lines, cwd, colour=colour))
    write_bytes(text.encode(), stream)


def write_bytes(content: bytes, stream: TextIO) -> None:
    """A reader that has left, as `head` does, is no error."""
    try:
        stream.buffer.write(content)
        stream.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
