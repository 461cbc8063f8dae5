"""What the Turns pane may read and do."""

from functools import partial

from workbench.core.response import Response
from workbench.journal.records import HookRun, LoggedCall, LooseCalls, Turn, TurnFile, TurnHeader
from workbench.service.workbench import Call, Workbench
from workbench.turns.approval import TrustReview, review_trust, trust_reviewed
from workbench.turns.on_demand import rerun_turn, run_on_changes
from workbench.turns.timeline import Timeline, load_timeline, load_turn

__all__ = [
    "HookRun",
    "LoggedCall",
    "LooseCalls",
    "Reviewer",
    "Timeline",
    "TrustReview",
    "Turn",
    "TurnFile",
    "TurnHeader",
]

MAX_LISTED_TURNS = 1000


class Reviewer:
    def __init__(self, workbench: Workbench) -> None:
        self._perform = workbench.perform

    def timeline(self, call: Call) -> Response[Timeline]:
        return self._perform(partial(load_timeline, limit=MAX_LISTED_TURNS), call)

    def turn(self, turn_id: int, call: Call) -> Response[Turn]:
        return self._perform(partial(load_turn, turn_id=turn_id), call)

    def rerun_hooks(self, turn_id: int, call: Call) -> Response[Turn]:
        return self._perform(partial(rerun_turn, turn_id=turn_id), call)

    def check_changes(self, call: Call) -> Response[Turn]:
        return self._perform(run_on_changes, call)

    def review_trust(self, call: Call) -> Response[TrustReview]:
        return self._perform(review_trust, call)

    def trust(self, review: TrustReview, call: Call) -> Response[TrustReview]:
        return self._perform(partial(trust_reviewed, review=review), call)
