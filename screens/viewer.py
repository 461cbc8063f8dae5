"""Showing a source file with marks in it, or any other text, of any length."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Span, Text
from textual.geometry import Size
from textual.strip import Strip

from workbench.core.rendering import relative
from workbench.core.response import Response
from workbench.screens.labels import Piece, Place, label, paragraphs, problems
from workbench.screens.lines import Lines
from workbench.screens.requests import Channel, Requests
from workbench.service.preview import read_lines
from workbench.service.workbench import Call

if TYPE_CHECKING:
    from workbench.screens.highlighting import Highlighter

MAX_LINE_WIDTH = 1000
SIDEWAYS_STEP = 8


class MarkedRange(NamedTuple):
    """From 1, and up to but not including the end column."""

    line: int
    column: int
    end_line: int
    end_column: int
    style: str = "match"


@dataclass(frozen=True)
class Excerpt:
    place: Place
    marks: Sequence[MarkedRange] = ()
    span: tuple[int, int] | None = None
    """The lines of the whole item, which get a bar beside them."""
    note: Piece = ""
    remark: Sequence[Text] = ()
    """Stands under the place's line."""


@dataclass
class _Source:
    excerpt: Excerpt
    lines: list[str]
    highlighter: "Highlighter"
    drawn: dict[int, Text] = field(default_factory=dict)


