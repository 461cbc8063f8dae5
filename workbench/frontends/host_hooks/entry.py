"""The entry point. Exit code 2 would erase a prompt or hold an agent, so it is never used."""

import sys

USAGE = """\
Usage: workbench hook begin|accumulate|check [--trust]

  Serve an agent host's hook event, read as JSON from stdin.
  `workbench setup claude|codex|gemini` connects these.

  begin       a new prompt: start a turn (UserPromptSubmit, BeforeAgent)
  accumulate  after a tool: note it, and run onEdit hooks (PostToolUse, AfterTool)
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
    if words not in (["begin"], ["accumulate"], ["check"]) or not sys.stdin or sys.stdin.isatty():
        sys.stderr.write(USAGE)
        return 1
    return _serve(words[0], trust_all="--trust" in argv)


def _serve(step: str, *, trust_all: bool) -> int:
    from workbench.core.diagnostics import ToolError
    from workbench.core.wire import encode_line
    from workbench.frontends.host_hooks import events, replies
    from workbench.frontends.signals import exit_on_signals

    exit_on_signals()
    answer = {"begin": replies.begin, "accumulate": replies.accumulate, "check": replies.check}
    try:
        event = events.parse_event(sys.stdin.buffer.read(events.MAX_EVENT_BYTES + 1))
        with replies.service_for(event, trust_all) as workbench:
            reply = answer[step](workbench, event)
        if reply:
            sys.stdout.buffer.write(encode_line(reply))
            sys.stdout.flush()
    except (ToolError, OSError) as error:
        sys.stderr.write(f"workbench hook {step}: {error}\n")
        return 1
    return 0
