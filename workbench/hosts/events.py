"""What the hosts' events have in common. Unknown keys are ignored: hosts keep adding them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from workbench.core.text import printable
from workbench.core.untyped_data import Table, table
from workbench.hosts import tool_kinds
from workbench.hosts.tool_kinds import text_of

_PATCHED_FILE = re.compile(
    r"^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*[^ \t\r\n])", re.MULTILINE
)
_HOSTS_OWN_PROMPTS = ("<task-notification>", "<teammate-message", "<subagent_notification>")


class HostEvent(NamedTuple):
    name: str
    session: str | None
    cwd: Path
    project: str
    """The folder that the host was started in, if it says."""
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
    ok: bool
    output: str
    duration_ms: int
    paths: list[str]
    """The files that an edit names."""
    asks_permission: bool
    """False for a notification about something else."""
    reaches_model: bool = True
    """False where the host drops what the reply has for the model."""
    is_ignored: bool = False
    """Nothing is to be done, as at a stop that the user forced."""

    @property
    def takes_notes(self) -> bool:
        return self.reaches_model and not self.subagent


def read_event(event: Table) -> HostEvent:
    name, tool = text_of(event, "hook_event_name"), text_of(event, "tool_name")
    ok, output = outcome_of(event.get("tool_response"))
    if name.lower() == "posttoolusefailure":
        ok, output = False, text_of(event, "error", "error_message")
    return HostEvent(
        name=name,
        session=printable(text_of(event, "session_id")[:1000]) or None,
        cwd=Path(os.path.abspath(text_of(event, "cwd"))),
        project=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        prompt=text_of(event, "prompt"),
        message=text_of(event, "last_assistant_message"),
        background=bool(event.get("background_tasks")),
        is_from_person=_is_from_person(event),
        subagent=printable(text_of(event, "agent_id")[:200]),
        ended_subagent=_ended_subagent(event),
        tool=printable(tool[:200]),
        summary=text_of(event.get("tool_input"), *tool_kinds.SUMMARY_KEYS),
        ok=ok,
        output=output,
        duration_ms=tool_kinds.duration_of(event),
        paths=_paths(event.get("tool_input")) if tool.lower() in tool_kinds.EDIT_TOOLS else [],
        asks_permission="permission"
        in (text_of(event, "notification_type") or "permission").lower(),
    )


def outcome_of(response: object) -> tuple[bool, str]:
    """Whether a tool call passed, and what it printed."""
    if isinstance(response, str):
        return True, response
    fields = table(response)
    if fields.get("error"):
        return False, text_of(fields["error"], "message") or text_of(fields, "error")
    printed = filter(None, (text_of(fields, key) for key in ("stdout", "stderr", "output")))
    return not (fields.get("exit_code") or fields.get("exitCode")), "\n".join(printed)


def _is_from_person(event: Table) -> bool:
    is_notice = text_of(event, "prompt").lstrip().startswith(_HOSTS_OWN_PROMPTS)
    is_typed = text_of(event, "source") in ("", "user", "sdk")
    return is_typed and not is_notice and not text_of(event, "agent_id")


def _ended_subagent(event: Table) -> str:
    result = table(event.get("tool_response"))
    return (
        printable(text_of(result, "agentId")[:200]) if result.get("status") == "completed" else ""
    )


def _paths(arguments: object) -> list[str]:
    if path := text_of(arguments, *tool_kinds.PATH_KEYS):
        return [path]
    keys = ("command", "input", "patch", "patchText")
    patch = arguments if isinstance(arguments, str) else text_of(arguments, *keys)
    return list(dict.fromkeys(_PATCHED_FILE.findall(patch)))
