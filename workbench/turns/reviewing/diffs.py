"""Whole changes of past turns, from the bytes that the journal keeps, and marking them reviewed."""

import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.journal import history, turn_files
from workbench.journal.database import Journal
from workbench.journal.records import Owner, TurnHeader
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.agent_turn import root_key

TurnId = Annotated[int, Meta(ge=1, le=2**62, description="A turn's number, from `turn_log`.")]


def versions(
    context: Context, turn_ids: Sequence[int], *, unreviewed_only: bool = False
) -> list[FileVersions]:
    """Each file that these turns changed, before the first and after the last, with its bytes."""
    with context.resources.get(Journal).reading() as connection:
        files = turn_files.versions(connection, turn_ids, unreviewed_only=unreviewed_only)
        return [turn_files.whole(connection, file) for file in files.values() if file.is_changed]


def set_reviewed(
    context: Context, turn_id: int, paths: Collection[Path] | None, reviewed: bool
) -> Response[TurnHeader]:
    """Set whether files of a turn are reviewed. None stands for all of them."""
    with context.resources.get(Journal).writing() as connection:
        known_turn(connection, context, turn_id)
        chosen = turn_files.versions(connection, [turn_id]) if paths is None else paths
        turn_files.mark_reviewed(connection, turn_id, chosen, reviewed)
        header = known_turn(connection, context, turn_id)
    return Response(header, f"Marked as {'reviewed' if reviewed else 'not reviewed'}")


def known_turn(connection: sqlite3.Connection, context: Context, turn_id: int) -> TurnHeader:
    header = history.header_of(connection, root_key(context), turn_id)
    if header is None:
        message = (
            f"Turn {turn_id} is not in this project's journal. `turn_log` lists those that are."
        )
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    return header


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
