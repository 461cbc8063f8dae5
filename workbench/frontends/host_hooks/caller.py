"""Telling the MCP server who calls it. A subagent shares its parent's server, but not its folder.

This module imports next to nothing, for the sake of start-up.
"""

from workbench.hosts.tool_kinds import text_of

CALLER_KEY = "_caller"
"""The argument that the hook adds to a call, and that the server takes out again."""


def with_caller(event: dict[str, object]) -> dict[str, object] | None:
    """The reply that adds the caller to a call of one of our tools. It grants no permission."""
    arguments = event.get("tool_input")
    # VS Code ignores a hook's matcher, and has another prefix.
    is_ours = text_of(event, "tool_name").startswith("mcp__workbench__")
    if not (is_ours and isinstance(arguments, dict)):
        return None
    caller = {"cwd": text_of(event, "cwd"), "session": text_of(event, "session_id")}
    updated = arguments | {CALLER_KEY: caller}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": updated}}
