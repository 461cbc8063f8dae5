"""Rewrites, renames and undos for the UI: a preview, and then exactly that applied."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from workbench.core.arguments import parse_arguments
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.response import Response
from workbench.core.text import source_lines
from workbench.core.tool import Context
from workbench.edits.apply import carry_out
from workbench.edits.merging import OVERLAP, merged_back
from workbench.edits.plan import Plan
from workbench.edits.rewrite import RewriteParams, plan_rewrite
from workbench.edits.undo_plan import plan_undo
from workbench.edits.writing import FILE_CHANGED
from workbench.files.file_state import read_state, state_of
from workbench.journal import notes
from workbench.journal.database import Journal
from workbench.journal.notes import Recipient
from workbench.journal.turn_files import FileVersions
from workbench.service.diffs import FileChange, file_change
from workbench.service.preferences import PastSearch
from workbench.service.searching import pattern_arguments
from workbench.service.workbench import Call, Workbench
from workbench.turns.tracking.agent_turn import session_root_key

EditRequest = Callable[[Context], Plan]


class EditPreview(NamedTuple):
    plan: Plan
    changes: list[FileChange]


class Editor:
    def __init__(self, workbench: Workbench) -> None:
        self._perform = workbench.perform

    def preview(self, request: EditRequest, call: Call) -> Response[EditPreview]:
        return self._perform(partial(_preview, request=request), call)

    def apply(self, preview: EditPreview, call: Call) -> Response[int]:
        """Gives the turn that records it. It is refused if a file has changed since the preview."""
        return self._perform(partial(_apply, plan=preview.plan), call)


def rewrite_request(typed: PastSearch, replacement: str) -> EditRequest:
    paths = [typed.path.strip()] if typed.path.strip() else []
    arguments = pattern_arguments(typed) | {"replacement": replacement, "paths": paths}
    return lambda context: plan_rewrite(context, parse_arguments(RewriteParams, arguments))


def rename_request(path: str, line: int, new_name: str) -> EditRequest:
    """Ask to rename the definition whose name stands on that line."""

    def plan(context: Context) -> Plan:
        from workbench.edits.rename import RenameParams, plan_rename

        arguments = {"name": f"{path}:{line}", "newName": new_name, "path": path}
        rename = plan_rename(context, parse_arguments(RenameParams, arguments))
        doubts = []
        for each in rename.doubtful:
            message = f"{each.why}: {each.text.strip()}"
            doubts.append(Diagnostic("RENAME_DOUBTFUL", "warning", message, each.path, each.line))
        return rename.plan._replace(notes=(*rename.plan.notes, *doubts))

    return plan


def undo_request(turn_ids: Sequence[int], path: str | None) -> EditRequest:
    """Ask for an undo. A file whose lines were edited again is left, and blocks no other."""
    paths = [Path(path)] if path else []
    return lambda context: plan_undo(context, turn_ids, paths, skips_overlaps=True)


def _preview(context: Context, request: EditRequest) -> Response[EditPreview]:
    plan = request(context)
    shown = carry_out(context, plan, apply=False, by_person=True)
    assert shown.data
    before = {str(file.path): file.before.content or b"" for file in plan.files}
    changes = []
    for file in shown.data.files:
        note = "It is a binary file." if file.patch is None else file.remark or ""
        lines = source_lines(before[file.path]) if before[file.path] else []
        changes.append(file_change(file.path, file.change, file.patch or "", lines, note))
    return Response(EditPreview(plan, changes), shown.summary, shown.diagnostics)


def _apply(context: Context, plan: Plan) -> Response[int]:
    done = carry_out(context, plan, apply=True, by_person=True)
    return Response(done.data.turn if done.data else None, done.summary, done.diagnostics)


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
        return _apply(context, plan)

    return workbench.perform(undo, call)
