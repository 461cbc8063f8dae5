"""The recorded runs of every runner. The proof package gives a record its meaning."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from workbench.core.masked_records import masked_json
from workbench.journal.database import Journal

MAX_RUNS_OF_A_PROJECT = 100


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


def newest_first(connection: sqlite3.Connection, project: str, runner: str) -> sqlite3.Cursor:
    """The id, start, record, session and tool of a project's runs, each read when it is reached."""
    return connection.execute(
        "SELECT id, started, record, session, tool FROM test_runs"
        " WHERE project = ? AND runner = ? ORDER BY id DESC",
        (project, runner),
    )


def has_runs_below(journal: Journal, folder: str) -> bool:
    with journal.reading() as connection:
        projects = connection.execute("SELECT DISTINCT project FROM test_runs")
        return any(f"{project}/".startswith(f"{folder}/") for (project,) in projects)


def failed_since(journal: Journal, folders: Sequence[Path], time: float) -> set[str]:
    """The ids of the tests that failed since a time, in the projects in or around these folders."""
    with journal.reading() as connection:
        rows = connection.execute(
            "SELECT project, key FROM test_runs,"
            " json_each(CASE WHEN json_valid(record) THEN record END, '$.failed')"
            " WHERE started >= ? AND typeof(key) = 'text'",
            (time,),
        ).fetchall()
    return {
        test
        for project, test in rows
        for folder in folders
        if folder.is_relative_to(project) or Path(project).is_relative_to(folder)
    }


def newest_id(journal: Journal) -> int | None:
    """The last run that was recorded, in any project."""
    with journal.reading() as connection:
        newest: int | None = connection.execute("SELECT max(id) FROM test_runs").fetchone()[0]
    return newest
