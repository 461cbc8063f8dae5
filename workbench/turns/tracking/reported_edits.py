"""Adding a file that the agent named to its turn."""

import sqlite3
from pathlib import Path

from workbench.core.roots import git_work_tree
from workbench.core.worktrees import sibling_holding
from workbench.files.file_state import UNKNOWN, FileState
from workbench.journal import sessions, turn_files, turns
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.agent_turn import AgentTurn
from workbench.turns.tracking.file_rows import FileRecorder, as_ignored
from workbench.turns.tracking.repositories import branches_holding, ignored_among


def follow_into_worktree(turn: AgentTurn, path: Path) -> None:
    turn.ensure_baseline()
    if tree := sibling_holding(turn.context.roots.project, path):
        turn.join([tree])


def versions_in_turn(turn: AgentTurn, path: Path, now: FileState) -> tuple[FileVersions, bool]:
    """The file from the turn's beginning until now, and whether the turn had it already."""
    with turn.journal.reading() as connection:
        recorded = turn_files.versions(connection, [turn.id], path).get(path)
        if recorded and recorded.not_kept == "ignored":
            return as_ignored(path, now), True
        if recorded and knows_better(turn, recorded):
            return FileVersions(
                path, turn_files.with_content(connection, recorded.before), now
            ), True
        marks = sessions.marks(connection, turn.session.id, path)
    from workbench.turns.tracking.comparison import Comparison

    # A late baseline may already show this edit. The last commit then stands in.
    shows_edit = turn.baseline.late and any(mark.digest == now.digest for mark in marks.values())
    comparison = Comparison(turn, {} if shows_edit else marks, _tops_holding(turn, path))
    before = comparison.before([path])[path]
    if shows_edit:
        before = before._replace(guessed=True) if comparison.top_of(path) else UNKNOWN
    is_untracked = before.is_absent or before.digest == UNKNOWN.digest
    if is_untracked and not now.is_absent and not marks and ignored_among(turn.context, [path]):
        return as_ignored(path, now), bool(recorded)
    return FileVersions(path, before, now), bool(recorded)


def knows_better(turn: AgentTurn, recorded: FileVersions) -> bool:
    """Whether a file's row, and not the baseline, says what it held before the turn."""
    return turn.baseline.late or recorded.before.digest != UNKNOWN.digest


def _tops_holding(turn: AgentTurn, path: Path) -> list[str]:
    """A repository above a root that the baseline walked has no say in that root."""
    top, root = git_work_tree(path.parent), turn.root_of(path)
    return [str(top)] if top and root and top.is_relative_to(root) else []


def report(turn: AgentTurn, files: list[FileVersions]) -> bool:
    recorder = FileRecorder()
    for file in files:
        recorder.add(file, "reported")
    with turn.journal.reading() as connection:
        needs_branches = not turns.branches_of(connection, turn.id)
    paths = [file.path for file in files]
    branches = branches_holding(turn.context, paths) if needs_branches else {}

    def write(connection: sqlite3.Connection) -> None:
        # Another process may have ended the turn meanwhile.
        still_open = turns.find_open(connection, turn.root, turn.name)
        turn.id = still_open.id if still_open else turns.start(connection, turn.root, turn.name)
        recorder.store(connection, turn.id)
        if branches:
            turns.describe(connection, turn.id, branches=branches)
        for file in files:
            turn_files.mark_reported(connection, turn.id, file.path)
            turn_files.sight(connection, turn.id, file.path, file.after)

    return turn.record(write)
