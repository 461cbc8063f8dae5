"""The work that a stop answers for: all that the agent did since a stop last let it go."""

from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.files.file_state import read_state
from workbench.journal import history, turn_files, turns
from workbench.journal.records import Turn
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.agent_turn import AgentTurn


def unjudged_turns(turn: AgentTurn) -> list[Turn]:
    """This turn, after those that were interrupted or sent back. Empty without a journal."""
    try:
        with turn.journal.reading() as connection:
            ids = turns.since_last_let_go(connection, turn.root, turn.name, turn.id)
            found = [history.whole_turn(connection, turn.root, each) for each in ids]
    except ToolError:
        return []
    return [each for each in found if each]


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
