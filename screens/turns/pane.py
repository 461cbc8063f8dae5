"""The Turns pane: the review of what agents did. Only the person changes what it shows."""

from collections.abc import Hashable
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widget import Widget

from workbench.core.response import Response
from workbench.screens.diff.listing import DiffLayout
from workbench.screens.filtering import FilterField
from workbench.screens.labels import Place, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import RowList
from workbench.screens.turns import listings
from workbench.screens.turns.account import Account
from workbench.screens.turns.actions import HookActions
from workbench.screens.turns.bindings import REVIEW_KEYS
from workbench.screens.turns.boxes import ReviewList
from workbench.screens.turns.commenting import Commenting
from workbench.screens.turns.detail import SCOPES, Detail
from workbench.screens.turns.listings import Entry, Selection, TurnPart
from workbench.screens.turns.loading import LoadedReview, Wanted, load_review
from workbench.screens.turns.settling import Settling
from workbench.service.inbox import Agent
from workbench.service.prompts import Prompt, unseen_turn_ids
from workbench.service.review_files import ReviewFile
from workbench.service.reviewing import LooseCalls, Overview, Reviewer, Scope, Subject, Turn

AGE_REFRESH_SECONDS = 30
NO_TURNS = "No agent has worked here yet. `workbench setup` connects yours."


