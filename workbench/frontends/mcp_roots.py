"""Following an MCP client into another worktree of the project's repository."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.roots import canonical, git_work_tree
from workbench.core.text import printable
from workbench.core.worktrees import sibling_work_trees
from workbench.frontends.host_hooks.caller import CALLER_KEY
from workbench.hosts.tool_kinds import text_of
from workbench.service.workbench import Workbench
from workbench.turns.tracking.subagents import subagent_worktrees

ROOTS_TIMEOUT_SECONDS = 5
# From this version on, a server sends no requests. It answers a call with its question instead.
_ASKS_BY_RESULT_SINCE = "2026-07-28"
_ROOTS = "roots"
_UNKNOWN = "ROOTS_UNKNOWN"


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
) -> tuple[Workbench, Diagnostic | None]:
    """Claude Code changes its roots without a notification, so each call asks for them."""
    if not _needs_roots(workbench, context):
        return workbench, None
    project = workbench.roots.project
    if _asks_by_result(context):
        answer: object = (params.input_responses or {}).get(_ROOTS)
    else:
        answer = await _requested_roots(context)
    if not isinstance(answer, types.ListRootsResult):
        message = "The host did not say which worktree it is in."
        return workbench, Diagnostic(_UNKNOWN, "warning", message)
    trees = (git_work_tree(project), *sibling_work_trees(project))
    for root in answer.roots:
        folder = _canonical(os.fsdecode(unquote_to_bytes(urlsplit(str(root.uri)).path)), project)
        if folder and git_work_tree(folder) in trees:
            return workbench.following(folder), None
    return workbench, None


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


class Placed(NamedTuple):
    """One call, with the service as its caller sees it."""

    caller: Workbench
    """What the answer's relative paths start from."""
    workbench: Workbench
    arguments: dict[str, object]
    session: str | None
    doubt: Diagnostic | None
    """Why the caller may be in another tree. An error, for a tool that runs or writes."""


def place_call(
    workbench: Workbench, given: Mapping[str, object], doubt: Diagnostic | None, *, acts: bool
) -> Placed:
    """Choose the tree by an absolute path in the call, else by the folder that our hook added."""
    arguments = dict(given)
    caller = arguments.pop(CALLER_KEY, None)
    session = printable(text_of(caller, "session")[:1000]) or None
    own = _moved_to(workbench, text_of(caller, "cwd"))
    if chosen := _moved_to(workbench, _first_path(arguments)) or own:
        return Placed(own or workbench, chosen, arguments, session, None)
    doubt = doubt or _subagent_doubt(workbench)
    if doubt and acts:
        message = (
            f"{doubt.message} Nothing was run or written. Pass the absolute path of your own "
            "tree, or of a folder in it, as `path`."
        )
        doubt = Diagnostic(doubt.code, "error", message)
    elif doubt:
        message = f"{doubt.message} This answer is for {workbench.roots.project}."
        doubt = Diagnostic(doubt.code, "warning", message)
    return Placed(workbench, workbench, arguments, session, doubt)


def _first_path(arguments: Mapping[str, object]) -> str:
    given = next(filter(None, map(arguments.get, ("path", "paths", "search_dir"))), None)
    first = next(iter(given), None) if isinstance(given, list) else given
    return first if isinstance(first, str) else ""


def _moved_to(workbench: Workbench, named: str) -> Workbench | None:
    """The service in the tree that holds an absolute path. None if no tree of ours does."""
    path = _canonical(named, workbench.roots.cwd) if os.path.isabs(named) else None
    trees = (*workbench.roots.own, *sibling_work_trees(workbench.roots.project))
    return workbench.following(path) if path and any(map(path.is_relative_to, trees)) else None


def _subagent_doubt(workbench: Workbench) -> Diagnostic | None:
    if not sibling_work_trees(workbench.roots.project):
        return None
    trees = workbench.perform(subagent_worktrees, despite_config=True).data
    if not trees:
        return None
    message = f"A subagent works in {trees[0]}, and the host did not say who is calling."
    return Diagnostic(_UNKNOWN, "warning", message)


def _canonical(path: str, base: Path) -> Path | None:
    try:
        return canonical(path, base)
    except ToolError:
        return None
