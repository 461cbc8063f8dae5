"""`undo`: put a turn's files back as they were, from the journal. git is only ever read."""

import sqlite3
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.roots import canonical
from workbench.core.tool import Context, Params, Tool
from workbench.edits.apply import Apply, EditResult, carry_out, render
from workbench.edits.undo_plan import plan_undo
from workbench.edits.writing import remove_drafts
from workbench.files.file_state import read_state
from workbench.journal import history, surroundings, turn_files
from workbench.journal.database import Journal
from workbench.turns.reviewing.past_turns import TurnId
from workbench.turns.tracking.agent_turn import root_key


class UndoParams(Params, kw_only=True):
    turn: TurnId | None = None
    paths: Annotated[list[str], Meta(description="Only these files or folders.")] = []
    apply: Apply = False


def _newest(connection: sqlite3.Connection, root: str) -> int:
    """The newest edit or undo, or the first turn of the newest prompt, that changed anything."""
    with_changes = history.turns_with_changes(connection, root, None)
    newest = max([*with_changes[:1], surroundings.newest_changed(connection, root) or 0])
    if not newest:
        message = "No turn of this project has changed a file, so there is nothing to undo."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    return surroundings.turns_of_prompt(connection, newest)[0]


def _is_undone(connection: sqlite3.Connection, turn: int) -> bool:
    changed = [file for file in turn_files.versions(connection, [turn]).values() if file.is_changed]
    return bool(changed) and all(read_state(file.path).same_as(file.before) for file in changed)


def _undo(context: Context, params: UndoParams) -> Response[EditResult]:
    with context.resources.get(Journal).reading() as connection:
        first = params.turn or _newest(connection, root_key(context))
        same_prompt = surroundings.turns_of_prompt(connection, first)
        with_changes = history.turns_with_changes(connection, root_key(context), None)
        retries = [each for each in same_prompt if each > first]
        while retries and _is_undone(connection, retries[-1]):
            retries.pop()
        written = list(turn_files.versions(connection, [first, *retries]))
    # The last part stays as it is, since a symlink can be undone too.
    named = [Path(path) for path in params.paths]
    paths = [
        canonical(path.parent, context.roots.cwd) / path.name
        if (context.roots.cwd / path).is_symlink()
        else canonical(path, context.roots.cwd)
        for path in named
    ]
    plan = plan_undo(context, [first, *retries], paths)
    response = carry_out(context, plan, apply=params.apply, by_person=True)
    # An apply that was killed left drafts behind.
    for turn in (first, *retries) if params.apply and response.ok else ():
        remove_drafts(written, turn)
    earlier = [each for each in with_changes if each < first]
    if attempts := [each for each in earlier if each in same_prompt]:
        response.suggestions.append(
            f"Turn {first} was a retry. Undo turn {attempts[0]} next to go further back."
        )
    elif earlier and response.found_nothing and not params.turn:
        response.suggestions.append(f"The last turn before it that changed a file is {earlier[0]}.")
    return response


UNDO = Tool(
    name="undo",
    description="Take back a turn and its later retries, keeping later edits of other lines. "
    "Without `turn`, the newest prompt or applied edit that changed anything. An undo can itself "
    "be undone.",
    params=UndoParams,
    result=EditResult,
    run=_undo,
    render=render,
    lane="ordered",
    read_only=False,
    for_model=False,
)
