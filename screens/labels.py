"""Making styled text of what users and programs wrote, so that it stays text."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from rich.text import Text

from workbench.core.diagnostics import Diagnostic, Severity
from workbench.core.rendering import relative
from workbench.core.response import Response
from workbench.core.text import printable

Piece = str | tuple[str, str] | Text
"""Plain text, or text and a style from `themes.styles_of`."""

SEVERITY_SIGNS: dict[Severity, str] = {"error": "✗", "warning": "!", "info": "i"}


class Place(NamedTuple):
    path: str
    line: int = 1
    column: int = 1

    def shown(self, cwd: Path) -> str:
        return f"{relative(self.path, cwd)}:{self.line}:{self.column}"


def label(*pieces: Piece) -> Text:
    """One line. Each character keeps its position."""
    text = Text(end="")
    for piece in pieces:
        if isinstance(piece, Text):
            text.append_text(piece)
        else:
            words, style = (piece, None) if isinstance(piece, str) else piece
            text.append(printable(words).replace("\n", "␊"), style)
    return text


def paragraphs(text: str, style: str = "") -> list[Text]:
    return [label((line, style)) for line in text.replace("\r\n", "\n").split("\n")]


def sign(severity: Severity) -> Piece:
    return (f"{SEVERITY_SIGNS[severity]} ", severity)


def explained(diagnostic: Diagnostic) -> list[Text]:
    first, *rest = paragraphs(diagnostic.for_a_person)
    heading = label(sign(diagnostic.severity), (diagnostic.code, diagnostic.severity), "  ", first)
    return [heading, *rest]


def problems(response: Response[Any]) -> list[Text]:
    """Why there is nothing to show, and what to try."""
    lines = [line for diagnostic in response.diagnostics for line in explained(diagnostic)]
    for suggestion in response.suggestions:
        lines += paragraphs(f"→ {suggestion}", "muted")
    return lines


def headline(diagnostic: Diagnostic) -> Text:
    return label(sign(diagnostic.severity), diagnostic.for_a_person.partition("\n")[0])


def duration(milliseconds: float) -> str:
    if milliseconds < 1000:
        return f"{milliseconds:.0f} ms"
    minutes, seconds = divmod(milliseconds / 1000, 60)
    return f"{minutes:.0f} min {seconds:.0f} s" if minutes else f"{seconds:.1f} s"


def age(moment: float) -> str:
    seconds = time.time() - moment
    units = (("d", 86_400), ("h", 3600), ("m", 60))
    return next((f"{seconds // size:.0f}{unit}" for unit, size in units if seconds >= size), "now")


def clock(moment: float) -> str:
    today = time.localtime(moment)[:3] == time.localtime()[:3]
    return time.strftime("%H:%M:%S" if today else "%b %d %H:%M", time.localtime(moment))
