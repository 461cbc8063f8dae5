"""The checks that a person runs from the UI. Each is a turn of its own, and touches no session."""

import time
from pathlib import Path

from msgspec.structs import replace

from workbench.checking import wording
from workbench.checking.check import check
from workbench.checking.sources import FilesSince, since_commit
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_work_trees
from workbench.files.file_state import UNKNOWN, read_state
from workbench.journal import turn_files, turns
from workbench.journal.database import Journal
from workbench.journal.records import Turn, TurnKind, TurnStatus
from workbench.journal.turn_files import FileVersions
from workbench.turns import privacy
from workbench.turns.reviewing.past_turns import load_turn
from workbench.turns.tracking.agent_turn import note_worktree, root_key
from workbench.turns.tracking.file_rows import MAX_STORED_PATCHES, describe

_STATUS: dict[str, TurnStatus] = {
    "failed": "failed",
    "findings": "failed",
    "unchecked": "unchecked",
}


def rerun_turn(context: Context, turn_id: int) -> Response[Turn]:
    """Check a turn's files as they are now, by today's config."""
    earlier = load_turn(context, turn_id)
    own = (*context.roots.own, *sibling_work_trees(context.roots.project))
    own = tuple(sorted(own, key=lambda root: str(root) != (earlier.worktree or str(own[0]))))
    with context.resources.get(Journal).reading() as connection:
        files = turn_files.versions(connection, [turn_id]).values()
        known = {
            f.path: turn_files.with_content(connection, f.before) for f in files if f.is_changed
        }
    paths = (Path(file.path) for file in earlier.files)
    before = {p: known.get(p) or read_state(p) for p in paths if any(map(p.is_relative_to, own))}
    there = replace(context, roots=replace(context.roots, own=own))
    return _recorded(context, "rerun", FilesSince(there, before))


def run_on_changes(context: Context, base: str | None = None) -> Response[Turn]:
    """Check the uncommitted changes, or all since the branch left `base`."""
    return _recorded(context, "changes", since_commit(context, base))


def _recorded(context: Context, kind: TurnKind, source: FilesSince) -> Response[Turn]:
    started, checked = time.time(), check(source)
    report, files = checked.report, source.versions()
    rows = [
        describe(file if number < MAX_STORED_PATCHES else file._replace(before=UNKNOWN), "detected")
        for number, file in enumerate(files)
    ]
    summary = wording.summarise(report.runs, len(files))
    with context.resources.get(Journal).writing() as connection:
        turn = turns.start(connection, root_key(context), None, started, kind)
        note_worktree(connection, turn, context.roots.project)
        for file, row in zip(files, rows, strict=True):
            turn_files.put(
                connection, turn, row, FileVersions(file.path, UNKNOWN, UNKNOWN, "unknown")
            )
        privacy.add_runs(connection, context, turn, report.runs)
        status = _STATUS.get(report.verdict, "passed")
        privacy.finish_turn(connection, context, turn, status, report, summary, checked.diagnostics)
    stored = load_turn(context, turn)
    # Whoever asked for the runs sees their output, whatever the journal keeps.
    stored.runs = report.runs
    return Response(stored, summary, list(stored.diagnostics))
