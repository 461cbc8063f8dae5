"""`file_edited`: claim a file for the turn, check its syntax and run its onEdit hooks."""

from typing import Annotated

from msgspec import Meta

from workbench.checking import wording
from workbench.checking.hooks.jobs import plan
from workbench.checking.hooks.lookup import Lookup
from workbench.checking.hooks.running import run_jobs
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Record, Response
from workbench.core.roots import canonical
from workbench.core.tool import Context
from workbench.files.file_state import read_state
from workbench.journal.records import HookRun
from workbench.turns import privacy
from workbench.turns.notes import TakesNotes, deliver_notes, with_notes
from workbench.turns.syntax import introduced_errors
from workbench.turns.tracking.agent_turn import SessionParams, event_tool, open_turn
from workbench.turns.tracking.outside_edits import note_outside_edit
from workbench.turns.tracking.reported_edits import follow_into_worktree, report, versions_in_turn


class EditParams(SessionParams, kw_only=True):
    path: Annotated[str, Meta(min_length=1, description="The file written, edited or deleted.")]
    takes_notes: TakesNotes = True


class Edited(Record):
    turn: int
    runs: list[HookRun]
    feedback: str | None
    """Syntax errors, what the hooks said and the person's notes, to append to the edit's result."""


def _edited(context: Context, params: EditParams) -> Response[Edited]:
    path = canonical(params.path, context.roots.cwd)
    turn = open_turn(context, params.session)
    follow_into_worktree(turn, path)
    if turn.root_of(path) is None:
        note_outside_edit(turn, path)
    context = turn.context
    if context.roots.resolve(path, own_only=True, must_exist=False).is_folder:
        raise ToolError(Fault.INVALID_ARGUMENT, f"{path} is a folder. Name the edited file.")
    now = read_state(path)
    file, was_in_turn = versions_in_turn(turn, path, now)
    if now.is_absent and file.before.is_absent and not was_in_turn:
        context.roots.resolve(path)
    report(turn, [file])
    syntax = introduced_errors(context, path, file.before.content, now.content)
    lookup = Lookup(context)
    runs = list(run_jobs(context, plan(lookup, "onEdit", [] if now.is_absent else [path])))
    if runs:
        turn.record(lambda connection: privacy.add_runs(connection, context, turn.id, runs))
        if not (rewritten := read_state(path)).same_as(now):
            report(turn, [versions_in_turn(turn, path, rewritten)[0]])
    spoken = [run for run in runs if run.status != "passed" or run.output.strip()]
    feedback = wording.report("", spoken, syntax, context.roots.cwd)
    told = deliver_notes(turn) if params.takes_notes else None
    return Response(
        Edited(turn.id, runs, with_notes(feedback, told)),
        wording.summarise(runs, 1),
        [*lookup.diagnostics, *syntax, *wording.failures(runs, "warning"), *turn.notes],
        commands=[run.command for run in runs],
    )


FILE_EDITED = event_tool(
    name="file_edited",
    description="Report an edit. Warns of the syntax errors that it introduced and runs the "
    "file's onEdit hooks, which inform and never block.",
    params=EditParams,
    result=Edited,
    run=_edited,
    render=lambda result: wording.run_lines(result.runs),
)
