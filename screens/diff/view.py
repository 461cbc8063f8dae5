"""The box that shows a diff of any length."""

from collections.abc import Sequence

from textual.strip import Strip

from workbench.screens.diff.listing import DiffSpot
from workbench.screens.labels import label
from workbench.screens.rows import Row, RowList

SIDEWAYS_STEP = 8


class DiffView(RowList[DiffSpot]):
    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(title, id=id)
        self.keeps_cursor = self.indents = False
        self.range_start: int | None = None
        """Where a range of rows begins, which ends at the cursor."""
        self._left: int | None = None
        """Until the user scrolls sideways, each line is moved so that its change shows."""

    @property
    def path(self) -> str | None:
        return self.value.file.change.path if self.value else None

    def has_file(self, path: str) -> bool:
        return any(row.key == path for row in self.rows)

    def scroll_to_file(self, path: str, line: int = 0) -> None:
        """To its heading, or to the first of its lines from `line` on."""
        self.select(path)
        if line and self.current and not self.is_open(self.current):
            self.action_toggle_fold()
        spots = enumerate(row.value for row in self.shown)
        own = (n for n, spot in spots if spot and spot.file.change.path == path)
        heading = next(own, None)
        if heading is None:
            return
        below = (n for n in own if (place := self.shown[n].place) and place.line >= line)
        self._put_cursor(next(below, heading) if line else heading)
        is_near = self.cursor - heading < self.size.height * 2 // 3
        self.scroll_to_line(heading if is_near else self.cursor - self.size.height // 3)
        self.refresh()

    def show(self, rows: Sequence[Row[DiffSpot]], *, keep: bool = False) -> None:
        self._left = self._left if keep else None
        super().show(rows, keep=keep)

    def action_move(self, direction: str) -> None:
        if direction in ("left", "right") and not (self.current and self.current.fold):
            step = SIDEWAYS_STEP if direction == "right" else -SIDEWAYS_STEP
            self._left = max(0, (self._left or 0) + step)
            self.refresh()
        else:
            super().action_move(direction)

    def render_line(self, y: int) -> Strip:
        position = y + self.scroll_offset.y
        spot = self.shown[position].value if position < len(self.shown) else None
        if spot and spot.line and spot.position is None:
            is_current = position == self.cursor and self.has_focus
            return self.strip(
                label(("▌" if is_current else " ", "path"), spot.file.unchanged(spot.line.new))
            )
        if spot is None or spot.position is None:
            return super().render_line(y)
        ends = sorted((self.cursor, self.cursor if self.range_start is None else self.range_start))
        is_chosen = ends[0] <= position <= ends[1] and self.has_focus
        gutter = spot.file.gutter(spot.position)
        gutter = label(
            ("▌", "path") if is_chosen else " ", " " * len(gutter) if spot.left else gutter
        )
        room = max(2, self.scrollable_content_region.width - len(gutter))
        if wrap_width := spot.file.layout.wrap_width:
            text, left = spot.file.code(spot.position), spot.left
            text.truncate(left + wrap_width - len(gutter))
        else:
            text = spot.file.code(spot.position, room if self._left is None else None)
            left = self._left or 0
            text.truncate(left + room, overflow="ellipsis")
        code = self.strip(text, spot.style, left, room)
        margin = self.strip(gutter, "cursor" if is_chosen else spot.style, 0, len(gutter))
        return Strip.join([margin, code])
