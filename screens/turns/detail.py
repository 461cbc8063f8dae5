"""The large box of the review: the diff, or else a page of output or of source."""

from collections.abc import Sequence
from typing import get_args

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from workbench.core.diagnostics import Diagnostic
from workbench.screens.diff.listing import DiffSpot
from workbench.screens.labels import Place, explained, label, paragraphs, sign
from workbench.screens.requests import Requests
from workbench.screens.rows import Row
from workbench.screens.turns.boxes import ReviewDiff
from workbench.screens.turns.listings import Shorten, place_of
from workbench.screens.turns.loading import DiffScope
from workbench.screens.turns.pages import run_page
from workbench.screens.viewer import Excerpt, Viewer
from workbench.service.problems import Problem
from workbench.service.reviewing import HookRun

_EMPTY = {
    "turn": "This turn changed no file.",
    "agent": "This agent has changed no file.",
    "unseen": "All changes are marked as reviewed.",
}


class Detail(Container):
    def __init__(self, requests: Requests, shorten: Shorten) -> None:
        super().__init__(id="turn-detail")
        self.diff = ReviewDiff("Diff", id="turn-diff")
        self.page = Viewer("Output", requests, id="turn-page")
        self.diff.display = False
        self._shorten = shorten
        self._problem: Problem | None = None

    def compose(self) -> ComposeResult:
        yield from (self.diff, self.page)

    @property
    def place(self) -> Place | None:
        return self.diff.place if self.diff.display else self.page.place

    @property
    def is_on_problem(self) -> bool:
        return self._problem is not None and self.page.has_focus

    def enter(self) -> None:
        (self.diff if self.diff.display else self.page).focus()

    def say(self, lines: Sequence[Text]) -> None:
        self._turn_to(is_diff=False)
        self.page.say(lines)

    def set_diff(self, rows: Sequence[Row[DiffSpot]], scope: DiffScope, *, keep: bool) -> None:
        names = [
            label((each, "bold underline" if each == scope else "")) for each in get_args(DiffScope)
        ]
        self.diff.set_subtitle(label(" · ").join(names))
        self.diff.set_notice(paragraphs(_EMPTY[scope], "muted"))
        if rows is not self.diff.rows:
            self.diff.show(rows, keep=keep)

    def show_diff(self, path: str | None) -> None:
        self._turn_to(is_diff=True)
        if path:
            self.diff.scroll_to_file(path)

    def show_page(self, title: str, lines: Sequence[Text], place: Place | None) -> None:
        self._turn_to(is_diff=False)
        self.page.show_text(title, lines, place)

    def show_problem(self, problem: Problem) -> None:
        source, place = problem.source, place_of(problem.mention)
        if isinstance(source, HookRun):
            self.show_page(f"{source.hook} hook", run_page(source, self._shorten), place)
        elif isinstance(source, Diagnostic) and not (place and source.line):
            self.show_page(source.code, explained(source), place)
        elif isinstance(source, Diagnostic) and place:
            self._show_source(place, explained(source))
        elif place and source.code != "DANGLING_REFERENCE" and self.diff.has_file(place.path):
            # What was taken away is seen only in the diff.
            self._turn_to(is_diff=True)
            self.diff.scroll_to_file(place.path, place.line)
        elif place:
            self._show_source(place, [label(sign(problem.severity), problem.title)])
        else:
            self.show_page(source.code, [label(sign(problem.severity), problem.title)], None)
        self._problem = problem

    def _show_source(self, place: Place, remark: Sequence[Text]) -> None:
        self._turn_to(is_diff=False)
        self.page.show_file(Excerpt(place, remark=remark))

    def _turn_to(self, *, is_diff: bool) -> None:
        self._problem = None
        if self.diff.display != is_diff:
            self.diff.display, self.page.display = is_diff, not is_diff
