"""Following an MCP client into another worktree of the project's repository."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.roots import canonical, git_work_tree
from workbench.core.worktrees import sibling_work_trees
from workbench.service.workbench import Workbench

ROOTS_TIMEOUT_SECONDS = 5


async def as_client_sees_it(
    workbench: Workbench, context: ServerRequestContext[Any]
) -> tuple[Workbench, list[Diagnostic]]:
    """Claude Code changes its roots without a notification, so each call asks for them."""
    project, capabilities = workbench.roots.project, context.session.client_capabilities
    siblings = sibling_work_trees(project)
    if not (siblings and capabilities and capabilities.roots is not None):
        return workbench, []
    try:
        with anyio.fail_after(ROOTS_TIMEOUT_SECONDS):
            answer = await context.session.send_request(
                types.ListRootsRequest(), types.ListRootsResult
            )
    except (MCPError, TimeoutError, ValueError, RuntimeError):
        message = f"The host did not say which worktree it is in, so this answer is for {project}."
        return workbench, [Diagnostic("ROOTS_UNKNOWN", "warning", message)]
    for root in answer.roots:
        path = os.fsdecode(unquote_to_bytes(urlsplit(str(root.uri)).path))
        folder = _canonical(path, project)
        if folder and git_work_tree(folder) in (git_work_tree(project), *siblings):
            return workbench.following(folder), []
    return workbench, []


def where_arguments_point(workbench: Workbench, arguments: Mapping[str, object]) -> Workbench:
    """A subagent in a worktree of its own shares the server, and can only name its paths."""
    given = arguments.get("path") or arguments.get("paths")
    first = next(iter(given), None) if isinstance(given, list) else given
    is_absolute = isinstance(first, str) and os.path.isabs(first)
    path = _canonical(str(first), workbench.roots.cwd) if is_absolute else None
    return workbench.following(path) if path else workbench


def _canonical(path: str, base: Path) -> Path | None:
    try:
        return canonical(path, base)
    except ToolError:
        return None
