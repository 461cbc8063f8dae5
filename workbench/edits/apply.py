"""Showing a plan as patches, and applying it: checked, journalled, then written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.checking.wording import patch_lines
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import exclusive_lock
from workbench.core.rendering import Line, Span, relative
from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_work_trees
from workbench.edits.folders import modes_now, open_folders, settle_folders
from workbench.edits.plan import Plan
from workbench.edits.writing import HalfWrittenError, changed_since_plan, write_all
from workbench.files.file_state import MAX_FILE_BYTES, read_state
from workbench.files.walk import VERSION_CONTROL_FOLDERS
from workbench.journal import notes, surroundings, turn_files, turns
from workbench.journal.database import Journal
from workbench.journal.notes import Note
from workbench.journal.records import Change
from workbench.journal.surroundings import Surroundings
from workbench.journal.turn_files import FileVersions
from workbench.turns.notes import MAX_QUOTE_BYTES
from workbench.turns.syntax import can_check, introduced_errors
from workbench.turns.tracking.agent_turn import (
    AgentTurn,
    note_worktree,
    open_turn,
    root_key,
    session_root_key,
)
from workbench.turns.tracking.file_rows import MAX_TURN_BYTES, FileRecorder, change_of, patch_of
from workbench.turns.tracking.reported_edits import report, versions_in_turn
from workbench.turns.tracking.repositories import branches_holding, ignored_among, refusals_of_git

MAX_FILES_TOLD = 20
Apply = Annotated[bool, Meta(description="Write. Without it, only the patch is returned.")]


class FilePatch(Record):
    path: str
    change: Change
    added: int
    removed: int
    patch: str | None
    """None for a binary file."""
    remark: str | None = None


class EditResult(Record):
    files: list[FilePatch]
    applied: bool
    turn: int | None
    """Once it is applied, the turn whose `undo` takes it back."""
    folders: list[str]
    """Those that an undo gives another mode, or makes or removes with no file in them."""


def carry_out(
    context: Context, plan: Plan, *, apply: bool, by_person: bool = False
) -> Response[EditResult]:
    """Preview or apply a plan. A preview warns of whatever would make the apply refuse.

    Inside an agent's turn, the files count as that agent's edits, unless it is `by_person`.
    """
    plan = plan._replace(files=sorted(file for file in plan.files if file.is_changed))
    result = EditResult(
        [_patch(plan, file) for file in plan.files], False, None, _changed_folders(plan)
    )
    obstacles = list(_obstacles(context, plan))
    if not apply:
        obstacles = [
            replace(d, severity="warning") if d.severity == "error" else d for d in obstacles
        ]
    added, removed = (sum(getattr(f, key) for f in result.files) for key in ("added", "removed"))
    extent = f"{count(len(plan.files), 'file')}, +{added} -{removed}"
    if result.folders:
        extent += f", and {count(len(result.folders), 'folder')}"
    response = Response(result, f"{plan.title}: would change {extent}", [*plan.notes, *obstacles])
    if not response.ok:
        response.summary = f"{plan.title}: refused, and nothing was changed"
    elif not (plan.files or result.folders):
        response.summary, response.found_nothing = f"{plan.title}: nothing to change", True
    elif apply:
        result.turn, result.applied = _apply(context, plan, by_person), True
        response.summary = f"{plan.title}: changed {extent}"
    return response


def render(result: EditResult) -> Iterator[Line]:
    for file in result.files:
        facts = [
            *([] if file.change == "modified" else [file.change]),
            *(["binary"] if file.patch is None else []),
            *([file.remark] if file.remark else []),
        ]
        yield [Span(file.path, "path"), Span(f" ({', '.join(facts)})" if facts else "", "dim")]
        yield from patch_lines(file.patch)
    for folder in result.folders:
        yield [Span(folder, "path"), Span(" (folder)", "dim")]


def _changed_folders(plan: Plan) -> list[str]:
    with_files = {folder for file in plan.files for folder in file.path.parents}
    return [
        str(folder)
        for folder, now in sorted(modes_now(plan.folders).items())
        if now != plan.folders[folder]
        and not (folder in with_files and None in (now, plan.folders[folder]))
    ]


def _patch(plan: Plan, file: FileVersions) -> FilePatch:
    text, added, removed = patch_of(file) or (None, 0, 0)
    old, new = file.before.mode, file.after.mode
    chmod = old and new and old != new and f"mode {old & 0o7777:o} to {new & 0o7777:o}"
    remark = ", ".join(each for each in (chmod, plan.remarks.get(file.path)) if each) or None
    return FilePatch(str(file.path), change_of(file), added, removed, text, remark)


def _writable_roots(context: Context) -> list[Path]:
    return [*context.roots.own, *sibling_work_trees(context.roots.project)]


def _obstacles(context: Context, plan: Plan) -> Iterator[Diagnostic]:
    roots = _writable_roots(context)
    ignored = ignored_among(context, (file.path for file in plan.files))
    if not plan.restores and (refusals := list(refusals_of_git(context, ignored))):
        yield from refusals
        return
    removed = {file.path for file in plan.files if file.after.is_absent}
    for file in plan.files:
        context.cancel.check()
        # A symlink that goes first leads the files below it nowhere.
        if not _is_inside(next((p for p in file.path.parents if p in removed), file.path), roots):
            message = f"{file.path} lies outside the project's own files, and an edit stays inside."
            yield Diagnostic(Fault.PATH_OUTSIDE_ROOTS.value, "error", message, str(file.path))
        elif len(file.before.content or b"") > MAX_FILE_BYTES:
            message = f"{file.path} is over the {MAX_FILE_BYTES >> 20} MiB that the journal keeps."
            yield Diagnostic(Fault.INVALID_ARGUMENT.value, "error", message, str(file.path))
        elif not read_state(file.path).same_as(file.before):
            yield changed_since_plan(file.path).diagnostic
        elif not plan.restores:
            yield from _obstacles_to_new_content(context, file, file.path in ignored)
    sides = (side for file in plan.files for side in (file.before, file.after))
    if sum(len(side.content or b"") for side in sides) > MAX_TURN_BYTES:
        message = f"The journal keeps {MAX_TURN_BYTES >> 20} MiB of an edit. Take fewer files."
        yield Diagnostic(Fault.INVALID_ARGUMENT.value, "error", message)


def _is_inside(path: Path, roots: list[Path]) -> bool:
    return Path(os.path.realpath(path.parent)) == path.parent and _is_below(path, roots)


def _is_below(path: Path, roots: list[Path]) -> bool:
    inside = (path.relative_to(root).parts for root in roots if path.is_relative_to(root))
    return any(set(parts).isdisjoint(VERSION_CONTROL_FOLDERS) for parts in inside)


def _obstacles_to_new_content(
    context: Context, file: FileVersions, is_ignored: bool
) -> Iterator[Diagnostic]:
    problem = None
    if is_ignored:
        problem = "is ignored, so the journal cannot keep it for an undo"
    elif len(file.after.content or b"") > MAX_FILE_BYTES:
        problem = f"would grow past the {MAX_FILE_BYTES >> 20} MiB that the journal keeps of a file"
    elif not (file.before.is_absent or os.access(file.path, os.W_OK)):
        problem = "is read-only"
    if problem:
        message = f"{file.path} {problem}. Leave it out."
        yield Diagnostic(Fault.INVALID_ARGUMENT.value, "error", message, str(file.path))
    if not can_check(file.path, file.after.content or b""):
        message = "Its syntax was not checked: its language is not known here, or it is too large."
        yield Diagnostic("SYNTAX_NOT_CHECKED", "info", message, str(file.path))
    for mistake in introduced_errors(context, file.path, file.before.content, file.after.content):
        yield replace(mistake, severity="error", message=f"After the edit: {mistake.message}")


def _apply(context: Context, plan: Plan, by_person: bool) -> int:
    """Write an edit, as a turn of its own until it is whole, for `undo` after a kill."""
    journal = context.resources.get(Journal)
    agents_turn = None if by_person else _turn_to_join(context)
    edit = _journal_first(context, journal, plan, by_person)
    try:
        with exclusive_lock(journal.path.with_name("edits.lock")):
            _write(plan, edit, [*_writable_roots(context), context.roots.cwd])
    except HalfWrittenError:
        raise
    except ToolError:
        with suppress(ToolError), journal.writing() as connection:
            turns.delete(connection, edit)
        raise
    # The files are written, which no trouble with the journal may now deny.
    with suppress(ToolError):
        if agents_turn and report(
            agents_turn, [versions_in_turn(agents_turn, f.path, f.after)[0] for f in plan.files]
        ):
            with journal.writing() as connection:
                turns.delete(connection, edit)
            return agents_turn.id
        with journal.writing() as connection:
            turns.finish(connection, edit, "unchecked", plan.title)
            _tell_authors(connection, plan, context.roots.project)
    return edit


def _tell_authors(connection: sqlite3.Connection, plan: Plan, project: Path) -> None:
    for author, paths in plan.authors.items():
        if files := [file for file in plan.files if file.path in paths]:
            names = some((relative(str(file.path), project) for file in files), MAX_FILES_TOLD)
            text = f"The user ran an undo, which changed {names}. Do not redo what it took back."
            patch = _patch(plan, files[0]).patch or ""
            path, quote = (files[0].path, patch) if len(files) == 1 else (project, "")
            note = Note(0, "undo", None, str(path), 0, 0, text, quote[: 2 * MAX_QUOTE_BYTES])
            notes.add(connection, author, note)


def _write(plan: Plan, edit: int, roots: list[Path]) -> None:
    folders = {path: mode for path, mode in plan.folders.items() if _is_below(path, roots)}
    earlier = modes_now(folders)
    kept = {*roots, *(parent for root in roots for parent in root.parents)}
    kept.update(path for path, mode in folders.items() if mode is not None)
    open_folders(folders)
    try:
        if plan.files:
            write_all(plan.files, edit, kept)
    except BaseException:
        settle_folders(earlier)
        raise
    settle_folders(folders)


def _journal_first(context: Context, journal: Journal, plan: Plan, by_person: bool) -> int:
    recorder = FileRecorder()
    for file in plan.files:
        recorder.add(file, "reported")
    branches = branches_holding(context, (file.path for file in plan.files))
    with journal.writing() as connection:
        edit = turns.start(connection, root_key(context), None, kind="edit")
        turns.describe(connection, edit, summary=plan.title, branches=branches)
        note_worktree(connection, edit, context.roots.project)
        recorder.store(connection, edit)
        turn_files.mark_all_shown(connection, edit)
        folders = {str(f): (now, plan.folders[f]) for f, now in modes_now(plan.folders).items()}
        surroundings.store(connection, edit, Surroundings(folders))
        # An agent that is at work meanwhile is not to be blamed for the person's edit.
        for file in plan.files if by_person else ():
            turn_files.sight(connection, edit, file.path, file.after)
    journal.flush()
    return edit


def _turn_to_join(context: Context) -> AgentTurn | None:
    """Find the caller's open turn. Without a session, only a lone agent's can be told."""
    with context.resources.get(Journal).reading() as connection:
        awake = turns.awake_sessions(connection, root_key(context))
        name = context.session or (awake[0] if len(awake) == 1 else None)
        is_open = turns.find_open(connection, session_root_key(context, name), name)
    if not (is_open and (context.session or name in awake)):
        return None
    turn = open_turn(context, name)
    turn.ensure_baseline()
    return turn
