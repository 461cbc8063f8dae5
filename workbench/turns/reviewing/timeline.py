"""The journal for people. Run these through `Workbench.perform` when `JournalProbe` says so."""

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.paging import DEFAULT_RESULTS
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.journal import history
from workbench.journal.database import Journal
from workbench.journal.records import LooseCalls, Turn, TurnHeader
from workbench.turns.tracking.agent_turn import root_key


class Timeline(Record):
    entries: list[TurnHeader | LooseCalls]
    """Newest first. `load_turn` gives all of a turn."""


def load_timeline(context: Context, limit: int = DEFAULT_RESULTS) -> Response[Timeline]:
    root = root_key(context)
    with context.resources.get(Journal).reading() as connection:
        total = history.count_turns(connection, root, None)
        turns = history.headers(connection, root, None, limit)
        entries: list[TurnHeader | LooseCalls] = [*turns]
        entries += history.loose_calls(connection, root, turns)
    entries.sort(key=lambda entry: (entry.id, isinstance(entry, LooseCalls)), reverse=True)
    return Response(Timeline(entries), count(total, "turn"), truncated=total > len(turns))


def load_turn(context: Context, turn_id: int) -> Response[Turn]:
    with context.resources.get(Journal).reading() as connection:
        turn = history.whole_turn(connection, root_key(context), turn_id)
    if turn is None:
        message = f"Turn {turn_id} is not in this project's journal. Choose a newer one."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    return Response(turn, turn.summary or f"Turn {turn.id} is open", list(turn.diagnostics))
