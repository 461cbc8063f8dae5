"""Each event as calls of the turn tools, and their answers as the host wants them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from workbench.core.diagnostics import Diagnostic, Fault
from workbench.core.roots import canonical
from workbench.frontends.host_hooks.events import HostEvent
from workbench.journal.records import HookRun
from workbench.service.workbench import Workbench
from workbench.turns import wording
from workbench.turns.host_calls import is_follow_up, note_host_call
from workbench.turns.lookup import project_of

Reply = dict[str, Any]

_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_OWN_TOOLS = ("mcp__workbench__", "mcp_workbench_", "workbench__")
"""Our MCP server has put these in the journal already."""
_FOR_THE_MODEL = ("SYNTAX_ERROR", "HOOK_FAILED", "HOOK_TIMEOUT")
# An agent also writes plans and scratch files, which are no business of the project's.
_NOT_OURS = (Fault.PATH_OUTSIDE_ROOTS, Fault.PATH_NOT_FOUND)


def service_for(event: HostEvent, trust_all: bool) -> Workbench:
    """`cwd` follows the agent's `cd`, but its turn has to stay with one project."""
    named = [os.environ.get(variable, "") for variable in _PROJECT_VARIABLES]
    folders = [canonical(each, Path()) for each in (*named, str(event.cwd)) if os.path.isdir(each)]
    roots = [project_of(folder) for folder in folders or [Path.cwd()]]
    home = roots[0]
    others = [r for r in roots if not r.is_relative_to(home) or os.path.exists(r / ".git")]
    inside = folders and folders[-1].is_relative_to(home)
    return Workbench([home, *others], cwd=folders[-1] if inside else home, trust_all=trust_all)


def begin(workbench: Workbench, event: HostEvent) -> Reply:
    if workbench.perform(lambda context: is_follow_up(context, event.session, event.prompt)).data:
        return {}
    return _tell_user(
        workbench, workbench.call("turn_begin", {"session": event.session}).diagnostics
    )


def accumulate(workbench: Workbench, event: HostEvent) -> Reply:
    name = "" if event.tool.startswith(_OWN_TOOLS) else event.tool
    noted = workbench.perform(
        lambda context: note_host_call(
            context, event.session, name, event.summary, event.succeeded, event.duration_ms
        )
    )
    responses = [
        workbench.call("file_edited", {"path": str(path), "session": event.session})
        for path in event.edited
    ]
    notes = [d for response in responses or [noted] for d in response.diagnostics]
    reply = _tell_user(workbench, (d for d in notes if d.code not in _FOR_THE_MODEL + _NOT_OURS))
    if feedback := [r.data.feedback for r in responses if r.data and r.data.feedback]:
        share = max(200, wording.MAX_REPORT_CHARACTERS // len(feedback) - 2)
        text = "\n\n".join(wording.shorten(each, share) for each in feedback)
        reply["hookSpecificOutput"] = {
            "hookEventName": event.name or "PostToolUse",
            "additionalContext": wording.shorten(text, wording.MAX_REPORT_CHARACTERS),
        }
    return reply


def check(workbench: Workbench, event: HostEvent) -> Reply:
    response = workbench.call("turn_end", {"session": event.session})
    if response.data and response.data.follow_up:
        notes = (d for d in response.diagnostics if d.is_fault or d.severity == "warning")
        decision = "deny" if event.name == "AfterAgent" else "block"
        return {"decision": decision, "reason": response.data.follow_up} | _tell_user(
            workbench, notes
        )
    runs = response.data.runs if response.data else []
    failed = [run for run in runs if run.status != "passed"]
    notes = (d for d in response.diagnostics if d.code not in _FOR_THE_MODEL)
    return _tell_user(workbench, notes, failed)


def _tell_user(
    workbench: Workbench, diagnostics: Iterable[Diagnostic], runs: Sequence[HookRun] = ()
) -> Reply:
    notes = [each for each in dict.fromkeys(diagnostics) if each.severity != "info"]
    text = wording.report("", runs, notes, workbench.roots.cwd)
    return {"systemMessage": f"workbench: {text}"} if text else {}
