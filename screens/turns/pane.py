"""The Turns pane."""

from collections.abc import Hashable
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widget import Widget

from workbench.core.response import Response
from workbench.screens.dialogs import Page
from workbench.screens.keys import key
from workbench.screens.labels import Place, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests, Work
from workbench.screens.rows import Row, RowList
from workbench.screens.turns.listings import Entry, TurnPart, call_rows, part_rows, timeline_rows
from workbench.screens.turns.trust_page import review_lines
from workbench.screens.viewer import Viewer
from workbench.service.reviewing import (
    LooseCalls,
    Reviewer,
    Timeline,
    TrustReview,
    Turn,
    TurnHeader,
)

NO_TURNS = "No agent has worked here yet. Its turns appear as they happen."
GETTING_STARTED = """\
Connect an agent:   workbench setup claude
                    (or pi, codex, gemini)
Choose the checks:  workbench setup hooks

Then t reviews and trusts the hooks, and c runs them on your uncommitted changes."""


class TurnsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("r", "rerun_hooks", "Rerun", "Rerun the hooks on this turn's files"),
        key("c", "check_changes", "Check", "Run the hooks on the uncommitted changes"),
        key("t", "trust", "Trust", "Review and trust the project's config"),
        key("n", "follow_newest", "Newest", "Follow the newest turn again"),
        key("x", "cancel_hooks", None, "Cancel the hooks that you started"),
        key("escape", "leave_turn", None, "Go back to the timeline"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.timeline: RowList[Entry] = RowList("Turns", id="timeline")
        self.parts: RowList[TurnPart] = RowList("Turn", id="turn-parts")
        self.detail = Viewer("Output", requests, id="turn-detail")
        self._listing, self._loading, self._acting = (self.channel() for _ in range(3))
        self._reviewer = Reviewer(requests.workbench)
        self._following = True
        self._part_is_users_choice = False
        self._shown: Hashable = None

    def compose(self) -> ComposeResult:
        with Container(id="turn-lists"):
            yield from (self.timeline, self.parts)
        yield self.detail

    def first_focus(self) -> Widget:
        return self.timeline

    def main_place(self) -> Place | None:
        return self.parts.place

    def journal_changed(self) -> None:
        listing = self._reviewer.timeline
        self._listing.when_free(lambda: self._listing.start(listing, self._show_timeline))

    def _show_timeline(self, response: Response[Timeline]) -> None:
        rows = timeline_rows(response.data.entries if response.data else [])
        self.timeline.set_notice(problems(response) or paragraphs(NO_TURNS, "muted"))
        self.timeline.show(rows, keep=not self._following)
        self._title_timeline()
        if rows:
            self._loading.when_free(self._load_entry)
        else:
            self.parts.say(())
            self.detail.say(paragraphs(GETTING_STARTED, "muted"))

    def _title_timeline(self) -> None:
        mode = "following the newest" if self._following else "paused, n follows"
        self.timeline.set_title("Turns", below="running, x cancels" if self._acting.busy else mode)

    @on(RowList.Moved, "#timeline")
    def _pick_entry(self) -> None:
        self._following = self.timeline.cursor == 0
        self._title_timeline()
        self._load_entry()

    def _load_entry(self) -> None:
        row = self.timeline.current
        if row and isinstance(row.value, LooseCalls):
            self._loading.cancel()
            self.parts.set_title("Outside any turn")
            self._show_parts(row.key, list(call_rows(row.value.calls)))
        elif row and row.value:
            loading = partial(self._reviewer.turn, row.value.id)
            self._loading.start(loading, partial(self._show_turn, row.key))

    def _show_turn(self, identity: Hashable, response: Response[Turn]) -> None:
        if (turn := response.data) is None:
            self.parts.say(problems(response))
            self.detail.say(())
            return
        self.parts.set_title(f"Turn #{turn.id}", below=turn.summary)
        idle = "Nothing has happened yet." if turn.status == "open" else "It changed no file."
        self.parts.set_notice(paragraphs(idle, "muted"))
        self._show_parts(identity, list(part_rows(turn, self.shorten)))

    def _show_parts(self, identity: Hashable, rows: list[Row[TurnPart]]) -> None:
        same, self._shown = identity == self._shown, identity
        self._part_is_users_choice &= same
        self.parts.show(rows, keep=same)
        if not self._part_is_users_choice and (parts := [row for row in rows if row.value]):
            self.parts.select(max(parts, key=lambda row: row.value.urgency if row.value else 0).key)
        self._show_part()

    @on(RowList.Moved, "#turn-parts")
    def _pick_part(self) -> None:
        self._part_is_users_choice = True
        self._show_part()

    def _show_part(self) -> None:
        if part := self.parts.value:
            self.detail.show_text(part.title, part.page(), self.parts.place)
        elif not self.parts.rows:
            self.detail.say(())

    @on(RowList.Chosen)
    def _go_deeper(self) -> None:
        self.screen.focus_next()

    def action_leave_turn(self) -> None:
        self.timeline.focus()

    def action_follow_newest(self) -> None:
        self._following, self._part_is_users_choice = True, False
        self.journal_changed()

    def action_rerun_hooks(self) -> None:
        if isinstance(entry := self.timeline.value, TurnHeader):
            self._run_hooks(partial(self._reviewer.rerun_hooks, entry.id))
        else:
            self.tell("Select a turn first, or press c to check the uncommitted changes.")

    def action_check_changes(self) -> None:
        self._run_hooks(self._reviewer.check_changes)

    def action_cancel_hooks(self) -> None:
        self._acting.cancel()
        self._title_timeline()

    def _run_hooks(self, action: Work[Turn]) -> None:
        def finished(response: Response[Turn]) -> None:
            if response.data is None:
                self.tell_outcome(response)
            self.action_follow_newest()

        if not self._acting.busy:
            self._acting.start(action, finished)
            self._title_timeline()

    def action_trust(self) -> None:
        if not self._acting.busy:
            self._acting.start(self._reviewer.review_trust, self._review)

    def _review(self, response: Response[TrustReview]) -> None:
        if (review := response.data) is None:
            self.tell_outcome(response)
            return

        def answered(yes: bool | None) -> None:
            if yes and review.needs_trust:
                self._acting.start(partial(self._reviewer.trust, review), self.tell_outcome)

        lines = list(review_lines(review, self.shorten))
        accept = "Trust these files" if review.needs_trust else None
        self.app.push_screen(Page(self.requests, "The project's config", lines, accept), answered)
