"""A list or tree of any length, whose cursor stays on its row when the rows are replaced."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from workbench.screens.keys import key
from workbench.screens.labels import Piece, Place, label
from workbench.screens.lines import Lines

T = TypeVar("T")

MAX_INDENT_DEPTH = 12
MAX_UNCUT_ASIDE_WIDTH = 9
MAX_NARROW_WIDTH = 44


@dataclass(slots=True)
class Row(Generic[T]):
    key: Hashable
    text: Text | Callable[[], Text]
    """A function is called only when the row is drawn."""
    value: T | None = None
    place: Place | None = None
    aside: Piece | Callable[[], Text] = ""
    depth: int = 0
    fold: Literal["open", "closed"] | None = None
    """How it starts out, if it can hide the deeper rows that follow it."""
    words: str = ""
    """What a filter looks in, where that is not its text."""
    continues: bool = False
    """It is the second line of the row before it, so the cursor does not stop on it."""


class _Cursor(NamedTuple):
    position: int
    key: Hashable


class RowList(Lines, Generic[T]):
    BINDINGS = [
        key("enter", "choose", None, "Open or follow the row"),
        key("space", "toggle_fold", None, "Fold or unfold the row"),
    ]

    @dataclass
    class ListEvent(Message):
        rows: Lines

        @property
        def control(self) -> Lines:
            return self.rows

    class Moved(ListEvent):
        """The user moved the cursor."""

    class Chosen(ListEvent):
        pass

    class Unfolded(ListEvent):
        pass

    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(title, id=id)
        self.rows: Sequence[Row[T]] = ()
        self.shown: list[Row[T]] = []
        self.cursor = 0
        self.keeps_cursor = True
        """Whether the cursor shows while the focus is elsewhere."""
        self.indents = True
        self.asides_give_way = True
        """Whether a long aside is cut before the row's own text is."""
        self.filter_text = ""
        self._opened: dict[Hashable, bool] = {}
        self._has_folds = False

    @property
    def current(self) -> Row[T] | None:
        return self.shown[self.cursor] if self.shown else None

    @property
    def value(self) -> T | None:
        return self.current.value if self.current else None

    @property
    def place(self) -> Place | None:
        return self.current.place if self.current else None

    def show(self, rows: Sequence[Row[T]], *, keep: bool = False) -> None:
        """`keep` is for the same list anew: the cursor and the folds stay."""
        before = _Cursor(self.cursor, self.current.key) if keep and self.current else None
        if not (self.has_focus or self.keeps_cursor or self.scroll_y or self.cursor > self._top()):
            # A cursor that nobody sees or has moved must not drag the first rows out of view.
            before = None
        if not keep:
            self._opened = {}
        self.rows = rows
        self._has_folds = any(row.fold for row in rows)
        self._lay_out()
        if before is None:
            self._put_cursor(self._top())
            return
        moved = next((n for n, r in enumerate(self.shown) if r.key == before.key), before.position)
        self.cursor = max(0, min(moved, len(self.shown) - 1))
        if self.scroll_y and self.cursor != before.position:
            self.scroll_to_line(self.scroll_offset.y + self.cursor - before.position)

    def say(self, lines: Sequence[Text]) -> None:
        self.set_notice(lines)
        self.show(())

    def select(self, wanted: Hashable) -> bool:
        """Put the cursor on a row, unfolding the way to it."""
        position = next((n for n, row in enumerate(self.rows) if row.key == wanted), None)
        if position is None:
            return False
        depth = self.rows[position].depth
        for row in reversed(self.rows[:position]):
            if row.depth < depth:
                depth, self._opened[row.key] = row.depth, True
        self._lay_out()
        position = next((n for n, row in enumerate(self.shown) if row.key == wanted), None)
        self._put_cursor(self.cursor if position is None else position)
        return position is not None

    def is_open(self, row: Row[T]) -> bool:
        return self._opened.get(row.key, row.fold == "open" or bool(self.filter_text))

    def set_filter(self, text: str) -> None:
        """Only the rows that hold every word stay, with those above and below them in the tree."""
        self.filter_text, self._opened = text.strip(), {}
        self._lay_out()
        words = self.filter_text.lower().split()
        self._move_to(next((n for n, row in enumerate(self.shown) if _holds(row, words)), 0))

    def action_move(self, direction: str) -> None:
        if (row := self.current) is None:
            return
        if direction == "right" and not row.fold:
            return
        toggling = "left" if self.is_open(row) else "right"
        if row.fold and direction == toggling:
            self.action_toggle_fold()
        elif direction == "left":
            above = (n for n in range(self.cursor, -1, -1) if self.shown[n].depth < row.depth)
            self._move_to(next(above, self.cursor))
        else:
            position = self.cursor + (self.distance(direction) or 1)
            is_skipped = self.cursor < position < len(self.shown) and self.shown[position].continues
            self._move_to(position + 1 if is_skipped else position)

    def action_choose(self) -> None:
        if self.value is None:
            self.action_toggle_fold()
        else:
            self.post_message(self.Chosen(self))

    def action_toggle_fold(self) -> None:
        if (row := self.current) and row.fold:
            self._opened[row.key] = not self.is_open(row)
            self._lay_out()
            if self.is_open(row):
                self.post_message(self.Unfolded(self))

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot is None or (position := spot.y + self.scroll_offset.y) >= len(self.shown):
            return
        self._move_to(position)
        row = self.shown[position]
        if row.fold and (row.value is None or spot.x <= 2 + 2 * min(row.depth, MAX_INDENT_DEPTH)):
            self.action_toggle_fold()
        elif event.chain == 2:
            self.action_choose()

    def on_resize(self) -> None:
        self._put_cursor(self.cursor)

    def render_line(self, y: int) -> Strip:
        if self.filter_text and not self.shown:
            return self.strip(label((" Nothing fits the filter." * (y == 0), "muted")))
        if not self.shown:
            return self.notice_line(y)
        position = y + self.scroll_offset.y
        if position >= len(self.shown):
            return self.strip(label())
        row = self.shown[position]
        is_current = self.cursor == (position - 1 if row.continues else position)
        at_cursor = is_current and (self.has_focus or self.keeps_cursor)
        arrow = ("▾ " if self.is_open(row) else "▸ ") if row.fold else "  " * self._has_folds
        line = label(
            ("▌", "path" if self.has_focus else "muted") if at_cursor else " ",
            "  " * min(row.depth, MAX_INDENT_DEPTH) if self.indents else "",
            (arrow, "muted"),
            row.text if isinstance(row.text, Text) else row.text(),
        )
        style = ("cursor" if self.has_focus else "resting-cursor") if at_cursor else "none"
        aside, width = label(row.aside() if callable(row.aside) else row.aside), self._width() - 1
        line.expand_tabs(4)
        aside = _given_way(aside, line, width) if self.asides_give_way else aside
        line.truncate(max(1, width - aside.cell_len - bool(aside)), overflow="ellipsis", pad=True)
        return self.strip(label(line, " ", aside) if aside else line, style)

    def _top(self) -> int:
        return next((n for n, row in enumerate(self.shown) if row.value is not None), 0)

    def _width(self) -> int:
        return self.scrollable_content_region.width

    def _lay_out(self) -> None:
        self.shown = []
        hidden_below = None
        for row in _matching(self.rows, self.filter_text):
            if hidden_below is None or row.depth <= hidden_below:
                self.shown.append(row)
                hidden_below = row.depth if row.fold and not self.is_open(row) else None
        self.virtual_size = Size(0, len(self.shown))
        self.refresh()

    def _move_to(self, position: int) -> None:
        self._put_cursor(position)
        self.post_message(self.Moved(self))

    def _put_cursor(self, position: int) -> None:
        self.refresh_lines(self.cursor, 2)
        self.cursor = max(0, min(position, len(self.shown) - 1))
        if self.current and self.current.continues:
            self.cursor -= 1
        height = self.size.height
        margin = min(2, max(0, height - 1) // 2)
        least_top, most_top = self.cursor + margin + 1 - height, self.cursor - margin
        top = min(max(self.scroll_offset.y, least_top), most_top)
        self.scroll_to_line(top if height else 0)
        self.refresh_lines(self.cursor, 2)

    def scroll_to_line(self, line: int) -> None:
        self.scroll_to(y=max(0, line), animate=False, force=True)


def _given_way(aside: Text, line: Text, width: int) -> Text:
    """A long aside is cut from its start, or left out."""
    room = max(width - line.cell_len - 2, width // 4 if width > MAX_NARROW_WIDTH else 0)
    if len(aside) <= max(room, MAX_UNCUT_ASIDE_WIDTH):
        return aside
    tail = aside[len(aside) - room + 1 :]
    return label(("…", "muted"), tail) if room >= MAX_UNCUT_ASIDE_WIDTH else label()


def _holds(row: Row[T], words: list[str]) -> bool:
    text = row.words or (row.text if isinstance(row.text, Text) else row.text()).plain
    return all(word in text.lower() for word in words)


def _matching(rows: Sequence[Row[T]], filter_text: str) -> Iterator[Row[T]]:
    words = filter_text.lower().split()
    if not words:
        yield from rows
        return
    above: list[Row[T]] = []
    matched_depth = None
    for row in rows:
        if matched_depth is not None and (row.depth > matched_depth or row.continues):
            yield row
            continue
        above = [each for each in above if each.depth < row.depth]
        matched_depth = row.depth if not row.continues and _holds(row, words) else None
        if matched_depth is None:
            above.append(row)
        else:
            yield from (*above, row)
            above = []
