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
from workbench.screens.turns.listings import Shorten, TurnPart, place_of
from workbench.screens.turns.pages import run_page
from workbench.screens.viewer import Excerpt, Viewer
from workbench.service.problems import Problem
from workbench.service.reviewing import HookRun, Scope, Subject

SCOPES: tuple[Scope, ...] = get_args(Scope)

_EMPTY = {
    "prompt": "This prompt has changed no file.",
    "agent": "This agent has changed no file.",
    "unseen": "All changes are reviewed.",
    "working tree": "Nothing is uncommitted.",
    "branch": "The branch has changed no file.",
}


class Detail(Container):
    def __init__(self, requests: Requests, shorten: Shorten) -> None:
        super().__init__(id="turn-detail")
        self.diff = ReviewDiff(shorten, id="turn-diff")
        self.page = Viewer("Output", requests, id="turn-page")
        self.page.display = False
        self._shorten = shorten
        self.part: TurnPart | None = None
        """The row of the list that it was last turned to."""

    def compose(self) -> ComposeResult:
        yield from (self.diff, self.page)

    @property
    def place(self) -> Place | None:
        return self.diff.place if self.diff.display else self.page.place

    @property
    def problem(self) -> Problem | None:
        return self.part.problem if self.part else None

    def enter(self) -> None:
        (self.diff if self.diff.display else self.page).focus()

    def read_diff(self) -> ReviewDiff:
        self._turn_to(is_diff=True)
        return self.diff.focus()

    def set_diff(
        self, rows: Sequence[Row[DiffSpot]], subject: Subject, faults: Sequence[Text], *, keep: bool
    ) -> None:
        names = [label((each, "bold reverse" if each == subject.scope else "")) for each in SCOPES]
        base = f" since {subject.base}" if subject.scope == "branch" and subject.base else ""
        self.diff.set_subtitle(label(" · ").join(names), base)
        self.diff.set_notice(faults or paragraphs(_EMPTY[subject.scope], "muted"))
        if rows is not self.diff.rows:
            self.diff.show(rows, keep=keep)
            self.diff.name_place()

    def step_to_unsettled(self, kept: range | None) -> bool:
        """Move on from a hunk that was just kept, or with None from a file."""
        own = self.diff.value and self.diff.value.file

        def is_next(row: Row[DiffSpot]) -> bool:
            if not (row.value and self.diff.starts_hunk(row)):
                return False
            file, hunk = row.value.file.file, row.value.hunk
            if row.value.file is own and kept in (None, hunk):
                return False
            return not (file.is_settled(hunk) if hunk else file.is_reviewed)

        return self.diff.step(is_next)

    def show_part(
        self, part: TurnPart | None, place: Place | None, *, scrolls: bool = True
    ) -> None:
        self.part = part
        if part and part.problem:
            self._show_problem(part.problem)
        elif part and part.page:
            self._show_page(part.title, part.page(), place)
        else:
            self._turn_to(is_diff=True)
            if place and part and scrolls:
                self.diff.scroll_to_file(place.path, place.line)

    def _show_page(self, title: str, lines: Sequence[Text], place: Place | None) -> None:
        self._turn_to(is_diff=False)
        self.page.show_text(title, lines, place)

    def _show_problem(self, problem: Problem) -> None:
        source, place = problem.source, place_of(problem.mention)
        if isinstance(source, HookRun):
            self._show_page(f"{source.hook} hook", run_page(source, self._shorten), place)
        elif isinstance(source, Diagnostic) and not (place and source.line):
            self._show_page(source.code, explained(source), place)
        elif isinstance(source, Diagnostic) and place:
            self._show_source(place, explained(source))
        elif place and source.code != "DANGLING_REFERENCE" and self.diff.has_file(place.path):
            # What was taken away is seen only in the diff.
            self._turn_to(is_diff=True)
            self.diff.scroll_to_file(place.path, place.line)
        elif place:
            self._show_source(place, [label(sign(problem.severity), problem.title)])
        else:
            self._show_page(source.code, [label(sign(problem.severity), problem.title)], None)

    def _show_source(self, place: Place, remark: Sequence[Text]) -> None:
        self._turn_to(is_diff=False)
        self.page.show_file(Excerpt(place, remark=remark))

    def _turn_to(self, *, is_diff: bool) -> None:
        if self.diff.display != is_diff:
            is_read = self.has_focus_within
            self.diff.display, self.page.display = is_diff, not is_diff
            if is_read:
                self.enter()
