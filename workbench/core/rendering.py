"""Text for models and people. A tool yields lines of spans; printers decide how they look."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.core.text import printable

Role = Literal["path", "number", "name", "match", "dim", "good", "error", "warning", "info"]

_ANSI: dict[Role, str] = {
    "path": "35",
    "number": "32",
    "name": "1",
    "match": "1;31",
    "dim": "2",
    "good": "32",
    "error": "1;31",
    "warning": "33",
    "info": "36",
}


class Span(NamedTuple):
    """A piece of a line. A "path" is absolute here, and printed relative to the current folder."""

    text: str
    role: Role


Line = str | Sequence[str | Span]


def place(path: str, line: int | None = None, column: int | None = None) -> list[str | Span]:
    """Write `path:line:column`, as far as it is known."""
    spans: list[str | Span] = [Span(path, "path")]
    for number in (line, column):
        if number is not None:
            spans += [":", Span(str(number), "number")]
    return spans


def diagnostic_line(diagnostic: Diagnostic) -> Line:
    label = Span(f"{diagnostic.severity} {diagnostic.code}", diagnostic.severity)
    if diagnostic.path is None or (diagnostic.path in diagnostic.message and not diagnostic.line):
        return [label, ": ", diagnostic.message]
    where = place(diagnostic.path, diagnostic.line, diagnostic.column)
    return [*where, ": ", label, ": ", diagnostic.message]


def relative(path: str, cwd: str | Path) -> str:
    """Relative to the current folder, unless the two share next to nothing."""
    inside = os.path.join(cwd, "")
    if path.startswith(inside):
        return path[len(inside) :]
    if not os.path.isabs(path) or os.path.commonpath([path, cwd]) == "/":
        return path
    return os.path.relpath(path, cwd)


def print_lines(lines: Iterable[Line], cwd: Path, *, colour: bool = False) -> Iterator[str]:
    for line in lines:
        pieces = [line] if isinstance(line, str) else line
        yield "".join(_print_piece(piece, cwd, colour) for piece in pieces)


def _print_piece(piece: str | Span, cwd: Path, colour: bool) -> str:
    if isinstance(piece, str):
        return printable(piece.replace("\r\n", "\n"))
    text = relative(piece.text, cwd).replace("\n", "␊") if piece.role == "path" else piece.text
    return f"\x1b[{_ANSI[piece.role]}m{printable(text)}\x1b[0m" if colour else printable(text)
