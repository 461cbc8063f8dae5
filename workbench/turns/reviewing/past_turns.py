"""Finding a project's past turns by their numbers, and whose work their files are."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.tool import Context
from workbench.journal import history
from workbench.journal.database import Journal
from workbench.journal.records import Owner, Turn, TurnHeader
from workbench.turns.tracking.agent_turn import root_key

TurnId = Annotated[int, Meta(ge=1, le=2**62, description="A turn's number, from `turn_log`.")]


def known_turn(connection: sqlite3.Connection, context: Context, turn_id: int) -> TurnHeader:
    header = history.header_of(connection, root_key(context), turn_id)
    if header is None:
        message = (
            f"Turn {turn_id} is not in this project's journal. `turn_log` lists those that are."
        )
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    return header


def load_turn(context: Context, turn_id: int) -> Turn:
    with context.resources.get(Journal).reading() as connection:
        return history.whole_turn(connection, known_turn(connection, context, turn_id))


def owners_in(connection: sqlite3.Connection, turn_ids: Sequence[int]) -> dict[Path, Owner]:
    """Over several turns, the least certain answer for each file."""
    seen: dict[Path, set[Owner]] = {}
    for turn in turn_ids:
        for row in history.files_of(connection, turn):
            owners = seen.setdefault(Path(row.path), set())
            if row.origin != "carried":
                owners.add(row.owner)
    return {
        path: "shared" if "shared" in owners else "own" if owners == {"own"} else "unknown"
        for path, owners in seen.items()
    }
