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
# From this version on, a server sends no requests. It answers a call with its question instead.
_ASKS_BY_RESULT_SINCE = "2026-07-28"
_ROOTS = "roots"


def question_first(
    workbench: Workbench, context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.InputRequiredResult | None:
    """What makes a newer client repeat its call with its roots, where those are still needed."""
    is_repeat = params.request_state is not None or params.input_responses is not None
    if is_repeat or not (_asks_by_result(context) and _needs_roots(workbench, context)):
        return None
    return types.InputRequiredResult(
        input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS
    )


async def as_client_sees_it(
    workbench: Workbench, context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> tuple[Workbench, list[Diagnostic]]:
    """Claude Code changes its roots without a notification, so each call asks for them."""
    if not _needs_roots(workbench, context):
        return workbench, []
    project = workbench.roots.project
    if _asks_by_result(context):
        answer: object = (params.input_responses or {}).get(_ROOTS)
    else:
        answer = await _requested_roots(context)
    if not isinstance(answer, types.ListRootsResult):
        message = f"The host did not say which worktree it is in, so this answer is for {project}."
        return workbench, [Diagnostic("ROOTS_UNKNOWN", "warning", message)]
    trees = (git_work_tree(project), *sibling_work_trees(project))
    for root in answer.roots:
        folder = _canonical(os.fsdecode(unquote_to_bytes(urlsplit(str(root.uri)).path)), project)
        if folder and git_work_tree(folder) in trees:
            return workbench.following(folder), []
    return workbench, []


def _needs_roots(workbench: Workbench, context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    has_roots = capabilities is not None and capabilities.roots is not None
    return has_roots and bool(sibling_work_trees(workbench.roots.project))


def _asks_by_result(context: ServerRequestContext[Any]) -> bool:
    return context.session.protocol_version >= _ASKS_BY_RESULT_SINCE


async def _requested_roots(context: ServerRequestContext[Any]) -> types.ListRootsResult | None:
    try:
        with anyio.fail_after(ROOTS_TIMEOUT_SECONDS):
            request = types.ListRootsRequest()
            return await context.session.send_request(request, types.ListRootsResult)
    except (MCPError, TimeoutError, ValueError, RuntimeError):
        return None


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
