"""Gemini CLI, which has its own names for events and counts in milliseconds."""

import os
import re

from workbench.core.untyped_data import Table, table
from workbench.hosts.events import HostEvent, read_event
from workbench.hosts.host import BEGIN_SECONDS, EDIT_SECONDS, LONG_SECONDS, Host
from workbench.hosts.settings.parts import HookEvent, Hooks, JsonServer
from workbench.hosts.tool_kinds import text_of

_EXIT = re.compile(r"^(?:Exit Code: -?[1-9]\d*|Signal: (?!\(none\)|0\b).+)$", re.MULTILINE)
_EVENTS = (
    HookEvent("BeforeAgent", "begin", BEGIN_SECONDS * 1000),
    HookEvent("AfterTool", "accumulate", EDIT_SECONDS * 1000),
    HookEvent("Notification", "wait", BEGIN_SECONDS * 1000),
    HookEvent("AfterAgent", "check", LONG_SECONDS * 1000),
)
_SERVER = JsonServer({"timeout": LONG_SECONDS * 1000}, comments=True)


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    files = {".gemini/settings.json": (Hooks(_EVENTS, comments=True), _SERVER)}
    approval = "trust the folder when it asks"

    def sent(self, fields: Table) -> bool:
        name = text_of(fields, "hook_event_name")
        if name == "Notification":
            return "GEMINI_PROJECT_DIR" in os.environ
        return any(name == event.name for event in _EVENTS)

    def read(self, fields: Table) -> HostEvent:
        event, response = read_event(fields), table(fields, "tool_response")
        if event.tool == "run_shell_command" and event.ok:
            told = text_of(response, "llmContent")
            output = text_of(response, "returnDisplay") or told
            event = event._replace(ok=not _EXIT.search(told[-500:]), output=output)
        # It takes a bare file name, looks for the file, and says where it was.
        found = text_of(response.get("returnDisplay"), "filePath")
        return event._replace(
            project=os.environ.get("GEMINI_PROJECT_DIR", event.project),
            message=text_of(fields, "prompt_response"),
            background=bool(table(fields, "tool_input").get("is_background")),
            paths=[found] if found and event.paths else event.paths,
        )

    def send_back(self, text: str) -> Table:
        return {"decision": "deny", "reason": text}
