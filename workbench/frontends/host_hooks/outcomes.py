"""Whether a host's tool call failed, and what it printed. Each host tells that in its own way."""

import json
import os
import re
from typing import Any, NamedTuple

from workbench.core.untyped_data import table
from workbench.frontends.host_hooks.tool_kinds import text_of

MAX_TRANSCRIPT_BYTES = 4 * 1024 * 1024

_GEMINI_EXIT = re.compile(r"^(?:Exit Code: -?[1-9]\d*|Signal: (?!\(none\)|0\b).+)$", re.MULTILINE)
_CODEX_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) -?[1-9]", re.MULTILINE)


class ToolOutcome(NamedTuple):
    ok: bool
    output: str = ""


def outcome_of(event: dict[str, Any]) -> ToolOutcome:
    response = event.get("tool_response")
    if event.get("hook_event_name") == "PostToolUseFailure":
        return ToolOutcome(False, text_of(event, "error"))
    if isinstance(response, str):
        failed = _codex_exit_code(event) or _CODEX_EXIT.search(response[:300])
        return ToolOutcome(not failed, response)
    fields = table(response)
    if fields.get("error"):
        return ToolOutcome(False, text_of(fields["error"], "message") or text_of(fields, "error"))
    if event.get("tool_name") == "run_shell_command":
        told = text_of(fields, "llmContent")
        return ToolOutcome(
            not _GEMINI_EXIT.search(told[-500:]), text_of(fields, "returnDisplay") or told
        )
    output = "\n".join(
        filter(None, (text_of(fields, key) for key in ("stdout", "stderr", "output")))
    )
    return ToolOutcome(not (fields.get("exit_code") or fields.get("exitCode")), output)


def _codex_exit_code(event: dict[str, Any]) -> object:
    """Codex leaves it out of the event, and has just written it to the session's transcript."""
    call, transcript = text_of(event, "tool_use_id"), text_of(event, "transcript_path")
    if not (call and event.get("tool_name") == "Bash" and os.path.isfile(transcript)):
        return None
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - MAX_TRANSCRIPT_BYTES))
            lines = file.read(MAX_TRANSCRIPT_BYTES).splitlines()
        for line in reversed(lines):
            if call.encode() in line and b'"exit_code"' in line:
                item = table(json.loads(line), "payload", "item")
                if item.get("id") == call:
                    return item.get("exit_code")
    except (OSError, ValueError, RecursionError):
        pass
    return None
