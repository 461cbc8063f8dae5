"""The user running the onStop hooks. Each run is a turn of its own and touches no session."""

import time
from collections.abc import Mapping
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.files.file_state import UNKNOWN, read_state
from workbench.journal import turns
from workbench.journal.database import Journal
from workbench.journal.records import Turn, TurnFile, TurnKind
from workbench.turns import wording
from workbench.turns.agent_turn import root_key
from workbench.turns.changes import MAX_PATCHES
from workbench.turns.committed import committed_states
from workbench.turns.grouping import plan
from workbench.turns.lookup import Lookup
from workbench.turns.patches import describe
from workbench.turns.retries import status_of
from workbench.turns.running import run_jobs
from workbench.turns.timeline import load_turn
from workbench.turns.tree_snapshot import take_snapshot


def rerun_turn(context: Context, turn_id: int) -> Response[Turn]:
    """Run today's hooks on a turn's files as they are now."""
    earlier = load_turn(context, turn_id).data
    assert earlier
    files = {Path(file.path): file for file in earlier.files}
    own = context.roots.own
    reachable = {p: file for p, file in files.items() if any(map(p.is_relative_to, own))}
    return _run(context, "rerun", reachable)


def run_on_changes(context: Context) -> Response[Turn]:
    """Run the hooks on every file that differs from HEAD."""
    snapshot = take_snapshot(context, {})
    heads = snapshot.baseline.heads
    if not (heads and snapshot.baseline.complete):
        message = (
            f"{context.roots.project} has no list of uncommitted changes: it is no git work tree, "
            "or has too many. Rerun a turn instead."
        )
        raise ToolError(Fault.TOOL_UNAVAILABLE, message)
    paths = sorted(p for p in map(Path, snapshot.marks) if any(str(f) in heads for f in p.parents))
    before = committed_states(context, heads, paths[:MAX_PATCHES])
    files = {p: describe(p, "detected", before.get(p, UNKNOWN), read_state(p)) for p in paths}
    return _run(context, "changes", files)


def _run(context: Context, kind: TurnKind, files: Mapping[Path, TurnFile]) -> Response[Turn]:
    started = time.time()
    lookup = Lookup(context)
    runs = list(run_jobs(context, plan(lookup, "onStop", files)))
    diagnostics = [*lookup.diagnostics, *wording.failures(runs, "error")]
    status = status_of(runs, not lookup.unchecked)
    with context.resources.get(Journal).writing() as connection:
        turn = turns.start(connection, root_key(context), None, started, kind)
        for file in files.values():
            turns.describe_file(connection, turn, file, UNKNOWN.digest)
        turns.add_runs(connection, turn, runs)
        turns.finish(connection, turn, status, wording.summarise(runs, len(files)), diagnostics)
    return load_turn(context, turn)
