"""What the review runs for the user: the hooks, and trusting their config."""

from collections.abc import Callable
from functools import partial

from workbench.core.response import Response
from workbench.screens.labels import paragraphs
from workbench.screens.pane import Pane
from workbench.screens.requests import Work
from workbench.screens.turns.pages import review_lines
from workbench.service.reviewing import Reviewer, TrustReview, Turn

RERUN_QUESTION = """\
Run today's checks on the files of this older turn?

They run on the files as they are now, and a formatter among them will rewrite those."""


class HookActions:
    def __init__(
        self, pane: Pane, reviewer: Reviewer, changed: Callable[[Turn | None], None]
    ) -> None:
        """`changed` is called when a run begins and with its turn when it ends."""
        self._pane = pane
        self._reviewer = reviewer
        self._changed = changed
        self._running, self._trusting = pane.channel(), pane.channel()

    @property
    def are_running(self) -> bool:
        return self._running.busy

    def rerun(self, turn_id: int, *, is_newest: bool) -> None:
        start = partial(self._run, partial(self._reviewer.rerun_hooks, turn_id))
        if is_newest:
            start()
        else:
            self._pane.ask("Rerun", paragraphs(RERUN_QUESTION), "Run the checks", start)

    def check_changes(self, base: str | None) -> None:
        self._run(partial(self._reviewer.check_changes, base))

    def cancel(self) -> None:
        self._running.cancel()

    def review_trust(self) -> None:
        if not self._trusting.busy:
            self._trusting.start(self._reviewer.review_trust, self._ask_to_trust)

    def _run(self, work: Work[Turn]) -> None:
        def finished(response: Response[Turn]) -> None:
            if response.data is None:
                self._pane.tell_outcome(response)
            self._changed(response.data)

        if not self._running.busy:
            self._running.start(work, finished)
            self._changed(None)

    def _ask_to_trust(self, response: Response[TrustReview]) -> None:
        if (review := response.data) is None:
            self._pane.tell_outcome(response)
            return
        trust = partial(self._reviewer.trust, review)
        lines = list(review_lines(review, self._pane.shorten))
        accept = "Trust these files" if review.needs_trust else ""
        then = partial(self._trusting.start, trust, self._pane.tell_outcome)
        self._pane.ask("The project's config", lines, accept, then)
