"""The rows of a diff. They are laid out off the UI's thread, and coloured only when drawn."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Span, Text

from workbench.screens.diff.words import changed_stretches, counterparts, start_showing_change
from workbench.screens.highlighting import Highlighter
from workbench.screens.labels import Piece, Place, label
from workbench.screens.rows import Row
from workbench.service.diffs import FileChange

MAX_LINE_WIDTH = 1000
MAX_LAZILY_PARSED_LINES = 500

CHANGE_SIGNS: dict[str, Piece] = {
    "added": ("A ", "good"),
    "modified": ("M ", "warning"),
    "deleted": ("D ", "error"),
}
_STYLES = {"+": "added", "-": "removed"}


class Remark(NamedTuple):
    """Stands under its line, or with `removed_name` under the removed line that holds the name."""

    text: Text
    place: Place
    removed_name: str = ""


class FileListing:
    def __init__(self, change: FileChange) -> None:
        self.change = change
        self.number_width = len(str(max(len(change.before), len(change.after))))
        self._counterparts = counterparts(change.lines)
        self._highlighters: dict[bool, Highlighter] = {}

    def load_colours(self) -> None:
        """Loading a lexer, or parsing a long file, would be slow on the UI's thread."""
        for is_old in (True, False):
            self._highlighter(is_old=is_old)

    def gutter(self, position: int) -> Text:
        line = self.change.lines[position]
        number = line.old if line.sign == "-" else line.new
        mark = {"+": ("+", "good"), "-": ("-", "error")}.get(line.sign, " ")
        return label((f"{number:>{self.number_width}} ", "number"), mark)

    def code(self, position: int, room: int | None = None) -> Text:
        """Its start is left out if its first change would otherwise lie beyond the `room`."""
        line = self.change.lines[position]
        is_old, other = line.sign == "-", self._counterparts.get(position)
        start = 0
        if room and other is not None:
            start = start_showing_change(line.text, self.change.lines[other].text, room)
        end = start + MAX_LINE_WIDTH
        text = label(line.text[start:end], "…" if line.text[end:] else "")
        spans = [*self._highlighter(is_old=is_old).spans((line.old if is_old else line.new) - 1)]
        if other is not None:
            stretches = changed_stretches(line.text, self.change.lines[other].text)
            spans += (Span(*each, f"{_STYLES[line.sign]}-word") for each in stretches)
        for span in spans:
            text.stylize(span.style, max(0, span.start - start), max(0, span.end - start))
        if start:
            text = label(("…", "muted"), text)
        text.expand_tabs(4)
        return text

    def _highlighter(self, *, is_old: bool) -> Highlighter:
        if is_old not in self._highlighters:
            lines = self.change.before if is_old else self.change.after
            self._highlighters[is_old] = Highlighter(self.change.path, lines)
        return self._highlighters[is_old]


class DiffSpot(NamedTuple):
    file: FileListing
    position: int | None = None
    """Among the file's lines. None for its heading, a gap or a remark."""

    @property
    def style(self) -> str:
        sign = "" if self.position is None else self.file.change.lines[self.position].sign
        return _STYLES.get(sign, "none")


def size_label(added: int, removed: int) -> Text:
    return label((f"+{added:,}", "good"), " ", (f"-{removed:,}", "error"))


def first_place(change: FileChange) -> Place:
    changed = (line.new for line in change.lines if line.sign in _STYLES)
    return Place(change.path, max(1, next(changed, 1)))


def diff_rows(
    changes: Sequence[FileChange], shorten: Callable[[str], str], remarks: Sequence[Remark] = ()
) -> list[Row[DiffSpot]]:
    placed = _placed(changes, remarks)
    rows: list[Row[DiffSpot]] = []
    suffixes: set[str] = set()
    for change in changes:
        listing, suffix = FileListing(change), change.path.rpartition(".")[2]
        if (
            suffix not in suffixes
            or len(change.before) + len(change.after) > MAX_LAZILY_PARSED_LINES
        ):
            listing.load_colours()
            suffixes.add(suffix)
        rows += _file_rows(listing, shorten(change.path), placed[change.path])
    return rows


def _file_rows(
    listing: FileListing, name: str, remarks: dict[int | None, list[Remark]]
) -> Iterator[Row[DiffSpot]]:
    change, whole = listing.change, DiffSpot(listing)
    path, size = change.path, size_label(change.added, change.removed)

    def remark_rows(position: int | None) -> Iterator[Row[DiffSpot]]:
        for number, remark in enumerate(remarks.get(position, ())):
            text = label(" " * listing.number_width, remark.text)
            yield Row((path, position, number), text, whole, remark.place, depth=1)

    title = label(CHANGE_SIGNS[change.change], (name, "key"))
    yield Row(path, title, whole, first_place(change), size, fold="open")
    if change.note:
        yield Row((path, "note"), label((change.note, "muted")), whole, Place(path), depth=1)
    yield from remark_rows(None)
    for position, line in enumerate(change.lines):
        place = Place(path, max(1, line.new))
        if line.sign in "@\\":
            gap = partial(label, (f"{'⋯':>{listing.number_width}} {line.text}", "muted"))
            yield Row((path, position), gap, whole, place, depth=1)
        else:
            code, spot = partial(listing.code, position), DiffSpot(listing, position)
            yield Row((path, position), code, spot, place, depth=1)
        if position in remarks:
            yield from remark_rows(position)


def _placed(
    changes: Sequence[FileChange], remarks: Sequence[Remark]
) -> dict[str, dict[int | None, list[Remark]]]:
    placed: dict[str, dict[int | None, list[Remark]]] = defaultdict(lambda: defaultdict(list))
    for remark in remarks:
        path, position = _removal_of(remark.removed_name, changes) or _line_at(
            remark.place, changes
        )
        placed[path][position].append(remark)
    return placed


def _removal_of(name: str, changes: Sequence[FileChange]) -> tuple[str, int] | None:
    """The removed line that defined a name, or the added line right after it."""
    definition = re.compile(
        rf"\b(?:def|fn|func|function|class|struct|const|let|type)\b.*\b{re.escape(name)}\b"
    )
    for change in changes if name else ():
        for position, line in enumerate(change.lines):
            if line.sign == "-" and definition.search(line.text[:MAX_LINE_WIDTH]):
                following = change.lines[position + 1 : position + 2]
                return change.path, position + any(each.sign == "+" for each in following)
    return None


def _line_at(place: Place, changes: Sequence[FileChange]) -> tuple[str, int | None]:
    lines = next((change.lines for change in changes if change.path == place.path), [])
    at = (n for n, line in enumerate(lines) if line.new == place.line and line.sign in "+ ")
    return place.path, next(at, None)
