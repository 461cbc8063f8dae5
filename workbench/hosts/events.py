"""Reading a host's event. Keys that we do not know are ignored: hosts keep adding them."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from workbench.core.text import printable
from workbench.core.untyped_data import table
from workbench.hosts import tool_kinds
from workbench.hosts.outcomes import ToolOutcome, codex_left_running, outcome_of
from workbench.hosts.tool_kinds import text_of

_PATCHED_FILE = re.compile(
    r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*[^ \t\r\n])", re.MULTILINE
)
_HOSTS_OWN_PROMPTS = ("<task-notification>", "<teammate-message", "<subagent_notification>")


class HostEvent(NamedTuple):
    name: str
    host: str | None
    session: str | None
    cwd: Path
    prompt: str
    message: str
    """The agent's last, at a stop."""
    background: bool
    """A command goes on running."""
    is_from_person: bool
    """False for a prompt that the host or another agent wrote."""
    subagent: str
    """The one that this event comes from, if any."""
    ended_subagent: str
    """The one whose result this tool call brings, if any."""
    tool: str
    """Empty unless the event follows a tool call."""
    summary: str
    outcome: ToolOutcome
    duration_ms: int
    edited: list[Path]
    asks_permission: bool
    """False for a notification about something else."""


def read_event(event: dict[str, Any]) -> HostEvent:
    tool, cwd = text_of(event, "tool_name"), Path(os.path.abspath(text_of(event, "cwd")))
    outcome = outcome_of(event)
    paths = _edited_paths(tool, event)
    return HostEvent(
        name=text_of(event, "hook_event_name"),
        host=_host(event),
        session=printable(text_of(event, "session_id")[:1000]) or None,
        cwd=cwd,
        prompt=text_of(event, "prompt"),
        message=text_of(event, "last_assistant_message", "prompt_response"),
        background=_leaves_running(event),
        is_from_person=_is_from_person(event),
        subagent=printable(text_of(event, "agent_id")[:200]),
        ended_subagent=_ended_subagent(event),
        tool=printable(tool[:200]),
        summary=", ".join(paths) or text_of(event.get("tool_input"), *tool_kinds.SUMMARY_KEYS),
        outcome=outcome,
        duration_ms=tool_kinds.duration_of(event),
        edited=[cwd / path for path in paths] if outcome.ok else [],
        asks_permission="permission"
        in (text_of(event, "notification_type") or "permission").lower(),
    )


def _host(event: dict[str, Any]) -> str | None:
    if event.get("hook_event_name") in ("BeforeAgent", "AfterTool", "AfterAgent"):
        return "gemini"
    if "turn_id" in event:
        return "codex"
    return "claude" if "prompt_id" in event or "CLAUDE_PROJECT_DIR" in os.environ else None


def _leaves_running(event: dict[str, Any]) -> bool:
    """Claude Code lists its running tasks at a stop, so its tool calls need not tell them."""
    if _host(event) == "codex" and event.get("hook_event_name") == "Stop":
        return codex_left_running(event)
    started = table(event.get("tool_input")).get("is_background")
    return bool(started or event.get("background_tasks"))


def _is_from_person(event: dict[str, Any]) -> bool:
    is_notice = text_of(event, "prompt").lstrip().startswith(_HOSTS_OWN_PROMPTS)
    is_typed = text_of(event, "source") in ("", "user", "sdk")
    return is_typed and not is_notice and not text_of(event, "agent_id")


def _ended_subagent(event: dict[str, Any]) -> str:
    result = table(event.get("tool_response"))
    return (
        printable(text_of(result, "agentId")[:200]) if result.get("status") == "completed" else ""
    )


def _edited_paths(tool: str, event: dict[str, Any]) -> list[str]:
    arguments = event.get("tool_input")
    if tool.lower() in tool_kinds.EDIT_TOOLS:
        # Gemini CLI takes a bare file name, looks for the file, and says where it was.
        found = text_of(table(event.get("tool_response"), "returnDisplay"), "filePath")
        path = found or text_of(arguments, *tool_kinds.PATH_KEYS)
        return [path] if path else []
    if tool != "apply_patch":
        return []
    patch = (
        arguments if isinstance(arguments, str) else text_of(arguments, "command", "input", "patch")
    )
    return list(dict.fromkeys(_PATCHED_FILE.findall(patch)))
