"""The line above the review: the agents, and how much is unseen."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.core.response import Response
from workbench.core.text import count
from workbench.screens.bars import Bar
from workbench.screens.diff.listing import size_label
from workbench.screens.requests import Channel, Requests
from workbench.screens.turns.loading import unseen_turn_ids
from workbench.service.diffs import FileChange
from workbench.service.reviewing import Overview, Reviewer

_LOOKS = {"working": ("●", "info"), "needs you": ("✗", "error"), "done": ("✓", "muted")}


class AgentStrip(Horizontal):
    def __init__(self, requests: Requests, reviewer: Reviewer) -> None:
        super().__init__(id="turn-strip")
        self._project = (f" {requests.workbench.roots.project.name}", "name")
        self._agents, self._unseen = Bar(self._project, id="agents"), Bar(id="unseen")
        self._reviewer = reviewer
        self._counting = Channel(requests, self)
        self._counted: object = None

    def compose(self) -> ComposeResult:
        yield from (self._agents, self._unseen)

    def show(self, overview: Overview) -> None:
        looks = [(agent, *_LOOKS[agent.state]) for agent in overview.agents]
        agents = ((f"  {mark} {agent.name} {agent.state}", style) for agent, mark, style in looks)
        self._agents.show(self._project, *agents)
        if overview.prompts:
            work = partial(
                self._reviewer.changes, unseen_turn_ids(overview.prompts), unseen_only=True
            )
            self._counting.when_free(lambda: self._counting.start(work, self._show_unseen))
        else:
            self._unseen.show()

    def _show_unseen(self, response: Response[list[FileChange]]) -> None:
        changes: Sequence[FileChange] = response.data or ()
        if changes:
            size = size_label(sum(c.added for c in changes), sum(c.removed for c in changes))
            self._unseen.show((" unseen: ", "muted"), count(len(changes), "file"), " ", size, " ")
        else:
            self._unseen.show(("nothing unseen " if response.ok else "", "muted"))
