"""`file_edited`: claim a file for the turn, check its syntax and run its onEdit hooks."""

import sqlite3
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Record, Response
from workbench.core.tool import Context, Tool
from workbench.files.file_state import ABSENT, FileState, read_state
from workbench.journal import sessions, turns
from workbench.journal.records import HookRun
from workbench.turns import wording
from workbench.turns.agent_turn import AgentTurn, SessionParams, open_turn
from workbench.turns.grouping import plan
from workbench.turns.lookup import Lookup
from workbench.turns.patches import describe
from workbench.turns.running import run_jobs
from workbench.turns.syntax import introduced_errors


class EditParams(SessionParams, kw_only=True):
    path: Annotated[str, Meta(min_length=1, description="The file written, edited or deleted.")]


class Edited(Record):
    turn: int
    runs: list[HookRun]
    feedback: str | None
    """Syntax errors and what the hooks said, to append to the edit's result."""


def _edited(context: Context, params: EditParams) -> Response[Edited]:
    scope = context.roots.resolve(params.path, own_only=True, must_exist=False)
    path = scope.path
    if scope.is_folder:
        raise ToolError(Fault.INVALID_ARGUMENT, f"{path} is a folder. Name the edited file.")
    turn = open_turn(context, params.session)
    now = read_state(path)
    before = _claim(turn, path, now)
    syntax = introduced_errors(context, path, before.content, now.content)
    lookup = Lookup(context)
    runs = list(run_jobs(context, plan(lookup, "onEdit", [] if now == ABSENT else [path])))
    if runs:
        turn.record(lambda connection: turns.add_runs(connection, turn.id, runs))
    spoken = [run for run in runs if run.status != "passed" or run.output.strip()]
    feedback = wording.report("", spoken, syntax, context.roots.cwd)
    return Response(
        Edited(turn.id, runs, feedback or None),
        wording.summarise(runs, 1),
        [*lookup.diagnostics, *syntax, *wording.failures(runs, "warning"), *turn.notes],
        commands=[run.command for run in runs],
    )


def _claim(turn: AgentTurn, path: Path, now: FileState) -> FileState:
    """Add the file to the turn, and give what it held at the baseline."""
    turn.ensure_baseline()
    before = turn.earlier_states([path], just_edited=now)[path]
    if before == now == ABSENT:
        with turn.journal.reading() as connection:
            if path not in turns.reported_files(connection, turn.id):
                turn.context.roots.resolve(path)
    file = describe(path, "reported", before, now)

    def write(connection: sqlite3.Connection) -> None:
        # Another process may have ended the turn meanwhile.
        still_open = turns.find_open(connection, turn.root, turn.name)
        turn.id = still_open.id if still_open else turns.start(connection, turn.root, turn.name)
        turns.report_file(connection, turn.id, file, now.digest)
        sessions.set_baseline_file(connection, turn.session.id, path, *before)

    turn.record(write)
    return before


FILE_EDITED = Tool(
    name="file_edited",
    description="Report an edit. Warns of the syntax errors that it introduced and runs the "
    "file's onEdit hooks, which inform and never block.",
    params=EditParams,
    result=Edited,
    run=_edited,
    render=lambda result: wording.run_lines(result.runs),
    lane="ordered",
    read_only=False,
    for_model=False,
)
