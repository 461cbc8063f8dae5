"""GitHub Copilot: the CLI, and VS Code, which reads the same hooks in its own way."""

import os
import re

from workbench.core.untyped_data import Table, table
from workbench.hosts.claude import SERVER
from workbench.hosts.events import HostEvent, read_event
from workbench.hosts.host import BEGIN_SECONDS, EDIT_SECONDS, LONG_SECONDS, Host
from workbench.hosts.settings.parts import HookEvent, Hooks, JsonServer
from workbench.hosts.tool_kinds import text_of

_EXIT = re.compile(r"<[^<>]*exit code -?[1-9]\d*>\s*$")
_EVENTS = (
    HookEvent("UserPromptSubmit", "begin", BEGIN_SECONDS),
    HookEvent("PostToolUse", "accumulate", EDIT_SECONDS),
    HookEvent("PostToolUseFailure", "accumulate", EDIT_SECONDS),
    HookEvent("Stop", "check", LONG_SECONDS),
)
_HOOKS = Hooks(_EVENTS, flat=True, timeout_keys=("timeoutSec", "timeout"), header={"version": 1})


class Copilot(Host):
    name, title = "copilot", "GitHub Copilot"
    files = {
        ".github/hooks/workbench.json": (_HOOKS,),
        # Shared with Claude Code. Where this file exists, the CLI ignores .github/mcp.json.
        ".mcp.json": (SERVER,),
        ".vscode/mcp.json": (
            JsonServer({"type": "stdio"}, comments=True, commas=True, key="servers"),
        ),
    }
    approval = "trust the folder when it asks, and in VS Code the workbench server too"
    other_programs = ("code", "code-insiders")
    reads_home = False

    def sent(self, fields: Table) -> bool:
        return "COPILOT_PROJECT_DIR" in os.environ and "prompt_id" not in fields

    def read(self, fields: Table) -> HostEvent:
        # A subagent has a session of its own, and a stop that cannot send it back.
        parent = text_of(fields, "parent_agent_id")
        event = read_event(fields | {"session_id": parent} if parent else fields)
        result = table(fields, "tool_result")
        if result:
            told = text_of(result, "text_result_for_llm")
            # A command that failed is a success too, whose text ends with the exit code.
            failed = event.tool == "Bash" and _EXIT.search(told[-200:])
            ok = event.ok and result.get("result_type", "success") == "success" and not failed
            event = event._replace(ok=ok, output=told)
        arguments = table(fields, "tool_input")
        return event._replace(
            project=os.environ["COPILOT_PROJECT_DIR"],
            background=arguments.get("mode") == "async" or bool(arguments.get("detach")),
            reaches_model=event.name != "PostToolUseFailure",
            is_ignored=bool(parent) and (event.name == "Stop" or not _is_session(parent)),
            asks_permission=False,  # its event also comes for what is allowed without asking
        )

    def tell_model(self, event_name: str, text: str) -> Table:
        return {"additionalContext": text}


def _is_session(name: str) -> bool:
    """False for a subagent. The edits of its own subagents come to light when they return."""
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    return os.path.isdir(os.path.join(home, "session-state", name))


class VsCode(Host):
    name, title = "vscode", "VS Code"
    files, approval = Copilot.files, Copilot.approval

    def sent(self, fields: Table) -> bool:
        return "timestamp" in fields and "prompt_id" not in fields

    def read(self, fields: Table) -> HostEvent:
        session, name = text_of(fields, "sessionId"), text_of(fields, "hookEventName")
        event = read_event({"session_id": session, "hook_event_name": name} | fields)
        arguments = table(fields, "tool_input")
        edits = arguments.get("replacements")
        paths = [text_of(edit, "filePath") for edit in edits] if isinstance(edits, list) else []
        return event._replace(
            paths=event.paths or list(dict.fromkeys(filter(None, paths))),
            background=arguments.get("mode") == "async" or bool(arguments.get("isBackground")),
            reaches_model=event.name != "UserPromptSubmit",
        )

    def send_back(self, text: str) -> Table:
        block = {"decision": "block", "reason": text}
        return block | {"hookSpecificOutput": {"hookEventName": "Stop", **block}}
