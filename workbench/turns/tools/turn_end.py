"""`turn_end`: run the onStop hooks, the completion gate and the audit on the turn's files."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.checking import wording
from workbench.core.diagnostics import Diagnostic
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.tool import Context, Tool
from workbench.journal import sessions, surroundings, turn_files, turns
from workbench.journal.database import DamagedJournalError
from workbench.journal.records import AuditFinding, HookRun, TurnStatus
from workbench.turns import privacy
from workbench.turns.stopping.prompt_source import audit, judge_by_gate
from workbench.turns.stopping.retries import Decision, decide, status_of
from workbench.turns.stopping.stop_hooks import StopHooks
from workbench.turns.stopping.unjudged import unjudged_turns
from workbench.turns.tracking.agent_turn import AgentTurn, SessionParams, open_turn
from workbench.turns.tracking.changes import TurnChanges, find_changes
from workbench.turns.tracking.outside_edits import NOT_CHECKED, is_in_a_project, unvisited_worktrees


class EndParams(SessionParams, kw_only=True):
    message: Annotated[str, Meta(description="The agent's last message.")] | None = None
    background: Annotated[
        bool, Meta(description="Commands are still running: their writes count for the next turn.")
    ] = False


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


def _end(context: Context, params: EndParams) -> Response[Ended]:
    try:
        turn = open_turn(context, params.session)
        changes = find_changes(turn)
    except DamagedJournalError:
        turn = open_turn(context, params.session)
        changes = find_changes(turn)
    hooks = StopHooks(turn, changes, background=params.background or turn.baseline.background)
    hooks.run()
    unjudged = unjudged_turns(turn)
    since = unjudged[0].started if unjudged else turn.baseline.taken
    gate = judge_by_gate(turn, hooks.files, hooks.rewritten, since, unjudged)
    audited = audit(turn, unjudged)

    states = changes.files | hooks.now.files
    digests = {path: states[path].digest for path in hooks.files}
    decision = decide(turn.context, turn.session.retries, hooks.runs, gate, digests, hooks.waived)
    for path in (*hooks.lookup.unchecked, *hooks.unchecked):
        decision.pending.setdefault(path)
    ended = Ended(
        turn.id,
        [str(path) for path in hooks.files if not states[path].is_absent],
        [str(path) for path in hooks.files if states[path].is_absent],
        hooks.runs,
        wording.joined([decision.follow_up, audited.follow_up]),
        audited.findings,
        list(map(str, hooks.formatted)),
    )
    unchecked, remarks = _unchecked_edits(turn, changes)
    unchecked += map(_written_too_late, hooks.unchecked)
    failures = [*wording.failures(hooks.runs, "error"), *gate.diagnostics, *decision.diagnostics]
    # A config whose trusted content stays in force has loosened nothing, even if it is unreadable.
    told = {note.path for note in hooks.lookup.diagnostics}
    audit_notes = [*audited.warnings, *(note for note in audited.gaps if note.path not in told)]
    summary = wording.summarise(hooks.runs, len(hooks.files))
    response = Response(
        ended,
        f"{summary}; the completion gate failed" if gate.failed else summary,
        [*hooks.lookup.diagnostics, *failures, *audit_notes, *unchecked, *remarks],
        commands=[run.command for run in hooks.runs],
    )
    gate_gaps = gate.unchecked or any(note.severity == "warning" for note in gate.diagnostics)
    is_whole = response.ok and not (unchecked or gate_gaps or hooks.lookup.unchecked)
    status = status_of(hooks.runs, is_whole and _saw_start(turn))
    if gate.failed or audited.follow_up:
        status = "failed"
    if not _close(turn, params, changes, hooks.now, decision, response, status):
        # A retry that cannot be counted could repeat for ever.
        ended.follow_up = None
    turn.journal.empty_log()
    response.diagnostics += _journal_notes(turn)
    return response


def _unchecked_edits(
    turn: AgentTurn, changes: TurnChanges
) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """The agent's work that was not checked, and what may be none of that, as a scratch file."""
    with turn.journal.reading() as connection:
        notes = turns.notes_of(connection, turn.id)
    scratch = [note for note in notes if note.path and not is_in_a_project(Path(note.path))]
    unchecked = [note for note in (*notes, *changes.unchecked) if note not in scratch]
    return unchecked, [*scratch, *unvisited_worktrees(turn)]


def _written_too_late(path: Path) -> Diagnostic:
    message = "It was still being written as the checks ended. The next stop checks it."
    return Diagnostic(NOT_CHECKED, "warning", message, str(path))


def _saw_start(turn: AgentTurn) -> bool:
    """After a lost journal, git still knows what is uncommitted. Without git, nothing does."""
    return not turn.baseline.lost or bool(turn.baseline.heads)


def _close(
    turn: AgentTurn,
    params: EndParams,
    first: TurnChanges,
    last: TurnChanges,
    decision: Decision,
    response: Response[Ended],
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
        follow_up = privacy.kept_follow_up(turn.context, ended.follow_up)
        sessions.set_pending(connection, session, decision.pending | dict.fromkeys(late))
        sessions.set_retries(connection, session, decision.retries)
        sessions.set_baseline(connection, session, baseline, *last.snapshot[1:])
        message = privacy.kept_words(turn.context, params.message)
        turns.describe(connection, turn.id, message=message, findings=ended.findings)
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
    """With no journal and no memory of the turn, "nothing changed" would be a guess."""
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
