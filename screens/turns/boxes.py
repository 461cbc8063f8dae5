"""The review's own widgets."""

from collections.abc import Sequence
from typing import TypeVar

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from workbench.screens.diff.view import DiffView
from workbench.screens.labels import label, paragraphs
from workbench.screens.rows import RowList
from workbench.screens.turns.listings import problem_rows
from workbench.service.problems import Problem

T = TypeVar("T")

MAX_ACCOUNT_CHARACTERS = 2000


class ReviewList(RowList[T]):
    """Space is left to the pane, which marks a review with it."""

    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(title, id=id)
        self.indents = self.asides_give_way = False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "toggle_fold"


class NeedsList(ReviewList[Problem]):
    """It takes only the room that its problems need."""

    def __init__(self, *, id: str) -> None:
        super().__init__("Needs you", id=id)
        self.keeps_cursor = False
        self.set_notice(paragraphs("Nothing.", "muted"))

    def show_problems(self, problems: Sequence[Problem]) -> None:
        rows = list(problem_rows(problems))
        self.show(rows, keep=self.has_focus or self.cursor > 0)
        self.styles.height = max(1, len(rows)) + 2
        self.set_subtitle(f"{len(problems):,}" if problems else "")
        self.set_class(bool(problems), "-alarming")

    def step_around(self, direction: str) -> None:
        before = self.cursor
        self.action_move(direction)
        if self.cursor == before:
            self.action_move("top" if direction == "down" else "bottom")


class ReviewDiff(DiffView):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "toggle_fold"


class Account(Widget):
    """A few named paragraphs. Each is cut by itself, so that a long one hides no other."""

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._parts: dict[str, Text] = {}

    def show(self, parts: dict[str, Text]) -> None:
        if parts != self._parts:
            before, self._parts = len(self._lines(self.size.width)), parts
            self.refresh(layout=before != len(self._lines(self.size.width)))
        self.display = bool(parts)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Text:
        return Text("\n", no_wrap=True).join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Text]:
        room, is_tall = max(8, width - 7), self.app.size.height >= 36
        lines = []
        for name, text in self._parts.items():
            most = (1 if name == "Asked" else 2) * (3 if is_tall else 1)
            wrapped = list(text[:MAX_ACCOUNT_CHARACTERS].wrap(self.app.console, room))
            if wrapped[most:]:
                wrapped[most - 1].truncate(room - 1)
                wrapped[most - 1].append("…")
            for number, line in enumerate(wrapped[:most]):
                lines.append(label((f"{'' if number else name + ':':<7}", "muted"), line))
        return lines
