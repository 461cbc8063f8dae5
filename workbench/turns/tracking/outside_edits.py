"""Edits that lie where no hook of the turn can check them. The user is told of these."""

import os
from pathlib import Path

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.git import Git
from workbench.core.roots import project_work_tree
from workbench.core.worktrees import sibling_work_trees
from workbench.files.changes import changed_paths
from workbench.journal import sessions, turns
from workbench.turns.tracking.agent_turn import AgentTurn

NOT_CHECKED = "EDIT_NOT_CHECKED"
# Hosts keep their plans and memories here, and have their agents write them.
_HOSTS_OWN_FOLDERS = (".claude", ".codex", ".gemini", ".pi", ".copilot", ".cursor")


def is_in_a_project(path: Path) -> bool:
    return project_work_tree(path.parent) is not None


def note_outside_edit(turn: AgentTurn, path: Path) -> None:
    home = Path(os.path.realpath(Path.home()))
    if path.is_file() and not any(path.is_relative_to(home / f) for f in _HOSTS_OWN_FOLDERS):
        message = f"{path} was edited, and was not checked: it lies outside the project."
        note = Diagnostic(NOT_CHECKED, "warning", message, str(path))
        turn.record(lambda connection: turns.add_note(connection, turn.id, note))


def unvisited_worktrees(turn: AgentTurn) -> list[Diagnostic]:
    """Worktrees that were made and edited during the turn, where no agent has shown itself."""
    siblings = sibling_work_trees(turn.context.roots.project)
    new = [tree for tree in siblings if tree not in turn.context.roots.own and _is_new(turn, tree)]
    if not new:
        return []
    with turn.journal.reading() as connection:
        taken = sessions.watched_by_others(connection, turn.session.id, turn.baseline.taken)
    return [
        Diagnostic(
            NOT_CHECKED,
            "warning",
            f"The worktree {tree} was made and edited during this turn. No tool event showed an "
            "agent there, so it was not checked.",
        )
        for tree in new
        if str(tree) not in taken and _has_changes(turn, tree)
    ]


def _is_new(turn: AgentTurn, tree: Path) -> bool:
    pointer = tree / ".git"
    return pointer.is_file() and pointer.stat().st_ctime > turn.baseline.taken


def _has_changes(turn: AgentTurn, tree: Path) -> bool:
    try:
        return bool(changed_paths(Git(tree, turn.context.cancel)))
    except ToolError:
        return False
