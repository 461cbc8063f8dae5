"""The rows of a diff. They are laid out off the UI's thread, and coloured only when drawn."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from rich.cells import cell_len
from rich.text import Span, Text

from workbench.screens.diff.words import changed_stretches, counterparts, start_showing_change
from workbench.screens.highlighting import Highlighter
from workbench.screens.labels import Piece, Place, label
from workbench.screens.rows import Row
from workbench.service.diffs import DiffLine, FileChange
from workbench.service.review_files import ReviewFile

MAX_LINE_WIDTH = 1000
MAX_LAZILY_PARSED_LINES = 500

CHANGE_SIGNS: dict[str, Piece] = {
    "added": ("A ", "good"),
    "modified": ("M ", "warning"),
    "deleted": ("D ", "error"),
}
NEVER_RAN, KEPT, UNDONE = "○", "•", "↶"
_STYLES = {"+": "added", "-": "removed"}


class Remark(NamedTuple):
    """Stands under its line, or with `removed_name` under the removed line that holds the name."""

    text: Text
    place: Place
    removed_name: str = ""


class DiffLayout(NamedTuple):
    wrap_width: int = 0
    has_all_lines: bool = False
    hides_kept: bool = False


class FileListing:
    def __init__(self, file: ReviewFile, layout: DiffLayout) -> None:
        self.file, self.layout = file, layout
        change = self.change = file.change
        self.number_width = len(str(max(len(change.before), len(change.after))))
        self.gaps = [n for n, line in enumerate(change.lines) if n and line.sign == "@"]
        """The positions that part the hunks."""
        hidden = file.kept if layout.hides_kept else ()
        self.hunk_starts = {
            next((n for n in hunk if n in change.marks and n not in hidden), hunk.start)
            for hunk in change.hunks
        }
        self._counterparts = counterparts(change.lines)
        self._highlighters: dict[bool, Highlighter] = {}

    def load_colours(self) -> None:
        """Loading a lexer, or parsing a long file, would be slow on the UI's thread."""
        for is_old in (True, False):
            self._highlighter(is_old=is_old)

    def gutter(self, position: int) -> Text:
        line = self.change.lines[position]
        number = line.old if line.sign == "-" else line.new
        mark: Piece = {"+": ("+", "good"), "-": ("-", "error")}.get(line.sign, " ")
        state: Piece = " "
        if position in self.file.undone:
            state = (UNDONE, "muted")
        elif position in (self.file.unrun or ()):
            state = (NEVER_RAN, "warning")
        elif position in self.file.kept:
            state = (KEPT, "muted")
        if self.layout.hides_kept and position in self.file.kept:
            mark = " "
        return label(state, (f"{number:>{self.number_width}} ", "number"), mark)

    def unchanged(self, number: int) -> Text:
        """A line that lies between the hunks."""
        text = label(self.change.after[number - 1][:MAX_LINE_WIDTH])
        text.spans += self._highlighter(is_old=False).spans(number - 1)
        text.expand_tabs(4)
        return label((f" {number:>{self.number_width}}  ", "number"), text)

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
    near: int | None = None
    """The position that the row belongs with. None for the file as a whole."""
    left: int = 0
    """How many cells of a wrapped line the rows above it hold."""
    line: DiffLine | None = None

    @property
    def style(self) -> str:
        file = self.file.file
        if self.position is None or self.position in file.kept or self.position in file.undone:
            return "none"
        return _STYLES.get(file.change.lines[self.position].sign, "none")

    @property
    def hunk(self) -> range | None:
        hunks = self.file.change.hunks
        if self.near is None or not hunks:
            return None
        return hunks[min(bisect_right(self.file.gaps, self.near), len(hunks) - 1)]


def size_label(added: int, removed: int) -> Text:
    return label((f"+{added:,}", "good"), " ", (f"-{removed:,}", "error"))


def first_place(change: FileChange) -> Place:
    changed = (line.new for line in change.lines if line.sign in _STYLES)
    return Place(change.path, max(1, next(changed, 1)))


