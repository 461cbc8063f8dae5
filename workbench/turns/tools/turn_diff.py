"""`turn_diff`: the whole change of one turn, or of an agent's session."""

import stat
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.checking.wording import NOT_KEPT_BECAUSE, patch_lines
from workbench.core.diagnostics import Diagnostic
from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, rest_hint
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.roots import canonical
from workbench.core.text import count
from workbench.core.tool import Context, Tool
from workbench.files.file_state import UNKNOWN, FileState
from workbench.journal import history, turn_files
from workbench.journal.database import Journal
from workbench.journal.records import Change, NotKept, Owner, TurnFile
from workbench.journal.turn_files import FileVersions
from workbench.turns.reviewing.past_turns import TurnId, known_turn, owners_in
from workbench.turns.tracking.agent_turn import SessionParams, root_key
from workbench.turns.tracking.file_rows import change_of, patch_of


class DiffParams(SessionParams, kw_only=True):
    turn: TurnId | None = None
    path: Annotated[str, Meta(description="Only this file or folder.")] | None = None
    max_results: MaxResults = DEFAULT_RESULTS
    offset: Offset = 0


class FileDiff(Record):
    path: str
    change: Change
    added: int
    removed: int
    patch: str | None
    """None for a binary file, and where the journal lacks its text."""
    owner: Owner
    not_kept: NotKept | None
    mode_before: str | None
    mode_after: str | None


class TurnDiff(Record):
    files: list[FileDiff]
    total: int
    turns: list[int]


def _diff(context: Context, params: DiffParams) -> Response[TurnDiff]:
    within = canonical(params.path, context.roots.cwd) if params.path else None
    with context.resources.get(Journal).reading() as connection:
        if params.turn:
            turns = [known_turn(connection, context, params.turn).id]
        else:
            newest_first = history.turns_with_changes(connection, root_key(context), params.session)
            turns = sorted(newest_first if params.session else newest_first[:1])
        changed = [
            file
            for file in turn_files.versions(connection, turns).values()
            if file.is_changed and (within is None or file.path.is_relative_to(within))
        ]
        owners = owners_in(connection, turns)
        rows = {row.path: row for turn in turns for row in history.files_of(connection, turn)}
        files = [
            _describe(turn_files.whole(connection, file), owners[file.path], rows[str(file.path)])
            for file in changed[params.offset : params.offset + params.max_results]
        ]
    rest = rest_hint(params.offset, len(files), len(changed))
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    which = f"turn {turns[0]}" if len(turns) == 1 else count(len(turns), "turn")
    return Response(
        TurnDiff(files, len(changed), turns),
        f"{count(len(changed), 'file')} changed in {which}, +{added} -{removed}",
        [_lacking(file) for file in files if file.not_kept],
        suggestions=rest,
        truncated=bool(rest),
        found_nothing=not changed,
    )


def _describe(file: FileVersions, owner: Owner, last: TurnFile) -> FileDiff:
    change, modes = change_of(file), (_mode(file.before), _mode(file.after))
    text, added, removed = patch_of(file) or (None, 0, 0)
    if file.before.digest == UNKNOWN.digest or (text is None and file.not_kept == "expired"):
        # The stored patch outlasts the bytes, and is all that the first format kept.
        change, text, added, removed = last.change, last.patch, last.added, last.removed
    return FileDiff(str(file.path), change, added, removed, text, owner, file.not_kept, *modes)


def _mode(state: FileState) -> str | None:
    return None if state.mode is None or state.is_symlink else f"{stat.S_IMODE(state.mode):o}"


def _lacking(file: FileDiff) -> Diagnostic:
    assert file.not_kept
    message = f"Its exact bytes are not in the journal: {NOT_KEPT_BECAUSE[file.not_kept]}."
    return Diagnostic("CONTENT_NOT_KEPT", "info", message, file.path)


def _render(result: TurnDiff) -> Iterator[Line]:
    for file in result.files:
        facts = [file.change, f"+{file.added} -{file.removed}"]
        if file.mode_before and file.mode_after and file.mode_before != file.mode_after:
            facts.append(f"mode {file.mode_before} to {file.mode_after}")
        if file.owner != "own":
            facts.append(
                "shared with another agent" if file.owner == "shared" else "author unknown"
            )
        yield [Span(file.path, "path"), Span(f" ({', '.join(facts)})", "dim")]
        yield from patch_lines(file.patch)


TURN_DIFF = Tool(
    name="turn_diff",
    description="What one turn changed, as patches. With `session`, all that this agent changed. "
    "With neither, the newest turn that changed anything.",
    params=DiffParams,
    result=TurnDiff,
    run=_diff,
    render=_render,
    lane="ordered",
    for_model=False,
)
