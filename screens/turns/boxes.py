"""The review's own widgets."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from workbench.core.text import count
from workbench.screens.diff.listing import DiffSpot
from workbench.screens.diff.view import DiffView
from workbench.screens.labels import Piece, label
from workbench.screens.rows import Row, RowList

T = TypeVar("T")


class ReviewList(RowList[T]):
    """Space is left to the pane, which marks a review with it."""

    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(title, id=id)
        self.indents = self.asides_give_way = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "toggle_fold"


class ReviewDiff(DiffView):
    """Its title names the file, the definition and the hunk that the cursor is in."""

    def __init__(self, shorten: Callable[[str], str], *, id: str) -> None:
        super().__init__("Diff", id=id)
        self._shorten = shorten

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "toggle_fold"

    def show(self, rows: Sequence[Row[DiffSpot]], *, keep: bool = False) -> None:
        """While it is read, the cursor's line stays where it is on the screen."""
        height, length = self.cursor - self.scroll_offset.y, len(self.shown)
        super().show(rows, keep=keep)
        if keep and self.has_focus and length:
            self.scroll_to_line(self.cursor - height)
        if not (keep and length == len(self.shown)):
            self.range_start = None

    def _top(self) -> int:
        return next((n for n, row in enumerate(self.shown) if self.starts_hunk(row)), 0)

    def _put_cursor(self, position: int) -> None:
        super()._put_cursor(position)
        if self.range_start is not None:
            self.refresh()
        self.name_place()

    def name_place(self) -> None:
        pieces: list[Piece] = ["Diff"]
        if spot := self.value:
            file, hunk = spot.file.file, spot.hunk
            pieces = [self._shorten(file.change.path)]
            if file.unrun is None:
                pieces.append("cannot tell what ran")
            if hunk and (name := file.names.get(hunk)):
                callers = file.callers.get(name)
                pieces.append(f"{name}, {count(callers, 'caller')}" if callers else name)
            if hunk:
                pieces.append(f"hunk {file.change.hunks.index(hunk) + 1}/{len(file.change.hunks)}")
        self.set_title(label(" · ").join(map(label, pieces)), below=self._titles[1])

    def step(self, is_stop: Callable[[Row[DiffSpot]], bool], direction: int = 1) -> bool:
        """Move to the nearest row of a kind, and tell whether there is one."""
        end = len(self.shown) if direction > 0 else -1
        stops = (
            n for n in range(self.cursor + direction, end, direction) if is_stop(self.shown[n])
        )
        if (position := next(stops, None)) is None:
            return False
        self.scroll_to_line(position - min(4, self.size.height // 3))
        self._move_to(position)
        return True

    def starts_hunk(self, row: Row[DiffSpot]) -> bool:
        """A file that is folded, or has no lines, counts as one hunk."""
        spot = row.value
        if spot and row.fold:
            return not (self.is_open(row) and spot.file.change.hunks)
        return bool(spot and spot.position in spot.file.hunk_starts and not spot.left)

    def chosen_rows(self) -> Sequence[Row[DiffSpot]]:
        start = self.cursor if self.range_start is None else self.range_start
        return self.shown[min(start, self.cursor) : max(start, self.cursor) + 1]
