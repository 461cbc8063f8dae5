"""The review's own widgets."""

from collections.abc import Sequence
from typing import TypeVar

from workbench.screens.diff.view import DiffView
from workbench.screens.labels import paragraphs
from workbench.screens.rows import RowList
from workbench.screens.turns.listings import problem_rows
from workbench.service.problems import Problem

T = TypeVar("T")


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
        self.show(rows, keep=True)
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
