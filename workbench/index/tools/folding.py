"""Rows for a model: each file is named once, and what is long is folded into counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.core.rendering import Line, Span
from workbench.core.text import count

MAX_SHOWN_ROWS = 40
MAX_COUNTED_FILES = 15


class TextRow(NamedTuple):
    path: str
    line: int
    label: str | None
    """Left out where the row above has the same."""
    text: str
    heading: Line = ""


def by_file(rows: Sequence[TextRow], *, fold: bool) -> Iterator[Line]:
    shown = rows[:MAX_SHOWN_ROWS] if fold and len(rows) > MAX_SHOWN_ROWS + 5 else rows
    above = TextRow("", 0, None, "")
    for row in shown:
        if row.heading != above.heading:
            yield row.heading
        is_new_file = (row.heading, row.path) != (above.heading, above.path)
        if is_new_file:
            yield [Span(row.path, "path")]
        is_labelled = bool(row.label) if is_new_file else row.label != above.label
        label = f" [{row.label or 'top level'}]" if is_labelled else ""
        yield f"{row.line}{label} {row.text}"
        above = row
    if rest := Counter(row.path for row in rows[len(shown) :]):
        yield f"{rest.total():,} more, which `maxResults` or a file as `path` opens:"
        for path, number in list(rest.items())[:MAX_COUNTED_FILES]:
            yield [Span(path, "path"), f" ({number})"]
        if len(rest) > MAX_COUNTED_FILES:
            yield f"and {count(len(rest) - MAX_COUNTED_FILES, 'other file')}"
