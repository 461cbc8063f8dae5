"""Which subagents work in a worktree of their own, while they share their parent's MCP server."""

from contextlib import suppress
from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.text import printable
from workbench.core.tool import Context
from workbench.core.worktrees import is_locked, sibling_work_trees
from workbench.journal import subagents
from workbench.journal.database import Journal
from workbench.turns.tracking.agent_turn import open_turn, root_key


def note_subagent(context: Context, session: str | None, name: str, call: str) -> Response[None]:
    """Remember a subagent's worktree: one that its tool `call` names, or the one it stands in."""
    turn = open_turn(context, session)
    saw_start = turn.baseline.roots and not turn.baseline.late
    parent = printable(turn.baseline.roots[0]) if saw_start else turn.root
    named = [root for root in turn.context.roots.own if root.name in call]
    trees = [printable(str(root)) for root in (context.roots.project, *named)]
    if tree := next((each for each in trees if each != parent), None):
        turn.record(lambda connection: subagents.add(connection, turn.id, name, parent, tree))
    return Response(None, "")


def end_subagent(context: Context, name: str) -> Response[None]:
    with context.resources.get(Journal).writing() as connection:
        subagents.remove(connection, name)
    return Response(None, "")


def subagent_worktrees(context: Context) -> Response[list[Path]]:
    """The other worktrees in which a subagent of an agent in this tree is at work."""
    siblings, noted = sibling_work_trees(context.roots.project), set()
    with suppress(ToolError), context.resources.get(Journal).reading() as connection:
        noted = subagents.worktrees(connection, root_key(context))
    busy = [tree for tree in siblings if printable(str(tree)) in noted or _is_held(context, tree)]
    return Response(busy, "")


def _is_held(context: Context, tree: Path) -> bool:
    """Claude Code locks a subagent's worktree while it runs, which shows before any hook event."""
    is_a_subagents = tree.parent == context.roots.project / ".claude" / "worktrees"
    return is_a_subagents and tree.name.startswith("agent-") and is_locked(tree)