def diff_rows(
    files: Sequence[ReviewFile],
    shorten: Callable[[str], str],
    remarks: Sequence[Remark] = (),
    layout: DiffLayout = DiffLayout(),  # noqa: B008
) -> list[Row[DiffSpot]]:
    placed = _placed([file.change for file in files], remarks)
    rows: list[Row[DiffSpot]] = []
    suffixes: set[str] = set()
    folds = not all(file.group for file in files)
    for file in files:
        change = file.change
        listing, suffix = FileListing(file, layout), change.path.rpartition(".")[2]
        is_long = len(change.before) + len(change.after) > MAX_LAZILY_PARSED_LINES
        if is_long or suffix not in suffixes:
            listing.load_colours()
            suffixes.add(suffix)
        name = label(CHANGE_SIGNS[change.change], (shorten(change.path), "key"), state_label(file))
        size = label((f"{file.group} ", "muted"), size_label(change.added, change.removed))
        fold: Literal["open", "closed"] = "closed" if folds and file.group else "open"
        rows.append(Row(change.path, name, DiffSpot(listing), first_place(change), size, fold=fold))
        rows += _file_rows(listing, placed[change.path])
    return rows


def state_label(file: ReviewFile) -> Piece:
    if file.is_undone:
        return (f" {UNDONE} undone", "muted")
    if file.is_reviewed:
        return (f" {KEPT} reviewed", "muted")
    return (f" {NEVER_RAN} {len(file.unrun):,} never ran", "warning") if file.unrun else ""


def _file_rows(
    listing: FileListing, remarks: dict[int | None, list[Remark]]
) -> Iterator[Row[DiffSpot]]:
    """The rows' keys outlast edits elsewhere in the file, so that a cursor stays on its line."""
    change, file, layout = listing.change, listing.file, listing.layout
    path, whole = change.path, DiffSpot(listing)
    room = max(10, layout.wrap_width - listing.number_width - 4)

    def remark_rows(position: int | None) -> Iterator[Row[DiffSpot]]:
        for remark in remarks.get(position, ()):
            text = label(" " * listing.number_width, remark.text)
            spot = DiffSpot(listing, near=position)
            yield Row((path, remark.place, text.plain), text, spot, remark.place, depth=1)

    def between(first: int, end: int, near: int) -> Iterator[Row[DiffSpot]]:
        for number in range(first, end):
            text = partial(listing.unchanged, number)
            line = DiffLine(" ", change.after[number - 1], 0, number)
            spot = DiffSpot(listing, near=near, line=line)
            yield Row((path, "between", number), text, spot, Place(path, number), depth=1)

    if change.note:
        yield Row((path, "note"), label((change.note, "muted")), whole, Place(path), depth=1)
    yield from remark_rows(None)
    following, has_all = 1, layout.has_all_lines and file.versions.after.content
    for position, line in enumerate(change.lines):
        place, spot = Place(path, max(1, line.new)), DiffSpot(listing, near=position)
        key = (path, change.marks.get(position) or (line.sign, line.old))
        if has_all:
            yield from between(following, line.new, position)
            following = line.new + (line.sign in "+ ")
        if line.sign in "@\\":
            words = line.text or file.names.get(spot.hunk or range(0), "")
            gap = label((f"{'⋯':>{listing.number_width}} {words}", "muted"))
            yield from () if has_all and not line.text else [Row(key, gap, spot, place, depth=1)]
        elif not (layout.hides_kept and line.sign == "-" and position in file.kept):
            code = partial(listing.code, position)
            yield Row(key, code, DiffSpot(listing, position, position, line=line), place, depth=1)
            width = cell_len(line.text[:MAX_LINE_WIDTH].expandtabs(4)) if layout.wrap_width else 0
            for left in range(room, width, room):
                spot = DiffSpot(listing, position, position, left, line)
                yield Row((key, left), code, spot, place, depth=1)
        if position in remarks:
            yield from remark_rows(position)
    if has_all and change.lines:
        yield from between(following, len(change.after) + (change.after[-1:] != [""]), position)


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
