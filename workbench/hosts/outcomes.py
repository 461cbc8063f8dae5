"""Whether a host's tool call failed, and what it printed. Each host tells that in its own way."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from workbench.core.untyped_data import table
from workbench.hosts.tool_kinds import text_of

MAX_TRANSCRIPT_BYTES = 4 * 1024 * 1024

_GEMINI_EXIT = re.compile(r"^(?:Exit Code: -?[1-9]\d*|Signal: (?!\(none\)|0\b).+)$", re.MULTILINE)
_CODEX_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) -?[1-9]", re.MULTILINE)
_CODEX_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)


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
    call = text_of(event, "tool_use_id")
    if not (call and event.get("tool_name") == "Bash"):
        return None
    items = (table(entry, "item") for entry in _transcript_entries(event, call.encode()))
    codes = [item["exit_code"] for item in items if item.get("id") == call and "exit_code" in item]
    return codes[-1] if codes else None


def codex_left_running(event: dict[str, Any]) -> bool:
    """Whether a command outlasts the stop. Codex sends no event for one until it has ended."""
    running = set()
    for entry in _transcript_entries(event, b"running with session ID", b'"process_id"'):
        if started := _CODEX_RUNNING.search(text_of(entry, "output")[:300]):
            running.add(started[1])
        elif entry.get("type") == "item_completed":
            running.discard(text_of(entry.get("item"), "process_id"))
    return bool(running)


def _transcript_entries(event: dict[str, Any], *signs: bytes) -> Iterator[Mapping[str, Any]]:
    """The latest entries of Codex's transcript that hold one of these signs, oldest first."""
    transcript, lines = text_of(event, "transcript_path"), []
    if os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - MAX_TRANSCRIPT_BYTES))
            lines = file.read(MAX_TRANSCRIPT_BYTES).splitlines()
    for line in lines:
        if any(sign in line for sign in signs):
            with suppress(ValueError, RecursionError):
                yield table(json.loads(line), "payload")
