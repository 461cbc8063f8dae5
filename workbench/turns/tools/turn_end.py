"""`turn_end`: run the onStop hooks, the completion gate and the audit on the turn's files."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict, replace

from workbench.checking import wording
from workbench.checking.check import check
from workbench.core.rendering import Line, Span
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.journal import sessions, surroundings, turn_files, turns
from workbench.journal.database import DamagedJournalError
from workbench.journal.records import CheckReport
from workbench.turns import privacy
from workbench.turns.notes import TakesNotes, take_notes, with_notes
from workbench.turns.stopping.prompt_source import PromptSource
from workbench.turns.stopping.retries import Decision, audit_follow_up, decide, status_of
from workbench.turns.tracking.agent_turn import AgentTurn, SessionParams, event_tool, open_turn
from workbench.turns.tracking.changes import TurnChanges, find_changes


class EndParams(SessionParams, kw_only=True):
    message: Annotated[str, Meta(description="The agent's last message.")] | None = None
    background: Annotated[
        bool, Meta(description="Commands are still running: their writes count for the next turn.")
    ] = False
    takes_notes: TakesNotes = True


class Ended(CheckReport):
    """Its `files` are those that are still there."""

    turn: int
    deleted: list[str]
    follow_up: str | None
    """What to send the agent back with. None also for a failure whose retries are spent."""
    rewritten: list[str]
    """Changed while a hook of their own ran that may write, and taken for that hook's work."""


def _end(context: Context, params: EndParams) -> Response[Ended]:
    try:
        turn = open_turn(context, params.session)
        changes = find_changes(turn)
    except DamagedJournalError:
        turn = open_turn(context, params.session)
        changes = find_changes(turn)
    background = params.background or turn.baseline.background
    source = PromptSource(turn, changes, background=background)
    checked, hooks = check(source), source.hooks
    report = checked.report

    states = changes.files | hooks.now.files
    digests = {path: states[path].digest for path in hooks.files}
    decision = decide(turn.context, turn.session.retries, checked, digests, hooks.waived)
    for path in (*hooks.lookup.unchecked, *hooks.unchecked):
        decision.pending.setdefault(path)
    for_findings = audit_follow_up(turn.context, report.findings, source.earlier)
    present = [str(path) for path in hooks.files if not states[path].is_absent]
    ended = Ended(
        **asdict(replace(report, files=present)),
        turn=turn.id,
        deleted=[str(path) for path in hooks.files if states[path].is_absent],
        follow_up=wording.joined([decision.follow_up, for_findings]),
        rewritten=list(map(str, hooks.formatted)),
    )
    summary = wording.summarise(hooks.runs, len(hooks.files))
    response = Response(
        ended,
        f"{summary}; the completion gate failed" if checked.tests.failed else summary,
        [*checked.diagnostics, *decision.diagnostics],
        commands=[run.command for run in hooks.runs],
    )
    status = "failed" if for_findings else status_of(checked)

    def close(connection: sqlite3.Connection) -> None:
        if params.takes_notes:
            ended.follow_up = with_notes(ended.follow_up, take_notes(connection, turn))
        _carry_over(connection, turn, changes, hooks.now, decision, background)
        turns.describe(
            connection, turn.id, message=privacy.kept_words(turn.context, params.message)
        )
        told = [*response.diagnostics, *turn.notes]
        privacy.finish_turn(
            connection,
            turn.context,
            turn.id,
            status,
            report,
            response.summary,
            told,
            ended.follow_up,
        )
        if status != "passed" or ended.findings:
            # A review settles a turn's problems, but one made before the stop has seen none.
            files = turn_files.versions(connection, [turn.id]).keys()
            at_fault = files & {*decision.pending, *(Path(each.path) for each in ended.findings)}
            turn_files.mark_reviewed(connection, turn.id, at_fault or files, False)

    if not turn.record(close):
        # A retry that cannot be counted could repeat for ever.
        ended.follow_up = None
    turn.journal.empty_log()
    # With no baseline the turn's notes are errors: "nothing changed" would be a guess.
    response.diagnostics += (
        n if turn.has_baseline else replace(n, severity="error") for n in turn.notes
    )
    return response


def _carry_over(
    connection: sqlite3.Connection,
    turn: AgentTurn,
    first: TurnChanges,
    last: TurnChanges,
    decision: Decision,
    background: bool,
) -> None:
    """Store what the session's next turn starts from."""
    # An edit that another process reported while the hooks ran has not been checked.
    reported, session = turn_files.reported(connection, turn.id), turn.session.id
    late = [path for path, when in reported.items() if first.reported.get(path) != when]
    sessions.set_pending(connection, session, decision.pending | dict.fromkeys(late))
    sessions.set_retries(connection, session, decision.retries)
    baseline = replace(last.snapshot.baseline, background=background)
    sessions.set_baseline(connection, session, baseline, *last.snapshot[1:])
    if background:
        surroundings.note_background(connection, turn.id)


def _render(result: Ended) -> Iterator[Line]:
    for paths, remark in ((result.files, ""), (result.deleted, " (deleted)")):
        for path in paths:
            yield [Span(path, "path"), remark]
    yield from wording.run_lines(result.runs)


TURN_END = event_tool(
    name="turn_end",
    description="End the turn: run the onStop hooks on every file that it changed. Send a "
    "`followUp` to the agent, and call this again when it stops.",
    params=EndParams,
    result=Ended,
    run=_end,
    render=_render,
)