class Viewer(Lines):
    def __init__(self, title: str, requests: Requests, *, id: str) -> None:
        super().__init__(title, id=id)
        self._title = title
        self._workbench = requests.workbench
        self._reading = Channel(requests, self)
        self._source: _Source | None = None
        self._text: Sequence[Text] = ()
        self._wrapped: list[Text] = []
        self._place: Place | None = None

    @property
    def place(self) -> Place | None:
        return self._place

    def say(self, lines: Sequence[Text]) -> None:
        self.show_text(self._title, ())
        self.set_notice(lines)

    def show_text(self, title: Piece, lines: Sequence[Text], place: Place | None = None) -> None:
        """Wrapped to the box. The same text again keeps its scroll position."""
        self._reading.cancel()
        self.set_title(title)
        self.set_notice(())
        if self._source or list(lines) != list(self._text):
            self._source, self._text, self._place = None, lines, place
            self._wrap()
            self.scroll_to(0, 0, animate=False, force=True)

    def show_file(self, excerpt: Excerpt) -> None:
        """The file is read anew each time, so it is never older than the marks."""
        known = self._source

        def read(call: Call) -> Response[_Source]:
            from workbench.screens.highlighting import Highlighter

            response = read_lines(self._workbench, excerpt.place.path, call)
            if (lines := response.data) is None:
                return Response(None, response.summary, response.diagnostics, response.suggestions)
            if known and known.excerpt.place.path == excerpt.place.path and known.lines == lines:
                highlighter = known.highlighter
            else:
                highlighter = Highlighter(excerpt.place.path, lines)
            highlighter.spans(excerpt.place.line - 1)
            return Response(_Source(excerpt, lines, highlighter), "")

        self._place = excerpt.place
        self._reading.start(read, partial(self._show_source, excerpt))

    def action_move(self, direction: str) -> None:
        sideways = {"left": -SIDEWAYS_STEP, "right": SIDEWAYS_STEP}.get(direction, 0)
        x, y = self.scroll_offset
        self.scroll_to(x + sideways, y + self.distance(direction), animate=False, force=True)

    def on_resize(self) -> None:
        self._wrap()
        if self._source:
            self._source.drawn.clear()
            self._scroll_to_excerpt(self._source)

    def render_line(self, y: int) -> Strip:
        x, row = self.scroll_offset.x, self.scroll_offset.y + y
        if row >= self.virtual_size.height:
            return self.strip(label()) if self.virtual_size.height else self.notice_line(y)
        if self._source is None:
            return self.strip(label(" ", self._wrapped[row]))
        above = min(self._source.excerpt.place.line, len(self._source.lines))
        if above <= row < above + len(self._wrapped):
            return self.strip(
                label(("   │ ", "muted"), self._wrapped[row - above]), "resting-cursor"
            )
        remark_above = len(self._wrapped) if row >= above else 0
        return self._source_line(self._source, row + 1 - remark_above, x)

    def _wrap(self) -> None:
        code = self._source.lines if self._source else []
        width = max(8, self.size.width - (7 if code else 3))
        self._wrapped = []
        for line in self._text:
            fits = line.cell_len <= width and "\t" not in line.plain
            self._wrapped += [line] if fits else line.wrap(self.app.console, width, tab_size=4)
        widest = min(MAX_LINE_WIDTH, max(map(len, code))) + 16 if code else 0
        self.virtual_size = Size(widest, len(code) + len(self._wrapped))
        self.refresh()

    def _show_source(self, excerpt: Excerpt, response: Response[_Source]) -> None:
        if (source := response.data) is None:
            self.say([*excerpt.remark, *problems(response)])
            return
        before, self._source, self._text = self._source, source, excerpt.remark
        path = relative(excerpt.place.path, self._workbench.roots.cwd)
        room = max(20, self.size.width - 12)
        path = path if len(path) <= room else f"…{path[-room:]}"
        self.set_title(f"{path}:{excerpt.place.line}", below=excerpt.note)
        self.set_notice(paragraphs("This file is empty.", "muted"))
        self._wrap()
        if before is None or before.excerpt != excerpt:
            self._scroll_to_excerpt(source)

    def _scroll_to_excerpt(self, source: _Source) -> None:
        place, height = source.excerpt.place, self.size.height
        first, last = source.excerpt.span or (place.line, place.line)
        spare_lines = height - (last - first + 1) - len(self._wrapped)
        lines_above = max(min(1, height // 4), spare_lines // 3)
        top = first - 1 - lines_above
        if place.line > top + height - 1:
            top = place.line - 1 - height // 3
        self.scroll_to(0, max(0, top), animate=False, force=True)

    def _source_line(self, source: _Source, number: int, x: int) -> Strip:
        excerpt = source.excerpt
        first, last = excerpt.span or (excerpt.place.line, excerpt.place.line)
        here = number == excerpt.place.line
        gutter = label(
            (f"{number:>{len(str(len(source.lines))) + 1}}", "name" if here else "number"),
            (" ┃ ", "path") if first <= number <= last else "   ",
        )
        if number not in source.drawn:
            source.drawn[number] = self._coloured(source, number)
        style, room = "resting-cursor" if here else "none", self.size.width - len(gutter)
        code = self.strip(source.drawn[number], style, x, max(1, room))
        return Strip.join([self.strip(gutter, style, 0, len(gutter)), code])

    def _coloured(self, source: _Source, number: int) -> Text:
        whole, cut = source.lines[number - 1], self._cut_at(source, number)
        text = label(
            whole[cut : cut + MAX_LINE_WIDTH], "…" if whole[cut + MAX_LINE_WIDTH :] else ""
        )
        stretches = list(source.highlighter.spans(number - 1))
        for mark in source.excerpt.marks:
            if mark.line <= number <= mark.end_line:
                start = mark.column - 1 if number == mark.line else len(whole) - len(whole.lstrip())
                end = mark.end_column - 1 if number == mark.end_line else len(whole)
                stretches.append(Span(start, end, mark.style))
        for start, end, style in stretches:
            if end > cut:
                text.stylize(style, max(0, start - cut), end - cut)
        text.expand_tabs(4)
        return label(("…", "muted"), text) if cut else text

    def _cut_at(self, source: _Source, number: int) -> int:
        """Where a line starts being shown. Only the place's is shifted, to bring it into view."""
        place, room = source.excerpt.place, max(24, self.size.width - 8)
        is_out_of_view = number == place.line and place.column > room - 10
        return place.column - room // 3 if is_out_of_view else 0
