"""`turn_end`: run the onStop hooks and the completion gate on the turn's files."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec

from workbench.core.diagnostics import Diagnostic
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.tool import Context, Tool
from workbench.files.file_state import ABSENT
from workbench.journal import sessions, turns
from workbench.journal.records import HookRun
from workbench.turns import wording
from workbench.turns.agent_turn import AgentTurn, SessionParams, open_turn
from workbench.turns.changes import TurnChanges, find_changes, record_files
from workbench.turns.completion_gate import consult_gate
from workbench.turns.grouping import plan
from workbench.turns.lookup import Lookup
from workbench.turns.retries import Decision, decide, status_of
from workbench.turns.running import run_jobs
from workbench.turns.tree_snapshot import DirtyFiles, take_snapshot


class Ended(Record):
    turn: int
    files: list[str]
    deleted: list[str]
    runs: list[HookRun]
    follow_up: str | None
    """What to send the agent back with. None also for a failure whose retries are spent."""


def _end(context: Context, params: SessionParams) -> Response[Ended]:
    turn = open_turn(context, params.session)
    changes = find_changes(turn)
    digests = record_files(turn, changes)
    waived = {path for path, digest in changes.pending.items() if digest == digests[path]}

    lookup = Lookup(context)
    runs = []
    for run in run_jobs(context, plan(lookup, "onStop", changes.files), apart=waived):
        runs.append(run)
        turn.record(lambda connection: turns.add_runs(connection, turn.id, runs[-1:]))

    # What the hooks left is the next baseline, so a formatter's rewrite starts no loop.
    snapshot, rewritten = changes.snapshot, set[Path]()
    if runs:
        snapshot = take_snapshot(context, snapshot.marks)
        snapshot.contents.update(changes.snapshot.contents)
        before_hooks, digests = digests, record_files(turn, changes, digests)
        rewritten = snapshot.changed_since(changes.snapshot.marks)
        rewritten |= {path for path in digests if digests[path] != before_hooks[path]}
    gate = consult_gate(context, list(changes.files), sorted(rewritten))

    decision = decide(context, turn.session.retries, runs, gate, digests, waived)
    decision.pending.update(dict.fromkeys(lookup.unchecked - decision.pending.keys()))
    ended = Ended(
        turn.id,
        [str(path) for path, digest in digests.items() if digest != ABSENT.digest],
        [str(path) for path, digest in digests.items() if digest == ABSENT.digest],
        runs,
        decision.follow_up,
    )
    failures = [*wording.failures(runs, "error"), *gate.diagnostics, *decision.diagnostics]
    summary = wording.summarise(runs, len(digests))
    response = Response(
        ended,
        f"{summary}; the completion gate failed" if gate.failed else summary,
        [*lookup.diagnostics, *failures, *changes.diagnostics],
        commands=[run.command for run in runs],
    )
    if not _close(turn, changes, snapshot, decision, response, bool(gate.failed)):
        # A retry that cannot be counted could repeat for ever.
        ended.follow_up = None
    response.diagnostics += _journal_notes(turn)
    return response


def _close(
    turn: AgentTurn,
    changes: TurnChanges,
    snapshot: DirtyFiles,
    decision: Decision,
    response: Response[Ended],
    gate_failed: bool,
) -> bool:
    assert response.data
    status = "failed" if gate_failed else status_of(response.data.runs, response.ok)

    def write(connection: sqlite3.Connection) -> None:
        # An edit that another process reported while the hooks ran has not been checked.
        reported = turns.reported_files(connection, turn.id)
        late = [path for path, when in reported.items() if changes.reported.get(path) != when]
        sessions.set_pending(connection, turn.session.id, decision.pending | dict.fromkeys(late))
        sessions.set_retries(connection, turn.session.id, decision.retries)
        sessions.set_baseline(connection, turn.session.id, *snapshot)
        turns.finish(
            connection, turn.id, status, response.summary, response.diagnostics, decision.follow_up
        )

    return turn.record(write)


def _journal_notes(turn: AgentTurn) -> list[Diagnostic]:
    """With no journal and no memory of the turn, "nothing changed" would be a guess."""
    if turn.session.baseline:
        return turn.notes
    return [msgspec.structs.replace(note, severity="error") for note in turn.notes]


def _render(result: Ended) -> Iterator[Line]:
    for paths, remark in ((result.files, ""), (result.deleted, " (deleted)")):
        for path in paths:
            yield [Span(path, "path"), remark]
    yield from wording.run_lines(result.runs)


TURN_END = Tool(
    name="turn_end",
    description="End the turn: run the onStop hooks on every file that it changed. Send a "
    "`followUp` to the agent, and call this again when it stops.",
    params=SessionParams,
    result=Ended,
    run=_end,
    render=_render,
    lane="ordered",
    read_only=False,
    for_model=False,
)
