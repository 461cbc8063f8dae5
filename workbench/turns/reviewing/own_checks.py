"""The user running the onStop hooks. Each run is a turn of its own and touches no session."""

import time
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from workbench.checking import wording
from workbench.checking.hooks.jobs import plan
from workbench.checking.hooks.lookup import Lookup
from workbench.checking.hooks.running import run_jobs
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_work_trees
from workbench.files.committed import committed_states
from workbench.files.file_state import UNKNOWN, read_state
from workbench.journal import turn_files, turns
from workbench.journal.database import Journal
from workbench.journal.records import Turn, TurnFile, TurnKind
from workbench.journal.turn_files import FileVersions
from workbench.turns import privacy
from workbench.turns.reviewing.timeline import load_turn
from workbench.turns.stopping.retries import status_of
from workbench.turns.tracking.agent_turn import note_worktree, root_key
from workbench.turns.tracking.file_rows import MAX_STORED_PATCHES, describe
from workbench.turns.tracking.repositories import by_work_tree, git_of
from workbench.turns.tracking.tree_snapshot import take_snapshot


def rerun_turn(context: Context, turn_id: int) -> Response[Turn]:
    """Run today's hooks on a turn's files as they are now."""
    earlier = load_turn(context, turn_id).data
    assert earlier
    files = {Path(file.path): file for file in earlier.files}
    own = (*context.roots.own, *sibling_work_trees(context.roots.project))
    context = replace(context, roots=replace(context.roots, own=own))
    reachable = {p: file for p, file in files.items() if any(map(p.is_relative_to, own))}
    return _run(context, "rerun", reachable)


def run_on_changes(context: Context) -> Response[Turn]:
    """Run the hooks on every file that differs from HEAD."""
    snapshot = take_snapshot(context, context.roots.own, {}, modes=False)
    heads = snapshot.baseline.heads
    if not (heads and snapshot.baseline.complete):
        message = (
            f"{context.roots.project} has no list of uncommitted changes: it is no git work tree, "
            "or has too many. Rerun a turn instead."
        )
        raise ToolError(Fault.TOOL_UNAVAILABLE, message)
    paths = sorted(p for p in map(Path, snapshot.marks) if any(str(f) in heads for f in p.parents))
    before = dict.fromkeys(paths, UNKNOWN)
    for top, own in by_work_tree(paths[:MAX_STORED_PATCHES]).items():
        if top and str(top) in heads:
            before.update(committed_states(git_of(context, top), heads[str(top)], own))
    versions = (FileVersions(path, before[path], read_state(path)) for path in paths)
    files = {f.path: describe(f, "detected") for f in versions if not f.after.is_symlink}
    return _run(context, "changes", files)


def _run(context: Context, kind: TurnKind, files: Mapping[Path, TurnFile]) -> Response[Turn]:
    started = time.time()
    lookup = Lookup(context)
    runs = list(run_jobs(context, plan(lookup, "onStop", files)))
    diagnostics = [*lookup.diagnostics, *wording.failures(runs, "error")]
    status = status_of(runs, not lookup.unchecked)
    with context.resources.get(Journal).writing() as connection:
        turn = turns.start(connection, root_key(context), None, started, kind)
        note_worktree(connection, turn, context.roots.project)
        for path, file in files.items():
            turn_files.put(connection, turn, file, FileVersions(path, UNKNOWN, UNKNOWN, "unknown"))
        turns.add_runs(connection, turn, privacy.kept_runs(context, runs))
        turns.finish(connection, turn, status, wording.summarise(runs, len(files)), diagnostics)
    stored = load_turn(context, turn)
    if stored.data:
        # Whoever asked for the runs sees their output, whatever the journal keeps.
        stored.data.runs = runs
    return stored
