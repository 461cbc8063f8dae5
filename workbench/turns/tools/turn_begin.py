"""`turn_begin`: a new prompt. TurnChanges count from here, and the retry budget is whole again."""

import sqlite3
import time

from workbench.core.response import Record, Response
from workbench.core.tool import Context, Tool
from workbench.journal import sessions, turns
from workbench.journal.calls import IDLE_SECONDS
from workbench.turns.agent_turn import SessionParams, open_turn
from workbench.turns.changes import find_changes, record_files


class Begun(Record):
    turn: int


def _begin(context: Context, params: SessionParams) -> Response[Begun]:
    turn = open_turn(context, params.session, prompt=True)
    # Hosts send no stop when the user interrupts, so that turn's edits are checked with this one.
    interrupted = turn.found
    recent = interrupted is not None and time.time() - interrupted.active < IDLE_SECONDS
    changes = find_changes(turn, detect=recent)
    if interrupted:
        record_files(turn, changes)

    def restart(connection: sqlite3.Connection) -> None:
        sessions.set_retries(connection, turn.session.id, 0)
        sessions.set_baseline(connection, turn.session.id, *changes.snapshot)
        if interrupted:
            unchecked = [*changes.files, *turns.reported_files(connection, turn.id)]
            pending = dict.fromkeys(unchecked) | changes.pending
            sessions.set_pending(connection, turn.session.id, pending)
            turns.finish(connection, turn.id, "interrupted", "A new turn began before this ended")
            turn.id = turns.start(connection, turn.root, turn.name)

    turn.record(restart)
    return Response(Begun(turn.id), f"Turn {turn.id} began", turn.notes)


TURN_BEGIN = Tool(
    name="turn_begin",
    description="Start a turn when the user sends a prompt, but not for a follow-up. Files that "
    "change from now on belong to it, and the retry budget is reset.",
    params=SessionParams,
    result=Begun,
    run=_begin,
    render=lambda result: (),
    lane="ordered",
    read_only=False,
    for_model=False,
)
