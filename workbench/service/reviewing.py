"""What the Turns pane may read and do."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from workbench.checking.approval import TrustReview, review_trust, trust_reviewed
from workbench.core.response import Response
from workbench.core.text import source_lines
from workbench.core.tool import Context
from workbench.files.file_state import FileState
from workbench.files.patches import patch_between
from workbench.journal.records import (
    AuditFinding,
    HookRun,
    LoggedCall,
    LooseCalls,
    Turn,
    TurnHeader,
)
from workbench.service.alerts import newest_runs
from workbench.service.diffs import FileChange, file_change
from workbench.service.problems import Problem, problems_of
from workbench.service.prompts import AgentState, Prompt, agent_states, prompts_of, unsettled
from workbench.service.seen import EvidenceNow, evidence_now
from workbench.service.workbench import Call, Workbench
from workbench.turns.reviewing.diffs import set_reviewed, versions
from workbench.turns.reviewing.own_checks import rerun_turn, run_on_changes
from workbench.turns.reviewing.timeline import load_timeline, load_turn

__all__ = [
    "AuditFinding",
    "HookRun",
    "LoggedCall",
    "LooseCalls",
    "Overview",
    "Reviewer",
    "TrustReview",
    "Turn",
    "TurnHeader",
]

MAX_LISTED_TURNS = 1000
MAX_UNSETTLED_PROMPTS = 20
MAX_REMEMBERED_CHANGES = 1000

_NO_TEXT = "The journal does not have its text."


class Overview(NamedTuple):
    prompts: list[Prompt]
    loose_calls: list[LooseCalls]
    agents: list[AgentState]
    problems: list[Problem]
    retry_budget: int
    newest_runs: object
    """It changes whenever a test run is recorded."""


class Reviewer:
    def __init__(self, workbench: Workbench) -> None:
        self._perform = workbench.perform
        # While an agent works, the same diffs are asked for after each of its steps.
        self._change = lru_cache(MAX_REMEMBERED_CHANGES)(_change)

    def overview(self, call: Call) -> Response[Overview]:
        return self._perform(_overview, call)

    def turns(self, turn_ids: Sequence[int], call: Call) -> Response[list[Turn]]:
        def load(context: Context) -> Response[list[Turn]]:
            return Response([_turn(context, each) for each in turn_ids], "")

        return self._perform(load, call)

    def changes(
        self, turn_ids: Sequence[int], call: Call, *, unseen_only: bool = False
    ) -> Response[list[FileChange]]:
        """Each file from before the first of the turns to after the last."""

        def load(context: Context) -> Response[list[FileChange]]:
            changes = []
            for each in versions(context, turn_ids, unreviewed_only=unseen_only):
                context.cancel.check()
                changes.append(self._change(str(each.path), each.before, each.after))
            if len(turn_ids) == 1 and any(each.note == _NO_TEXT for each in changes):
                changes = list(_with_stored_patches(changes, _turn(context, turn_ids[0])))
            return Response(changes, "")

        return self._perform(load, call)

    def evidence(self, call: Call) -> Response[EvidenceNow]:
        return self._perform(evidence_now, call)

    def mark(
        self, turn_ids: Sequence[int], paths: Sequence[str] | None, is_reviewed: bool, call: Call
    ) -> Response[None]:
        """Set whether files of the turns are reviewed: those in `paths`, or else all."""

        def mark(context: Context) -> Response[None]:
            for each in turn_ids:
                set_reviewed(context, each, [*map(Path, paths)] if paths else None, is_reviewed)
            return Response(None, "")

        return self._perform(mark, call)

    def rerun_hooks(self, turn_id: int, call: Call) -> Response[Turn]:
        return self._perform(partial(rerun_turn, turn_id=turn_id), call)

    def check_changes(self, call: Call) -> Response[Turn]:
        return self._perform(run_on_changes, call)

    def review_trust(self, call: Call) -> Response[TrustReview]:
        return self._perform(review_trust, call)

    def trust(self, review: TrustReview, call: Call) -> Response[TrustReview]:
        return self._perform(partial(trust_reviewed, review=review), call)


def _overview(context: Context) -> Response[Overview]:
    timeline = load_timeline(context, MAX_LISTED_TURNS)
    entries = timeline.data.entries if timeline.data else []
    prompts = prompts_of(each for each in entries if isinstance(each, TurnHeader))
    problems: list[Problem] = []
    for prompt, is_failing in islice(unsettled(prompts), MAX_UNSETTLED_PROMPTS):
        assert prompt.last_checked
        turn = _turn(context, prompt.last_checked.id)
        problems += problems_of(prompt.id, turn, with_failures=is_failing)
    problems.sort(key=lambda problem: problem.severity != "error")
    loose = [each for each in entries if isinstance(each, LooseCalls)]
    budget = context.config.hooks.retry_budget
    overview = Overview(
        prompts, loose, agent_states(prompts), problems, budget, newest_runs(context)
    )
    return Response(overview, timeline.summary, truncated=timeline.truncated)


def _turn(context: Context, turn_id: int) -> Turn:
    turn = load_turn(context, turn_id).data
    assert turn
    return turn


def _with_stored_patches(changes: Sequence[FileChange], turn: Turn) -> Iterator[FileChange]:
    """A check of the user's own keeps no bytes, nor does an old turn, but they keep a patch."""
    patched = {file.path: file for file in turn.files if file.patch}
    for change in changes:
        file = patched.get(change.path) if change.note == _NO_TEXT else None
        yield file_change(file.path, file.change, file.patch or "") if file else change


def _change(path: str, before: FileState, after: FileState) -> FileChange:
    change = "deleted" if after.is_absent else "added" if before.is_absent else "modified"
    old, new = (b"" if state.is_absent else state.content for state in (before, after))
    if old is None or new is None:
        return file_change(path, change, "", note=_NO_TEXT)
    if (patch := patch_between(old, new)) is None:
        return file_change(path, change, "", note="It is a binary file.")
    note = ""
    if before.mode and after.mode and before.mode != after.mode:
        note = f"Its mode went from {before.mode & 0o777:o} to {after.mode & 0o777:o}."
    elif old and new and (b"\r\n" in old) != (b"\r\n" in new):
        note = "Its line ends changed."
    return file_change(path, change, patch.text, source_lines(old), note)
