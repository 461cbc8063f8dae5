"""Cursor. One event name that it does not know voids its whole hooks file."""

import json
import os
from contextlib import suppress

from workbench.core.untyped_data import Table
from workbench.hosts.events import HostEvent, read_event
from workbench.hosts.host import BEGIN_SECONDS, EDIT_SECONDS, LONG_SECONDS, Host
from workbench.hosts.settings.parts import HookEvent, Hooks, JsonServer
from workbench.hosts.tool_kinds import text_of

_EVENTS = (
    HookEvent("beforeSubmitPrompt", "begin", BEGIN_SECONDS),
    HookEvent("postToolUse", "accumulate", EDIT_SECONDS),
    HookEvent("postToolUseFailure", "accumulate", EDIT_SECONDS),
    # The retry budget ends the loop. Cursor's own limit would drop a follow-up, and its notes.
    HookEvent("stop", "check", LONG_SECONDS, options={"loop_limit": None}),
)


class Cursor(Host):
    name, title = "cursor", "Cursor"
    files = {
        ".cursor/hooks.json": (Hooks(_EVENTS, comments=True, flat=True, header={"version": 1}),),
        ".cursor/mcp.json": (JsonServer({"type": "stdio"}, comments=True),),
    }
    approval = "trust the workspace and enable the workbench server"
    other_programs = ("cursor-agent",)

    def sent(self, fields: Table) -> bool:
        return "cursor_version" in fields or "conversation_id" in fields

    def read(self, fields: Table) -> HostEvent:
        roots = fields.get("workspace_roots")
        first = str(roots[0]) if isinstance(roots, list) and roots else ""
        project = os.environ.get("CURSOR_PROJECT_DIR") or first
        response = fields.get("tool_output")
        with suppress(TypeError, ValueError, RecursionError):
            response = json.loads(fields.get("tool_output", ""))
        usual = {
            "session_id": text_of(fields, "session_id", "conversation_id"),
            "cwd": text_of(fields, "cwd") or project,
            "tool_response": response,
        }
        event = read_event(fields | usual)
        return event._replace(
            project=project,
            reaches_model=event.name not in ("beforeSubmitPrompt", "postToolUseFailure"),
            is_ignored=fields.get("status") in ("aborted", "error"),
        )

    def tell_model(self, event_name: str, text: str) -> Table:
        return {"additional_context": text}

    def send_back(self, text: str) -> Table:
        return {"followup_message": text}
