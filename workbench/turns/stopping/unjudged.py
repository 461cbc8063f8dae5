"""The work that a stop answers for: all that the agent did since a stop last let it go."""

from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.core.masking import masked
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.files.file_state import read_state
from workbench.journal import history, turn_files, turns
from workbench.journal.database import Journal
from workbench.journal.records import Turn
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.agent_turn import AgentTurn, session_root_key


def unjudged_turns(turn: AgentTurn) -> list[Turn]:
    """This turn, after those that were interrupted or sent back. Empty without a journal."""
    try:
        with turn.journal.reading() as connection:
            ids = turns.since_last_let_go(connection, turn.root, turn.name, turn.id)
            headers = (history.header_of(connection, turn.root, each) for each in ids)
            return [history.whole_turn(connection, each) for each in headers if each]
    except ToolError:
        return []


def of_last_prompt(earlier: list[Turn]) -> list[Turn]:
    return [each for each in earlier if each.request == earlier[-1].request]


def versions_over(turn: AgentTurn, earlier: list[Turn]) -> dict[Path, FileVersions]:
    """Each file before and after these turns, without its bytes.

    An earlier prompt's change drops out where someone else has changed that file since.
    """
    last = [each.id for each in of_last_prompt(earlier)]
    with turn.journal.reading() as connection:
        files = turn_files.versions(connection, last)
        older = turn_files.versions(connection, [t.id for t in earlier if t.id not in last])
    for path, left in older.items():
        if not left.is_changed:
            continue
        later = files.get(path)
        if (later.before if later else read_state(path)).digest != left.after.digest:
            continue
        if later and later.is_changed:
            left = left._replace(after=later.after, not_kept=left.not_kept or later.not_kept)
        files[path] = left
    return dict(sorted(files.items()))


def is_follow_up(context: Context, session: str | None, prompt: str) -> Response[bool]:
    """Whether a prompt is our follow-up handed back, which must not renew the budget."""
    with context.resources.get(Journal).reading() as connection:
        sent = turns.latest_follow_up(connection, session_root_key(context, session), session)
    # A host may put words of its own first, and cut the end.
    return Response(sent is not None and sent.partition("\n")[0] in masked(prompt), "")
