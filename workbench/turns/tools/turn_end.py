"""`turn_end`: run the onStop hooks, the completion gate and the audit on the turn's files."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.checking import wording
from workbench.checking.check import check
from workbench.core.diagnostics import Diagnostic
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.tool import Context, Tool
from workbench.journal import sessions, surroundings, turn_files, turns
from workbench.journal.database import DamagedJournalError
from workbench.journal.records import (
    AuditFinding,
    ChangeEvidence,
    CheckReport,
    CheckVerdict,
    HookRun,
    TurnStatus,
)
from workbench.turns import privacy
from workbench.turns.notes import TakesNotes, take_notes, with_notes
from workbench.turns.stopping.prompt_source import PromptSource
from workbench.turns.stopping.retries import Decision, audit_follow_up, decide, status_of
from workbench.turns.tracking.agent_turn import AgentTurn, SessionParams, open_turn
from workbench.turns.tracking.changes import TurnChanges, find_changes


class EndParams(SessionParams, kw_only=True):
    message: Annotated[str, Meta(description="The agent's last message.")] | None = None
    background: Annotated[
        bool, Meta(description="Commands are still running: their writes count for the next turn.")
    ] = False
    takes_notes: TakesNotes = True


class Ended(Record):
    turn: int
    files: list[str]
    deleted: list[str]
    runs: list[HookRun]
    follow_up: str | None
    """What to send the agent back with. None also for a failure whose retries are spent."""
    findings: list[AuditFinding]
    rewritten: list[str]
    """Changed while a hook of their own ran that may write, and taken for that hook's work."""
    verdict: CheckVerdict
    tests: ChangeEvidence
    notices: list[AuditFinding]


def _end(context: Context, params: EndParams) -> Response[Ended]:
    try:
        turn = open_turn(context, params.session)
        changes = find_changes(turn)
    except DamagedJournalError:
        turn = open_turn(context, params.session)
        changes = find_changes(turn)
    source = PromptSource(turn, changes, background=params.background or turn.baseline.background)
    checked, hooks = check(source), source.hooks
    report = checked.report

    states = changes.files | hooks.now.files
    digests = {path: states[path].digest for path in hooks.files}
    decision = decide(turn.context, turn.session.retries, checked, digests, hooks.waived)
    for path in (*hooks.lookup.unchecked, *hooks.unchecked):
        decision.pending.setdefault(path)
    for_findings = audit_follow_up(turn.context, report.findings, source.earlier)
    ended = Ended(
        turn.id,
        [str(path) for path in hooks.files if not states[path].is_absent],
        [str(path) for path in hooks.files if states[path].is_absent],
        hooks.runs,
        wording.joined([decision.follow_up, for_findings]),
        report.findings,
        list(map(str, hooks.formatted)),
        report.verdict,
        report.tests,
        report.notices,
    )
    summary = wording.summarise(hooks.runs, len(hooks.files))
    response = Response(
        ended,
        f"{summary}; the completion gate failed" if checked.tests.failed else summary,
        [*checked.diagnostics, *decision.diagnostics],
        commands=[run.command for run in hooks.runs],
    )
    status = "failed" if for_findings else status_of(checked)
    if not _close(turn, params, changes, hooks.now, decision, response, report, status):
        # A retry that cannot be counted could repeat for ever.
        ended.follow_up = None
    turn.journal.empty_log()
    response.diagnostics += _journal_notes(turn)
    return response


def _close(
    turn: AgentTurn,
    params: EndParams,
    first: TurnChanges,
    last: TurnChanges,
    decision: Decision,
    response: Response[Ended],
    report: CheckReport,
    status: TurnStatus,
) -> bool:
    ended = response.data
    assert ended
    background = params.background or turn.baseline.background
    baseline = replace(last.snapshot.baseline, background=background)

    def write(connection: sqlite3.Connection) -> None:
        # An edit that another process reported while the hooks ran has not been checked.
        reported = turn_files.reported(connection, turn.id)
        late = [path for path, when in reported.items() if first.reported.get(path) != when]
        session = turn.session.id
        diagnostics = privacy.kept_diagnostics(turn.context, [*response.diagnostics, *turn.notes])
        if params.takes_notes:
            ended.follow_up = with_notes(ended.follow_up, take_notes(connection, turn))
        follow_up = privacy.kept_follow_up(turn.context, ended.follow_up)
        sessions.set_pending(connection, session, decision.pending | dict.fromkeys(late))
        sessions.set_retries(connection, session, decision.retries)
        sessions.set_baseline(connection, session, baseline, *last.snapshot[1:])
        message = privacy.kept_words(turn.context, params.message)
        turns.describe(connection, turn.id, message=message)
        turns.add_report(connection, turn.id, privacy.kept_report(turn.context, report))
        if background:
            surroundings.note_background(connection, turn.id)
        turns.finish(connection, turn.id, status, response.summary, diagnostics, follow_up)
        if status != "passed" or ended.findings:
            # A review settles a turn's problems, but one made before the stop has seen none.
            files = turn_files.versions(connection, [turn.id]).keys()
            at_fault = files & {*decision.pending, *(Path(each.path) for each in ended.findings)}
            turn_files.mark_reviewed(connection, turn.id, at_fault or files, False)

    return turn.record(write)


def _journal_notes(turn: AgentTurn) -> list[Diagnostic]:
    """The turn's notes. With no baseline they are errors: "nothing changed" would be a guess."""
    if turn.has_baseline:
        return turn.notes
    return [replace(note, severity="error") for note in turn.notes]


def _render(result: Ended) -> Iterator[Line]:
    for paths, remark in ((result.files, ""), (result.deleted, " (deleted)")):
        for path in paths:
            yield [Span(path, "path"), remark]
    yield from wording.run_lines(result.runs)


TURN_END = Tool(
    name="turn_end",
    description="End the turn: run the onStop hooks on every file that it changed. Send a "
    "`followUp` to the agent, and call this again when it stops.",
    params=EndParams,
    result=Ended,
    run=_end,
    render=_render,
    lane="ordered",
    read_only=False,
    for_model=False,
    despite_config=True,
)
