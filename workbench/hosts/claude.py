"""Claude Code. Copilot CLI, VS Code and Cursor run the hooks in its settings too."""

import os

from workbench.core.untyped_data import Table
from workbench.hosts.host import BEGIN_SECONDS, EDIT_SECONDS, LONG_SECONDS, Host
from workbench.hosts.settings.parts import HookEvent, Hooks, JsonServer

# With no matcher, so that the journal has the host's own tool calls too.
TURN_EVENTS = (
    HookEvent("UserPromptSubmit", "begin", BEGIN_SECONDS),
    HookEvent("PostToolUse", "accumulate", EDIT_SECONDS),
    HookEvent("PermissionRequest", "wait", BEGIN_SECONDS),
    HookEvent("Stop", "check", LONG_SECONDS),
)
_FAILED_TOOL = HookEvent("PostToolUseFailure", "accumulate", EDIT_SECONDS)
_OWN_TOOL = HookEvent("PreToolUse", "locate", BEGIN_SECONDS, matcher="mcp__workbench__.*")
SERVER = JsonServer({"type": "stdio", "alwaysLoad": True, "timeout": LONG_SECONDS * 1000})


class Claude(Host):
    name, title = "claude", "Claude Code"
    files = {
        ".claude/settings.json": (Hooks((*TURN_EVENTS, _FAILED_TOOL, _OWN_TOOL)),),
        ".mcp.json": (SERVER,),
    }
    approval = "trust the folder and approve the workbench server when it asks"

    def sent(self, fields: Table) -> bool:
        return "prompt_id" in fields or "CLAUDE_PROJECT_DIR" in os.environ
