"""Undoing one hunk of a file."""

from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.edits.apply import carry_out
from workbench.edits.merging import OVERLAP, merged_back
from workbench.edits.plan import Plan
from workbench.edits.writing import FILE_CHANGED
from workbench.files.file_state import read_state, state_of
from workbench.journal import notes
from workbench.journal.database import Journal
from workbench.journal.notes import Recipient
from workbench.journal.turn_files import FileVersions
from workbench.service.workbench import Call, Workbench
from workbench.turns.tracking.agent_turn import session_root_key


def undo_hunk(
    workbench: Workbench,
    path: str | Path,
    after: bytes,
    without_hunk: bytes,
    session: str | None,
    call: Call,
) -> Response[int]:
    """Take a hunk out of the file as it is now, and give the turn that records that.

    `session` is told, or else the agent that last changed the file.
    """

    def undo(context: Context) -> Response[int]:
        file = context.roots.cwd / path
        now = read_state(file)
        merged = merged_back(now, state_of(after), state_of(without_hunk), context.cancel)
        if merged is None:
            raise ToolError(FILE_CHANGED, OVERLAP, path=str(file))
        with context.resources.get(Journal).reading() as connection:
            author = notes.last_to_change(connection, file)
        if session:
            author = Recipient(session_root_key(context, session), session)
        steps, authors = [FileVersions(file, now, merged)], {author: {file}} if author else {}
        plan = Plan(f"Undo a hunk of {file.name}", steps, restores=True, authors=authors)
        done = carry_out(context, plan, apply=True, by_person=True)
        return Response(done.data.turn if done.data else None, done.summary, done.diagnostics)

    return workbench.perform(undo, call)
