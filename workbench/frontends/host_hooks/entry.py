"""The entry point. Exit code 2 would erase a prompt or hold an agent, so it is never used."""

import json
import sys

MAX_EVENT_BYTES = 64 * 1024 * 1024
_STEPS = (["begin"], ["locate"], ["wait"], ["accumulate"], ["check"])

USAGE = """\
Usage: workbench hook begin|locate|wait|accumulate|check [--trust]

  Serve an agent host's hook event, read as JSON from stdin.
  `workbench setup HOST` connects these.

  begin       a new prompt: start a turn (UserPromptSubmit, BeforeAgent)
  locate      before one of our MCP tools: tell it the caller's folder (PreToolUse)
  wait        the host asks for a permission: show that in the UI (PermissionRequest, Notification)
  accumulate  after a tool: note it, and run onEdit hooks (PostToolUse[Failure], AfterTool)
  check       the agent stops: run onStop hooks, and send it back if they fail (Stop, AfterAgent)

  --trust     Run the project's hooks as they stand, untrusted.

  Exits 0 with the host's JSON on stdout, or 1 when the event could not be served.

  Example:
    echo '{"session_id": "s1"}' | workbench hook check
"""


def main(argv: list[str]) -> int:
    if "--help" in argv or "-h" in argv:
        sys.stdout.write(USAGE)
        return 0
    words = [word for word in argv if word != "--trust"]
    if words not in _STEPS or not sys.stdin or sys.stdin.isatty():
        sys.stderr.write(USAGE)
        return 1
    try:
        event = _read_json()
    except (OSError, ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        expected = f"Expected the host's JSON object on stdin, within {MAX_EVENT_BYTES >> 20} MiB."
        sys.stderr.write(f"workbench hook {words[0]}: {expected}\n")
        return 1
    if words == ["locate"]:
        return _locate(event)
    from workbench.frontends.host_hooks.repeats import is_repeat

    if is_repeat(words[0], event):
        return 0
    if words == ["accumulate"] and _noted_quickly(event):
        return 0
    return _serve(words[0], event, trust_all="--trust" in argv)


def _read_json() -> object:
    # json, unlike msgspec, takes the half characters that a host's cut output may hold.
    payload = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    return json.loads(payload) if len(payload) <= MAX_EVENT_BYTES else None


def _locate(event: dict[str, object]) -> int:
    from workbench.frontends.host_hooks.caller import with_caller

    if reply := with_caller(event):
        sys.stdout.write(f"{json.dumps(reply)}\n")
    return 0


def _noted_quickly(event: dict[str, object]) -> bool:
    """Log a read, as most calls are, with no config, no git and none of the slow imports."""
    from workbench.hosts import tool_kinds
    from workbench.journal.quick_call import note_in_open_turn

    tool, response = tool_kinds.text_of(event, "tool_name"), event.get("tool_response")
    failed = "error" in event or (isinstance(response, dict) and response.get("error"))
    if failed or tool_kinds.text_of(event, "hook_event_name").endswith("Failure"):
        return False
    return tool_kinds.cannot_write(tool) and note_in_open_turn(
        tool_kinds.text_of(event, "session_id"),
        tool_kinds.text_of(event, "cwd"),
        tool_kinds.logged_name(tool),
        tool_kinds.text_of(event.get("tool_input"), *tool_kinds.SUMMARY_KEYS),
        tool_kinds.duration_of(event),
    )


def _serve(step: str, fields: dict[str, object], *, trust_all: bool) -> int:
    from workbench.frontends.startup import load_msgspec_alone

    load_msgspec_alone()

    from workbench.core.diagnostics import ToolError
    from workbench.core.wire import encode_line
    from workbench.frontends.host_hooks import replies
    from workbench.frontends.signals import exit_on_signals

    exit_on_signals()
    try:
        if reply := replies.reply_to(step, fields, trust_all=trust_all):
            sys.stdout.buffer.write(encode_line(reply))
            sys.stdout.flush()
    except (ToolError, OSError) as error:
        sys.stderr.write(f"workbench hook {step}: {error}\n")
        return 1
    return 0
