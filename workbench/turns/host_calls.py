"""The tool calls that a host reports of its own tools, such as a read or a shell command."""

import time

from workbench.core.response import Response
from workbench.core.text import printable
from workbench.core.tool import Context
from workbench.journal import turns
from workbench.journal.calls import ToolCall, insert_call
from workbench.journal.database import Journal
from workbench.turns.agent_turn import open_turn, root_key


def note_host_call(
    context: Context, session: str | None, name: str, summary: str, ok: bool, duration_ms: int
) -> Response[None]:
    """Any event opens the turn and fixes its baseline. One without a `name` is not listed."""
    turn = open_turn(context, session)
    turn.ensure_baseline()
    if name:
        line = printable(" ".join(summary[:2000].replace(f"{turn.root}/", "").split())[:500])
        call = ToolCall(turn.root, turn.name, time.time(), name, line, ok, duration_ms)
        turn.record(lambda connection: insert_call(connection, call))
    return Response(None, f"Noted in turn {turn.id}")


def is_follow_up(context: Context, session: str | None, prompt: str) -> Response[bool]:
    """Some hosts hand a follow-up back as a prompt, which must not renew the budget."""
    with context.resources.get(Journal).reading() as connection:
        sent = turns.latest_follow_up(connection, root_key(context), session)
    # A host may put words of its own first, and cut the end.
    return Response(sent is not None and sent.partition("\n")[0] in prompt, "")