class TurnsPane(Pane):
    BINDINGS = REVIEW_KEYS

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.inbox: ReviewList[Agent] = ReviewList("Agents", id="agents")
        self.timeline: ReviewList[Entry] = ReviewList("Prompts", id="timeline")
        self.parts: ReviewList[TurnPart] = ReviewList("Look first", id="turn-parts")
        self.detail = Detail(requests, self.shorten)
        self.diff = self.detail.diff
        self._lists = Vertical(id="turn-lists")
        self._filter = FilterField(id="turn-filter")
        self._listing, self._loading, self._counting = (self.channel() for _ in range(3))
        self._reviewer = Reviewer(requests.workbench)
        self._account = Account()
        self._hooks = HookActions(self, self._reviewer, self._checked)
        self._settling = Settling(self, self._reviewer)
        self._comments = Commenting(self, self._load)
        self._prompts: list[Prompt] = []
        self._loaded: LoadedReview | None = None
        self._shown: Hashable = None
        self._unseen = ""
        self._base: str | None = None
        self._scope: Scope | None = None
        """None until there is a prompt or the person has chosen, and the working tree is shown."""
        self._diff_layout = DiffLayout()

    def compose(self) -> ComposeResult:
        with Container(id="review"):
            with self._lists:
                yield self.inbox
                yield Container(self.timeline, self.parts, id="turn-choice")
            yield Vertical(self.detail, self._account)
        yield self._filter

    def on_mount(self) -> None:
        self.timeline.indents = self.parts.indents = True
        self.inbox.display = self.inbox.keeps_cursor = self.parts.keeps_cursor = False
        self.diff.set_notice(paragraphs("Reading…", "muted"))
        self.parts.set_notice(paragraphs("Risks and changed files are listed here.", "muted"))
        self.set_interval(AGE_REFRESH_SECONDS, self.files_changed)

    def open_branch(self, base: str) -> None:
        self._base, self._scope = base, "branch"

    def first_focus(self) -> Widget:
        return self.timeline

    def main_place(self) -> Place | None:
        return self.detail.place

    def text_for_the_agent(self) -> str | None:
        part = self.parts.value if self.parts.has_focus else None
        if part and part.page:
            return "\n".join(line.plain for line in part.page())
        problem = self.detail.problem
        if self.timeline.has_focus and self._loaded:
            problem = next(iter(self._loaded.review.problems), None)
        return problem.full_text if problem else None

    def work_under_way(self) -> str | None:
        if self._hooks.are_running or self._settling.committing.busy:
            return "The checks are running" if self._hooks.are_running else "git is committing"
        return "You are writing comments that are not sent" if self._comments.unsent else None

    def files_changed(self) -> None:
        if self.display:
            self.journal_changed()

    def any_file_changed(self) -> None:
        self.files_changed()

    def journal_changed(self) -> None:
        self._listing.when_free(lambda: self._listing.start(self._reviewer.overview, self._list))

    def _list(self, response: Response[Overview]) -> None:
        overview = response.data or Overview([], [], [], 0)
        is_first, self._prompts = not self._prompts, overview.prompts
        self.timeline.set_notice(problems(response) or paragraphs(NO_TURNS, "muted"))
        self.timeline.show(listings.prompt_rows(overview), keep=True)
        if self._prompts and is_first:
            self.timeline.select(self._prompts[0].id)
            is_in_diff = self.diff.rows and self.detail.has_focus_within
            self._scope = self._scope or ("working tree" if is_in_diff else "prompt")
        elif row := self.timeline.current:
            self.timeline.select(row.key)
        self.inbox.show(listings.agent_rows(overview), keep=True)
        self.inbox.display = bool(overview.agents)
        self._title_timeline()
        count = partial(self._reviewer.unseen, self._prompts)
        self._counting.when_free(lambda: self._counting.start(count, self._show_unseen))
        self._loading.when_free(self._load)

    def _show_unseen(self, response: Response[list[ReviewFile]]) -> None:
        is_known = self._prompts and response.ok
        self._unseen = listings.unseen_label(response.data or []) if is_known else ""
        self._title_timeline()

    def _title_timeline(self) -> None:
        selection = self._selection
        newer = sum(each.id > selection.prompt.id for each in self._prompts) if selection else 0
        title = f"Prompts · {newer:,} newer (n)" if newer else "Prompts"
        title = "Checking… x cancels" if self._hooks.are_running else title
        self.timeline.set_title(title, below=self._unseen)

    @property
    def _selection(self) -> Selection | None:
        return self.timeline.value if isinstance(self.timeline.value, Selection) else None

    @property
    def _session(self) -> str | None:
        """The one that made the change, if it is one agent's."""
        review = self._loaded.review if self._loaded else None
        is_own = review and review.turns and review.subject.scope in ("prompt", "agent")
        return review.turns[-1].session if review and is_own else None

    def _subject(self) -> tuple[Hashable, Subject]:
        """The change to show, and what names it while it grows."""
        selection, scope = self._selection, self._scope
        if scope == "prompt" and selection:
            identity = (selection.prompt.id, selection.turn and selection.turn.id)
            return identity, Subject(scope, selection.turn_ids)
        if scope == "agent" and selection:
            own = (p for p in self._prompts if p.agent_key == selection.prompt.agent_key)
            ids = sorted(turn.id for prompt in own for turn in prompt.turns if turn.file_count)
            return selection.prompt.agent_key, Subject(scope, ids)
        if scope == "unseen":
            return scope, Subject(scope, unseen_turn_ids(self._prompts))
        tree: Scope = "branch" if scope == "branch" else "working tree"
        return tree, Subject(tree, base=self._base)

    def _load(self) -> None:
        row = self.timeline.current
        if row and isinstance(row.value, LooseCalls) and self._scope == "prompt":
            self._loading.cancel()
            self.parts.set_title("Outside any turn")
            self.parts.show(list(listings.call_rows(row.value.calls)), keep=self._shown == row.key)
            self._shown, self._loaded = row.key, None
            self._account.show(None)
            self._show_detail()
            return
        identity, subject = self._subject()
        is_held = identity == self._shown and (self.diff.scroll_y or not self.timeline.has_focus)
        files = self._loaded.review.files if self._loaded and is_held else []
        wanted = Wanted(
            subject,
            self._diff_layout._replace(hides_kept=subject.scope == "unseen"),
            [each.draft for each in self._comments.unsent],
            [(file.change.path, file.group) for file in files],
        )
        about = (self._comments.notes, wanted, self.shorten, self._loaded)
        work = partial(load_review, self._reviewer, *about)
        self._loading.start(work, partial(self._show_review, identity, subject))

    def _show_review(
        self, identity: Hashable, subject: Subject, response: Response[LoadedReview]
    ) -> None:
        is_same, self._shown, self._loaded = identity == self._shown, identity, response.data
        loaded = self._loaded
        self._account.show(loaded)
        files = loaded.review.files if loaded else []
        seen = f"{sum(file.is_reviewed for file in files):,}/{len(files):,} kept" if files else ""
        self.parts.set_title("Look first", below=seen)
        self.parts.show(loaded.parts if loaded else [], keep=is_same)
        subject = loaded.review.subject if loaded else subject
        self.detail.set_diff(
            loaded.diff if loaded else [], subject, problems(response), keep=is_same
        )
        if not (is_same and loaded and self.detail.has_focus_within):
            self._show_detail(scrolls=False)

    @on(RowList.Moved, "#timeline")
    def _pick_entry(self) -> None:
        if self._scope != "agent":
            self._scope = "prompt"
        self._title_timeline()
        self._load()

    @on(RowList.Moved, "#agents")
    @on(RowList.Chosen, "#agents")
    def _pick_agent(self) -> None:
        if agent := self.inbox.value:
            self._go_to_prompt(agent.prompt.id)

    def _go_to_prompt(self, prompt_id: int) -> None:
        self._filter.drop()
        self.timeline.select(prompt_id)
        self._pick_entry()

    @on(RowList.Moved, "#turn-parts")
    def _pick_part(self) -> None:
        self._show_detail()

    @on(events.DescendantFocus)
    def _follow_focus(self) -> None:
        self._lists.set_class(self.detail.has_focus_within, "-aside")
        if not self.detail.has_focus_within:
            self._show_detail(scrolls=self.parts.has_focus and self.last_focused is not self.parts)

    def _show_detail(self, *, scrolls: bool = True) -> None:
        part = self.parts.value if self.parts.has_focus or not self._loaded else None
        self.detail.show_part(part, self.parts.place, scrolls=scrolls)

    @on(RowList.Chosen, "#timeline")
    def _enter_parts(self) -> None:
        self.parts.focus()

    @on(RowList.Chosen, "#turn-parts")
    def _enter_detail(self) -> None:
        self.detail.enter()

    @on(RowList.Chosen, "#turn-diff")
    def _open(self) -> None:
        if self.diff.current and self.diff.current.fold:
            self.diff.action_toggle_fold()
        else:
            self.action_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Among the prompts, `c` checks the uncommitted changes."""
        return action != "comment" or not self.timeline.has_focus

    def _target(self) -> tuple[list[ReviewFile], range | None]:
        """What the focus points at: some files, or a hunk of one."""
        if self.diff.has_focus:
            spot = self.diff.value
            return ([spot.file.file], spot.hunk) if spot else ([], None)
        files = self._loaded.review.files if self._loaded else []
        if self.parts.has_focus or self.detail.has_focus_within:
            part, row = self.parts.value, self.parts.current
            group = row.key if row else None
            return [f for f in files if f.group == group or (part and part.file is f)], None
        return files, None

    def action_mark_reviewed(self) -> None:
        files, hunk = self._target()
        if self._loaded and self._loaded.review.subject.scope == "prompt":
            self._settling.settle_unchanged(self._loaded.review)
        if not files and self.parts.has_focus:
            self.parts.action_toggle_fold()
        elif not files:
            self.tell("There is no file to keep here.")
        elif self._settling.keep(files, hunk):
            if self.diff.has_focus and not self.detail.step_to_unsettled(hunk):
                self.tell("That was the last hunk. C commits the reviewed files.")
            elif self.parts.has_focus:
                self.parts.action_move("down")

    def action_undo(self) -> None:
        (files, hunk), selection = self._target(), self._selection
        if len(files) == 1 and (self.parts.has_focus or self.diff.has_focus):
            self._settling.undo_in(files[0], hunk, self._session)
        elif selection and self._scope == "prompt":
            self._settling.undo(selection.turn_ids, None, f"“{selection.prompt.title[:50]}”")
        else:
            self.tell("Select a file or a hunk, or press d until the diff shows a prompt.")

    def action_commit(self) -> None:
        prompt = self._selection.prompt if self._selection and self._scope == "prompt" else None
        message = prompt.title[:72] if prompt and prompt.last.prompt else ""
        self._settling.commit(prompt.last.worktree if prompt else None, message)

    def action_comment(self) -> None:
        self._comments.comment(self.diff, self._session)

    def action_send_comments(self) -> None:
        self._comments.send()

    def action_copy_comments(self) -> None:
        self._comments.copy(self._loaded.notes if self._loaded else [])

    def action_choose_range(self) -> None:
        self.diff.range_start = self.diff.cursor if self.diff.range_start is None else None
        self.detail.read_diff().refresh()

    def action_next(self, kind: str, direction: int = 1) -> None:
        if kind == "problem":
            self._step_to_risk(direction)
        else:
            is_stop = self.diff.starts_hunk if kind == "hunk" else lambda row: bool(row.fold)
            self.detail.read_diff().step(is_stop, direction)

    def action_previous(self, kind: str) -> None:
        self.action_next(kind, -1)

    def _step_to_risk(self, direction: int) -> None:
        risks = [row for row in self.parts.rows if row.value and row.value.is_risk]
        if not risks:
            self.tell("This change has no failure, finding or line that is known not to have run.")
            return
        keys, current = [row.key for row in risks], self.parts.current
        is_at_one = current and current.key in keys and self.detail.part == current.value
        number = keys.index(current.key) + direction if current and is_at_one else min(0, direction)
        row = risks[number % len(risks)]
        self.parts.select(row.key)
        self.detail.show_part(row.value, row.place)
        self.detail.enter()

    def action_wrap(self) -> None:
        width = 0 if self._diff_layout.wrap_width else self.detail.size.width - 3
        self._diff_layout = self._diff_layout._replace(wrap_width=width)
        self._load()

    def action_all_lines(self) -> None:
        has_all = not self._diff_layout.has_all_lines
        self._diff_layout = self._diff_layout._replace(has_all_lines=has_all)
        self._load()

    def action_show_message(self) -> None:
        self.ask("Asked, said and seen", list(self._account.whole()))

    def action_next_scope(self) -> None:
        scopes = SCOPES if self._selection else SCOPES[3:]
        self._scope = scopes[(scopes.index(self._subject()[1].scope) + 1) % len(scopes)]
        self._load()

    def action_next_agent(self) -> None:
        agents, selection = [row.key for row in self.inbox.rows], self._selection
        own = selection.prompt.agent_key if selection else None
        if agents:
            self.inbox.select(agents[(agents.index(own) + 1) % len(agents) if own in agents else 0])
            self._pick_agent()

    def action_filter_list(self) -> None:
        self._filter.open(self.timeline)

    def action_leave_turn(self) -> None:
        self.diff.range_start = None
        self._filter.drop()
        self.timeline.focus()

    def action_follow_newest(self) -> None:
        if self._prompts:
            self._go_to_prompt(self._prompts[0].id)

    def action_rerun_hooks(self) -> None:
        if (selection := self._selection) and self._scope == "prompt":
            is_newest = selection.prompt.id == self._prompts[0].id
            self._hooks.rerun(selection.turn_ids[-1], is_newest=is_newest)
        elif self._scope == "branch" and self._loaded:
            self._hooks.check_changes(self._loaded.review.subject.base)
        else:
            self.action_check_changes()

    def action_check_changes(self) -> None:
        self._scope = "working tree"
        self._hooks.check_changes(None)
        self._load()

    def _checked(self, turn: Turn | None) -> None:
        self._title_timeline()
        if turn:
            self.tell(f"Checked: {turn.verdict}.{' n shows it.' * (turn.kind == 'rerun')}")
            self.journal_changed()

    def action_cancel_hooks(self) -> None:
        self._hooks.cancel()
        self._title_timeline()

    def action_trust(self) -> None:
        self._hooks.review_trust()
