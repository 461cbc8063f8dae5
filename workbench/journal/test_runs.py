"""The recorded runs of every runner. The proof package gives a record its meaning."""

from typing import NamedTuple

from workbench.core.masked_records import masked_json
from workbench.journal.database import Journal

MAX_RUNS_OF_A_PROJECT = 100


class StoredRun(NamedTuple):
    id: int
    session: str | None
    started: float
    tool: str
    record: str


def add_run(
    journal: Journal,
    project: str,
    runner: str,
    session: str | None,
    started: float,
    tool: str,
    record: str,
) -> None:
    with journal.writing() as connection:
        connection.execute(
            "INSERT INTO test_runs (project, runner, session, started, tool, record)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (project, runner, session, started, tool, masked_json(record)),
        )
        connection.execute(
            "DELETE FROM test_runs WHERE id IN (SELECT id FROM test_runs"
            " WHERE project = ? AND runner = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            (project, runner, MAX_RUNS_OF_A_PROJECT),
        )


def latest_ids(journal: Journal, project: str, runner: str, limit: int) -> list[int]:
    """The ids of a project's runs, newest first. It reads only the index, so it can be polled."""
    with journal.reading() as connection:
        rows = connection.execute(
            "SELECT id FROM test_runs WHERE project = ? AND runner = ? ORDER BY id DESC LIMIT ?",
            (project, runner, limit),
        )
        return [run_id for (run_id,) in rows]


def has_runs_below(journal: Journal, folder: str) -> bool:
    with journal.reading() as connection:
        projects = connection.execute("SELECT DISTINCT project FROM test_runs")
        return any(f"{project}/".startswith(f"{folder}/") for (project,) in projects)


def has_failure_since(journal: Journal, time: float) -> bool:
    """Whether a test failed in a run since then, in any project."""
    with journal.reading() as connection:
        rows = connection.execute(
            "SELECT 1 FROM test_runs WHERE started >= ? AND"
            " CASE WHEN json_valid(record) THEN json_extract(record, '$.failed') != '{}' END",
            (time,),
        )
        return rows.fetchone() is not None


def read_run(journal: Journal, run_id: int) -> StoredRun | None:
    with journal.reading() as connection:
        row = connection.execute(
            "SELECT id, session, started, tool, record FROM test_runs WHERE id = ?", (run_id,)
        ).fetchone()
    return StoredRun(*row) if row else None


def newest_id(journal: Journal) -> int | None:
    """The last run that was recorded, in any project."""
    with journal.reading() as connection:
        newest: int | None = connection.execute("SELECT max(id) FROM test_runs").fetchone()[0]
    return newest
