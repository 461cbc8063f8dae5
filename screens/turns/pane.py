"""The Turns pane: the review of what agents did."""

from collections.abc import Hashable
from functools import partial
from typing import ClassVar, get_args

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from workbench.core.response import Response
from workbench.screens.filtering import FilterField
from workbench.screens.keys import key
from workbench.screens.labels import Place, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import RowList
from workbench.screens.turns import listings
from workbench.screens.turns.account import Account
from workbench.screens.turns.actions import HookActions
from workbench.screens.turns.boxes import NeedsList, ReviewList
from workbench.screens.turns.detail import Detail
from workbench.screens.turns.listings import Entry, Selection, TurnPart
from workbench.screens.turns.loading import DiffScope, LoadedReview, load_review, scope_turn_ids
from workbench.screens.turns.settling import Settling
from workbench.screens.turns.strip import AgentStrip
from workbench.service.problems import Problem
from workbench.service.reviewing import LooseCalls, Overview, Reviewer

AGE_REFRESH_SECONDS = 30
NO_TURNS = "No agent has worked here yet. Its prompts appear as they happen."
GETTING_STARTED = """\
Connect an agent:
  workbench setup claude
  (or pi, codex, gemini)

Choose the checks:
  workbench setup hooks

Then t reviews and trusts the hooks, and c runs them on your uncommitted changes."""


class TurnsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "mark_reviewed", "Reviewed", "Mark the prompt or file as reviewed, or not"),
        key("u", "undo", "Undo", "Undo the turn or the file, after a preview"),
        key("right_square_bracket", "next_problem", "Problem", "Go to the next problem"),
        key("left_square_bracket", "previous_problem", None, "Go to the previous problem"),
        key("d", "next_scope", "Diff", "Next diff: the turn, the agent's work, all unseen"),
        key("slash", "filter_list", "Filter", "Filter the list"),
        key("r", "rerun_hooks", None, "Rerun the hooks on this turn's files"),
        key("c", "check_changes", None, "Run the hooks on the uncommitted changes"),
        key("t", "trust", None, "Review and trust the project's config"),
        key("n", "follow_newest", None, "Follow the newest turn again"),
        key("x", "cancel_hooks", None, "Cancel the hooks that you started"),
        key("escape", "leave_turn", None, "Go back to the prompts"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.timeline: ReviewList[Entry] = ReviewList("Prompts", id="timeline")
        self.needs = NeedsList(id="needs")
        self.parts: ReviewList[TurnPart] = ReviewList("Turn", id="turn-parts")
        self.detail = Detail(requests, self.shorten)
        self._filter = FilterField(id="turn-filter")
        self._listing, self._loading = self.channel(), self.channel()
        self._reviewer = Reviewer(requests.workbench)
        self._strip = AgentStrip(requests, self._reviewer)
        self._account = Account(requests, self._reviewer)
        self._hooks = HookActions(self, self._reviewer, self.action_follow_newest)
        self._settling = Settling(self, self._reviewer)
        self._overview: Overview | None = None
        self._review: LoadedReview | None = None
        self._shown: Hashable = None
        self._scope: DiffScope = "turn"
        self._following = True

    def compose(self) -> ComposeResult:
        yield self._strip
        with Horizontal(id="review"):
            with Vertical(id="turn-lists"):
                yield from (self.timeline, self.needs, self.parts)
            with Vertical():
                yield from (self.detail, self._account)
        yield self._filter

    def on_mount(self) -> None:
        self.timeline.indents = True
        self.parts.keeps_cursor = False
        self.set_interval(AGE_REFRESH_SECONDS, self._refresh_ages)

    def _refresh_ages(self) -> None:
        if self.display:
            self.journal_changed()

    def first_focus(self) -> Widget:
        return self.timeline

    def main_place(self) -> Place | None:
        problem = self._problem()
        return listings.place_of(problem.mention if problem else None) or self.detail.place

    def text_for_the_agent(self) -> str | None:
        part = self.parts.value if self.parts.has_focus else None
        if part and part.page:
            return "\n".join(line.plain for line in part.page())
        return problem.full_text if (problem := self._problem()) else None

    def work_under_way(self) -> str | None:
        return "The hooks are running" if self._hooks.are_running else None

    def files_changed(self) -> None:
        self._account.judge()

    def any_file_changed(self) -> None:
        self.files_changed()

    def journal_changed(self) -> None:
        self._listing.when_free(lambda: self._listing.start(self._reviewer.overview, self._list))

    def _list(self, response: Response[Overview]) -> None:
        before, overview = self._overview, response.data
        self._overview = overview
        rows = listings.prompt_rows(overview) if overview else []
        self.timeline.set_notice(problems(response) or paragraphs(NO_TURNS, "muted"))
        self.timeline.show(rows, keep=True)
        if self._following and rows:
            self.timeline.select(self._newest_key())
        self._title_timeline()
        self.needs.show_problems(overview.problems if overview else ())
        if overview:
            self._strip.show(overview)
        if not (overview and rows):
            self.parts.set_title("Turn")
            self.parts.say(())
            self._account.show([], is_newest=False)
            self.detail.say(paragraphs(GETTING_STARTED, "muted"))
            return
        self._loading.when_free(self._load)
        if before and before.newest_runs != overview.newest_runs:
            self.files_changed()

    def _newest_key(self) -> Hashable:
        """Of the newest prompt, though calls outside any turn may stand above it."""
        prompts = self._overview.prompts if self._overview else []
        return prompts[0].id if prompts else self.timeline.rows[0].key

    def _title_timeline(self) -> None:
        mode = "following" if self._following else "paused, n follows"
        self.timeline.set_subtitle("running, x cancels" if self._hooks.are_running else mode)

    @on(RowList.Moved, "#timeline")
    def _pick_entry(self) -> None:
        row = self.timeline.current
        is_newest = row is not None and row.key == self._newest_key()
        self._following = is_newest and not self.timeline.filter_text
        self._title_timeline()
        self._load()

    def _load(self) -> None:
        row, overview = self.timeline.current, self._overview
        if row and isinstance(row.value, LooseCalls):
            self._loading.cancel()
            self._review = None
            self.parts.set_title("Outside any turn")
            self.parts.show(list(listings.call_rows(row.value.calls)), keep=self._shown == row.key)
            self._shown = row.key
            self._show_account()
            self._show_detail()
        elif row and isinstance(row.value, Selection) and overview:
            about = (row.value, self._scope, overview.prompts, self.shorten, self._review)
            work = partial(load_review, self._reviewer, *about)
            self._loading.start(work, partial(self._show_review, (row.key, self._scope)))

    def _show_review(self, identity: Hashable, response: Response[LoadedReview]) -> None:
        is_same, self._shown, self._review = identity == self._shown, identity, response.data
        self._show_account()
        if (review := self._review) is None:
            self.parts.say(problems(response))
            self.detail.say(())
            return
        turn = review.turns[-1]
        self.parts.set_title(
            f"Turn #{review.turns[0].id}", below="" if review.turns[1:] else turn.summary
        )
        idle = "Nothing has happened yet." if turn.status == "open" else "It changed no file."
        self.parts.set_notice(paragraphs(idle, "muted"))
        self.parts.show(review.parts, keep=is_same)
        self.detail.set_diff(review.diff, self._scope, keep=is_same)
        self._show_detail(scrolls=False)

    def _show_account(self) -> None:
        turns = self._review.turns if self._review else []
        prompts = self._overview.prompts if self._overview else []
        is_newest = bool(turns and prompts) and turns[-1].id == prompts[0].last.id
        self._account.show(turns, is_newest=is_newest)

    @on(RowList.Moved, "#needs")
    def _pick_problem(self) -> None:
        selection = self._selection()
        problem = self.needs.value
        if problem and not (selection and selection.prompt.id == problem.prompt_id):
            if not self.timeline.select(problem.prompt_id):
                self._filter.drop()
                self.timeline.select(problem.prompt_id)
            self._pick_entry()
        self._show_detail()

    @on(RowList.Moved, "#turn-parts")
    def _pick_part(self) -> None:
        self._show_detail()

    @on(events.DescendantFocus)
    def _follow_focus(self) -> None:
        if self.needs.has_focus:
            self._pick_problem()
        elif self.timeline.rows:
            self._show_detail(scrolls=self.parts.has_focus)

    def _show_detail(self, *, scrolls: bool = True) -> None:
        """What the focused list points at. While the detail itself is read, it stays."""
        part = self.parts.value if self.parts.has_focus or not self._review else None
        if self.detail.has_focus_within:
            return
        if self.needs.has_focus and (problem := self.needs.value):
            self.detail.show_problem(problem)
        elif part and part.page:
            self.detail.show_page(part.title, part.page(), self.parts.place)
        elif self._review:
            self.detail.show_diff(part.title if part and scrolls else None)

    @on(RowList.Chosen, "#timeline")
    def _enter_parts(self) -> None:
        self.parts.focus()

    @on(RowList.Chosen, "#needs")
    @on(RowList.Chosen, "#turn-parts")
    def _enter_detail(self) -> None:
        self.detail.enter()

    @on(RowList.Chosen, "#turn-diff")
    def _open(self) -> None:
        self.action_edit()

    def _selection(self) -> Selection | None:
        return self.timeline.value if isinstance(self.timeline.value, Selection) else None

    def _problem(self) -> Problem | None:
        """The one under the cursor, or from the list of prompts the selected prompt's first."""
        selection = self._selection()
        if self.timeline.has_focus and selection and self._overview:
            own = (p for p in self._overview.problems if p.prompt_id == selection.prompt.id)
            return next(own, None)
        return self.needs.value if self.needs.has_focus or self.detail.is_on_problem else None

    def _focused_file(self) -> str | None:
        part = self.parts.value if self.parts.has_focus else None
        if part and not part.page:
            return part.title
        return self.detail.diff.path if self.detail.diff.has_focus else None

    def action_mark_reviewed(self) -> None:
        if self.parts.has_focus and self.parts.value is None:
            self.parts.action_toggle_fold()
            return
        selection, path = self._selection(), self._focused_file()
        if not (selection and self._review and self._overview):
            return
        if path and self._scope != "turn":
            self._settling.mark(
                scope_turn_ids(self._scope, selection, self._overview.prompts), [path]
            )
        else:
            self._settling.toggle_mark(self._review.turns, path)

    def action_undo(self) -> None:
        if (selection := self._selection()) is None:
            self.tell("Select a prompt first.")
        elif self._scope != "turn":
            self.tell("An undo is of one turn. Press d until the diff shows the turn.")
        else:
            self._settling.undo(selection, self._focused_file())

    def action_next_problem(self) -> None:
        self._step_to_problem("down")

    def action_previous_problem(self) -> None:
        self._step_to_problem("up")

    def _step_to_problem(self, direction: str) -> None:
        if not self.needs.rows:
            self.tell("Nothing needs you.")
            return
        if self.needs.has_focus or self.detail.is_on_problem:
            self.needs.step_around(direction)
        self.needs.focus()

    def action_next_scope(self) -> None:
        scopes = get_args(DiffScope)
        self._scope = scopes[(scopes.index(self._scope) + 1) % len(scopes)]
        if not (self.parts.has_focus or self.detail.diff.has_focus):
            self.timeline.focus()
        self._load()

    def action_filter_list(self) -> None:
        self._filter.open(self.timeline)

    def action_leave_turn(self) -> None:
        self._filter.drop()
        self.timeline.focus()

    def action_follow_newest(self) -> None:
        self._following = True
        self.journal_changed()

    def action_rerun_hooks(self) -> None:
        if (selection := self._selection()) and self._overview:
            is_newest = selection.prompt.id == self._overview.prompts[0].id
            self._hooks.rerun(selection.turn_ids[-1], is_newest=is_newest)
        else:
            self.tell("Select a turn first, or press c to check the uncommitted changes.")

    def action_check_changes(self) -> None:
        self._hooks.check_changes()

    def action_cancel_hooks(self) -> None:
        self._hooks.cancel()
        self._title_timeline()

    def action_trust(self) -> None:
        self._hooks.review_trust()
