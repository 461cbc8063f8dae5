"""`tool_used`: a call of one of the host's own tools, such as a read or a shell command."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import ToolError
from workbench.core.masking import masked
from workbench.core.response import Record, Response
from workbench.core.roots import canonical
from workbench.core.text import printable
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_holding, sibling_work_trees
from workbench.journal import sessions, turns
from workbench.journal.calls import IDLE_SECONDS, MAX_REPORT_DELAY_SECONDS, ToolCall, insert_call
from workbench.journal.quick_call import one_line
from workbench.turns import privacy
from workbench.turns.notes import TakesNotes, deliver_notes
from workbench.turns.tracking.agent_turn import AgentTurn, SessionParams, event_tool, open_turn

MAX_OUTPUT_CHARACTERS = 4000
MAX_COMMAND_CHARACTERS = 20_000


class UseParams(SessionParams, kw_only=True):
    name: Annotated[str, Meta(max_length=200, description="Empty to leave it out of the log.")]
    summary: Annotated[str, Meta(description="Its command, path or query.")] = ""
    ok: bool = True
    output: Annotated[str, Meta(description="What it printed. Kept if it failed.")] | None = None
    duration_ms: Annotated[int, Meta(ge=0, le=10**12)] = 0
    may_write: Annotated[
        bool, Meta(description="False for a read, and for an edit that `file_edited` reports.")
    ] = True
    background: Annotated[bool, Meta(description="It goes on running.")] = False
    takes_notes: TakesNotes = True


class Noted(Record):
    turn: int
    feedback: str | None
    """The person's notes, to append to the call's result."""


def _used(context: Context, params: UseParams) -> Response[Noted]:
    """Log a call. Like any event, it opens the turn and fixes its baseline."""
    duration = params.duration_ms / 1000
    began = time.time() - duration - MAX_REPORT_DELAY_SECONDS if duration else 0
    turn = open_turn(context, params.session)
    turn.ensure_baseline()
    commands = []
    if params.may_write and params.summary:
        from workbench.commands.reading import simple_commands

        commands = simple_commands(params.summary)

    def write(connection: sqlite3.Connection) -> None:
        if params.name:
            insert_call(connection, _logged_call(turn, params))
            turns.describe(connection, turn.id, host_calls=True)
        if params.background or any(each.then == "&" for each in commands):
            sessions.amend_baseline(connection, turn.session.id, background=True)

    turn.record(write)
    if params.may_write:
        from workbench.commands.calls import only_reads
        from workbench.turns.tracking.changes import attribute_changes

        named = _work_trees_named(turn, [w for each in commands for w in each.words + each.targets])
        turn.join(named)
        if not only_reads(params.name, params.summary):
            attribute_changes(turn, [*context.roots.own, *named], began)
    told = deliver_notes(turn) if params.takes_notes else None
    return Response(Noted(turn.id, told), f"Noted in turn {turn.id}", turn.notes)


def _logged_call(turn: AgentTurn, params: UseParams) -> ToolCall:
    summary = printable(one_line(params.summary, str(turn.context.roots.project)))
    summary = privacy.kept_arguments(turn.context, params.name, summary)
    output = None
    if params.output and not params.ok:
        kept = privacy.kept_output(turn.context, params.output.replace("\r\n", "\n").rstrip())
        # Before the cut, which could part a secret from what shows it to be one.
        kept = masked(kept[-10 * MAX_OUTPUT_CHARACTERS :], params.summary[:MAX_COMMAND_CHARACTERS])
        output = printable(kept[-MAX_OUTPUT_CHARACTERS:]) or None
    name, duration = printable(params.name), params.duration_ms
    return ToolCall(turn.root, turn.name, time.time(), name, summary, params.ok, duration, output)


def _work_trees_named(turn: AgentTurn, words: list[str]) -> list[Path]:
    """Other work trees that a command reaches into, unless another agent works there."""
    roots = turn.context.roots
    if not sibling_work_trees(roots.project):
        return []
    trees = set()
    for word in set(words):
        try:
            trees.add(
                sibling_holding(roots.project, canonical(os.path.expanduser(word), roots.cwd))
            )
        except (ToolError, ValueError):
            continue
    with turn.journal.reading() as connection:
        taken = sessions.watched_by_others(connection, turn.session.id, time.time() - IDLE_SECONDS)
    return sorted(tree for tree in trees if tree and (tree in roots.own or str(tree) not in taken))


TOOL_USED = event_tool(
    name="tool_used",
    description="Report a call of one of the host's own tools. The journal lists it, and the "
    "changes that it brings to light count as this agent's.",
    params=UseParams,
    result=Noted,
    run=_used,
    render=lambda result: (),
)
