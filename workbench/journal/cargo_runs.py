"""Recorded cargo runs. The cargo package gives the JSON record its meaning."""

from typing import NamedTuple

from workbench.core.masked_records import masked_json
from workbench.journal.database import Journal


class StoredRun(NamedTuple):
    id: int
    session: str | None
    started: float
    tool: str
    record: str


def add_run(
    journal: Journal, workspace: str, session: str | None, started: float, tool: str, record: str
) -> None:
    with journal.writing() as connection:
        connection.execute(
            "INSERT INTO cargo_runs (workspace, session, started, tool, record)"
            " VALUES (?, ?, ?, ?, ?)",
            (workspace, session, started, tool, masked_json(record)),
        )


def latest_ids(journal: Journal, workspace: str, limit: int) -> list[int]:
    """Newest first. It reads only the index, so it can be polled."""
    with journal.reading() as connection:
        rows = connection.execute(
            "SELECT id FROM cargo_runs WHERE workspace = ? ORDER BY id DESC LIMIT ?",
            (workspace, limit),
        )
        return [run_id for (run_id,) in rows]


def read_run(journal: Journal, run_id: int) -> StoredRun | None:
    with journal.reading() as connection:
        row = connection.execute(
            "SELECT id, session, started, tool, record FROM cargo_runs WHERE id = ?", (run_id,)
        ).fetchone()
    return StoredRun(*row) if row else None
