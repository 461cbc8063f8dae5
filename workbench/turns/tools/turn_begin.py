"""`turn_begin`: a new prompt. Changes count from here, and the retry budget is whole again."""

import sqlite3
import time
from typing import Annotated

from msgspec import Meta

from workbench.core.response import Record, Response
from workbench.core.tool import Context
from workbench.journal import sessions, turn_files, turns
from workbench.journal.calls import IDLE_SECONDS
from workbench.turns.notes import TakesNotes, deliver_notes
from workbench.turns.privacy import kept_words
from workbench.turns.tracking.agent_turn import (
    AgentTurn,
    SessionParams,
    event_tool,
    note_worktree,
    open_turn,
)
from workbench.turns.tracking.changes import attribute_changes, find_changes
from workbench.turns.tracking.tree_snapshot import DirtyFiles, keep_baseline_contents, take_snapshot


class BeginParams(SessionParams, kw_only=True):
    prompt: Annotated[str, Meta(description="What the user asked.")] | None = None
    host: Annotated[str, Meta(max_length=100, description="The agent's program.")] | None = None
    background: Annotated[
        bool, Meta(description="No person sent this, so the last prompt and its budget go on.")
    ] = False
    takes_notes: TakesNotes = True


class Begun(Record):
    turn: int
    feedback: str | None
    """The person's notes, to append to the prompt."""


def _begin(context: Context, params: BeginParams) -> Response[Begun]:
    turn = open_turn(context, params.session, prompt=not params.background)
    if params.background:
        _go_on(turn)
    else:
        _start_prompt(turn, context, params.prompt)
    if params.host:
        turn.record(lambda connection: turns.describe(connection, turn.id, host=params.host))
    told = deliver_notes(turn) if params.takes_notes else None
    how = "goes on with the last prompt" if params.background else "began"
    return Response(Begun(turn.id, told), f"Turn {turn.id} {how}", turn.notes)


def _start_prompt(turn: AgentTurn, context: Context, prompt: str | None) -> None:
    if turn.found:
        snapshot: DirtyFiles | None = _close_interrupted(turn, context)
    elif turn.has_baseline and turn.baseline.background:
        snapshot = None
    else:
        with turn.journal.reading() as connection:
            marks = sessions.marks(connection, turn.session.id)
            pending = sessions.pending(connection, turn.session.id)
        # A worktree stays with the session while it holds files that are still to be checked.
        holders = {turn.root_of(path) for path in pending}.union(context.roots.own)
        snapshot = take_snapshot(
            context, [r for r in turn.context.roots.own if r in holders], marks
        )

    def restart(connection: sqlite3.Connection) -> None:
        sessions.set_retries(connection, turn.session.id, 0)
        if snapshot:
            sessions.set_baseline(connection, turn.session.id, *snapshot)
        else:
            sessions.amend_baseline(connection, turn.session.id, background=False)
        kept = kept_words(context, prompt)
        turns.describe(connection, turn.id, request=turn.id, retry=0, prompt=kept)

    turn.record(restart)
    keep_baseline_contents(turn.journal, turn.session.id)
    if not snapshot:
        # What has changed since the last stop is noted now, apart from this prompt's own work.
        attribute_changes(turn, turn.context.roots.own, time.time())


def _go_on(turn: AgentTurn) -> None:
    """Let an open turn run on, or open one that counts from the last stop."""
    turn.ensure_baseline()

    def wake(connection: sqlite3.Connection) -> None:
        sessions.amend_baseline(connection, turn.session.id, background=False)
        turns.continue_prompt(connection, turn.root, turn.name, turn.id)

    if not turn.found:
        turn.record(wake)


def _close_interrupted(turn: AgentTurn, context: Context) -> DirtyFiles:
    """Hosts send no stop when the user interrupts, so the next stop judges that turn too."""
    assert turn.found
    changes = find_changes(turn, detect=time.time() - turn.found.active < IDLE_SECONDS)

    def write(connection: sqlite3.Connection) -> None:
        unchecked = [*changes.files, *turn_files.versions(connection, [turn.id])]
        sessions.set_pending(
            connection, turn.session.id, dict.fromkeys(unchecked) | changes.pending
        )
        notes = [*turns.notes_of(connection, turn.id), *changes.unchecked]
        turns.finish(
            connection, turn.id, "interrupted", "A new turn began before this ended", notes
        )
        turn.id = turns.start(connection, turn.root, turn.name)
        note_worktree(connection, turn.id, context.roots.project)
        for note in notes:
            turns.add_note(connection, turn.id, note)

    turn.record(write)
    return changes.snapshot


TURN_BEGIN = event_tool(
    name="turn_begin",
    description="Start a turn when the user sends a prompt, but not for a follow-up. Files that "
    "change from now on belong to it, and the retry budget is reset.",
    params=BeginParams,
    result=Begun,
    run=_begin,
    render=lambda result: (),
)
