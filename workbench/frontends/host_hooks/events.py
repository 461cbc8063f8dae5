"""Reading a host's event. Keys that we do not know are ignored: hosts keep adding them."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.text import printable

MAX_EVENT_BYTES = 64 * 1024 * 1024

_EDIT_TOOLS = ("edit", "write", "multiedit", "notebookedit", "write_file", "replace")
_PATH_KEYS = ("file_path", "notebook_path", "path")
_SUMMARY_KEYS = ("command", "pattern", "query", "url", "description")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.M)


class HostEvent(NamedTuple):
    name: str
    session: str | None
    cwd: Path
    prompt: str
    tool: str
    """Empty unless the event follows a tool call."""
    summary: str
    succeeded: bool
    duration_ms: int
    edited: list[Path]


def parse_event(payload: bytes) -> HostEvent:
    try:
        # json, unlike msgspec, takes the half characters that a host's cut output may hold.
        event = json.loads(payload) if len(payload) <= MAX_EVENT_BYTES else None
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        message = f"Expected the host's JSON object on stdin, within {MAX_EVENT_BYTES >> 20} MiB."
        raise ToolError(Fault.INVALID_REQUEST, message)
    name, tool = _text(event, "hook_event_name"), _text(event, "tool_name")
    cwd = Path(os.path.abspath(_text(event, "cwd")))
    arguments, outcome = event.get("tool_input"), event.get("tool_response")
    failed = name == "PostToolUseFailure" or (isinstance(outcome, dict) and outcome.get("error"))
    paths = _edited_paths(tool, arguments)
    duration = event.get("duration_ms")
    return HostEvent(
        name=name,
        session=printable(_text(event, "session_id")[:1000]) or None,
        cwd=cwd,
        prompt=_text(event, "prompt"),
        tool=printable(tool[:200]),
        summary=", ".join(paths) or _text(arguments, *_SUMMARY_KEYS, *_PATH_KEYS),
        succeeded=not failed,
        duration_ms=round(duration)
        if isinstance(duration, int | float) and 0 < duration < 1e12
        else 0,
        edited=[] if failed else [cwd / path for path in paths],
    )


def _edited_paths(tool: str, arguments: object) -> list[str]:
    if tool.lower() in _EDIT_TOOLS and (path := _text(arguments, *_PATH_KEYS)):
        return [path]
    if tool != "apply_patch":
        return []
    patch = (
        arguments if isinstance(arguments, str) else _text(arguments, "command", "input", "patch")
    )
    return list(dict.fromkeys(_PATCHED_FILE.findall(patch)))


def _text(table: Any, *keys: str) -> str:
    """The first of these keys that holds text, or a command as a list of words."""
    for key in keys if isinstance(table, dict) else ():
        value = table.get(key)
        if isinstance(value, list) and key == "command":
            return "\n".join(map(str, value))
        if isinstance(value, str) and value:
            return value
    return ""
