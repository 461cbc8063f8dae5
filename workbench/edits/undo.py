"""`undo`: put a turn's files back as they were, from the journal. git is only ever read."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, field

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.response import Response
from workbench.core.roots import canonical
from workbench.core.tool import Context, Params, Tool
from workbench.edits.apply import Apply, EditResult, carry_out, render
from workbench.edits.plan import Plan
from workbench.edits.writing import FILE_CHANGED, remove_drafts
from workbench.files.file_state import read_state
from workbench.journal import history, turn_files, turns
from workbench.journal.database import Journal
from workbench.journal.records import Owner
from workbench.journal.turn_files import FileVersions
from workbench.turns.agent_turn import root_key
from workbench.turns.diffs import TurnId, known_turn, owners_in
from workbench.turns.repositories import branches_holding
from workbench.turns.wording import NOT_KEPT_BECAUSE

_UNSHOWN = "no tool event showed this change: it may be your own"


class UndoParams(Params, kw_only=True):
    turn: TurnId | None = None
    paths: Annotated[list[str], Meta(description="Only these files or folders.")] = field(
        default_factory=list
    )
    apply: Apply = False


class UndoPlan(NamedTuple):
    plan: Plan
    turns: Sequence[int]
    owners: Mapping[Path, Owner]


def plan_undo(context: Context, turn_ids: Sequence[int], paths: Sequence[Path] = ()) -> UndoPlan:
    """Several turns, such as a prompt with its retries, are undone as one."""
    with context.resources.get(Journal).reading() as connection:
        branches: dict[str, str | None] = {}
        for turn in sorted(turn_ids):
            known_turn(connection, context, turn)
            branches |= turns.branches_of(connection, turn)
        changed = [f for f in turn_files.versions(connection, turn_ids).values() if f.is_changed]
        chosen = [turn_files.whole(connection, file) for file in _chosen(changed, paths)]
        owners = owners_in(connection, turn_ids)
    notes = list(_branch_changes(context, branches, chosen))
    files = []
    for file in chosen:
        now = read_state(file.path)
        if now.same_as(file.before) and not file.before.guessed:
            continue
        is_named = file.path in paths
        if note := _why_left(file, owners[file.path], is_named) or _why_refused(file):
            notes.append(note)
        elif not now.same_as(file.after):
            message = "It changed afterwards, and an undo would lose that."
            refusal = Diagnostic(FILE_CHANGED, "error", message, str(file.path))
            notes.append(refusal.advising("Name the other files."))
        else:
            files.append(FileVersions(file.path, now, file.before))
    title = f"Undo turn{'s' * (len(turn_ids) > 1)} {', '.join(map(str, sorted(turn_ids)))}"
    return UndoPlan(Plan(title, files, tuple(notes), restores=True), turn_ids, owners)


def carry_out_undo(context: Context, undo: UndoPlan, *, apply: bool) -> Response[EditResult]:
    response = carry_out(context, undo.plan, apply=apply, by_person=True)
    assert response.data
    for file in response.data.files:
        if undo.owners[Path(file.path)] == "unknown":
            file.remark = ", ".join(filter(None, (file.remark, _UNSHOWN)))
    if apply and response.ok:
        # An apply that was killed left these behind.
        for turn in undo.turns:
            remove_drafts(list(undo.owners), turn)
    return response


def _chosen(changed: list[FileVersions], paths: Sequence[Path]) -> list[FileVersions]:
    for path in paths:
        if not any(file.path.is_relative_to(path) for file in changed):
            message = f"The turn did not change {path}."
            advice = "`turn_diff` lists what it did change."
            raise ToolError(Fault.INVALID_ARGUMENT, message, path=str(path), advice=advice)
    return [file for file in changed if not paths or any(map(file.path.is_relative_to, paths))]


def _branch_changes(
    context: Context, then: Mapping[str, str | None], files: list[FileVersions]
) -> Iterator[Diagnostic]:
    for top, now in branches_holding(context, (file.path for file in files)).items():
        if top in then and then[top] != now:
            message = (
                f"The turn ended on {then[top] or 'a detached HEAD'}, and {top} is now on "
                f"{now or 'a detached HEAD'}. Switch back to undo it."
            )
            yield Diagnostic("BRANCH_CHANGED", "error", message)


def _why_left(file: FileVersions, owner: Owner, is_named: bool) -> Diagnostic | None:
    if is_named:
        return None
    if owner == "shared":
        message = "Another agent changed it too, so it is left as it is."
        advice = "Name it to undo it."
    elif file.not_kept == "ignored":
        message = "It is left as it is: the journal keeps nothing of an ignored file."
        advice = None
    else:
        return None
    return Diagnostic("FILE_LEFT", "warning", message, str(file.path)).advising(advice)


def _why_refused(file: FileVersions) -> Diagnostic | None:
    has_bytes = file.before.is_absent or file.before.content is not None
    if has_bytes and not file.not_kept:
        return None
    cause = NOT_KEPT_BECAUSE[file.not_kept or "unknown"]
    message = f"It cannot be restored: {cause}."
    refusal = Diagnostic("CONTENT_NOT_KEPT", "error", message, str(file.path))
    return refusal.advising("Name the other files to undo those.")


def _undo(context: Context, params: UndoParams) -> Response[EditResult]:
    with context.resources.get(Journal).reading() as connection:
        with_changes = history.turns_with_changes(connection, root_key(context), None)
        turn = params.turn or next(iter(with_changes), None)
        same_prompt = turns.of_request(connection, turn) if turn else []
    if turn is None:
        message = "No turn of this project has changed a file, so there is nothing to undo."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    # The last part stays as it is, since a symlink can be undone too.
    named = [Path(path) for path in params.paths]
    paths = [
        canonical(path.parent, context.roots.cwd) / path.name
        if (context.roots.cwd / path).is_symlink()
        else canonical(path, context.roots.cwd)
        for path in named
    ]
    response = carry_out_undo(context, plan_undo(context, [turn], paths), apply=params.apply)
    if earlier := [each for each in same_prompt if each != turn and each in with_changes]:
        response.suggestions.append(
            f"Turn {turn} was a retry. Undo turn {earlier[-1]} next to go further back."
        )
    return response


UNDO = Tool(
    name="undo",
    description="Restore a turn's files, byte for byte. Without `turn`, the newest turn or applied "
    "edit that changed anything. An undo can itself be undone.",
    params=UndoParams,
    result=EditResult,
    run=_undo,
    render=render,
    lane="ordered",
    read_only=False,
    for_model=False,
)
