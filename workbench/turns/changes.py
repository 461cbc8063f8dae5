"""Which files belong to a turn."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.files.file_state import ABSENT, UNKNOWN, FileState, read_state
from workbench.journal import sessions, turns
from workbench.journal.records import Origin
from workbench.turns.agent_turn import AgentTurn
from workbench.turns.patches import describe
from workbench.turns.tree_snapshot import MOST_ENTRIES, Survey, take_survey

MOST_PATCHES = 100


class Changes(NamedTuple):
    files: dict[Path, Origin]
    before: dict[Path, FileState]
    """For the files that get a patch."""
    reported: dict[Path, float]
    pending: dict[Path, str | None]
    survey: Survey
    diagnostics: list[Diagnostic]


def find_changes(turn: AgentTurn, *, detect: bool = True) -> Changes:
    with turn.journal.reading() as connection:
        marks = sessions.marks(connection, turn.session.id)
        reported = turns.reported_files(connection, turn.id)
        pending = sessions.pending(connection, turn.session.id)
    survey = take_survey(turn.context, marks)
    diagnostics = []
    detected: list[Path] = []
    if detect and turn.session.baseline and not turn.context.config.hooks.reported_edits_only:
        if turn.baseline.complete and survey.baseline.complete:
            changed = survey.changed_since(marks) - reported.keys()
            # Nothing is known of how a root that was added since then looked before.
            known = {p for p in changed if any(map(p.is_relative_to, turn.baseline.roots))}
            detected = _unclaimed(turn, survey, known)
        else:
            message = (
                f"{turn.root} has over {MOST_ENTRIES:,} uncommitted files and folders, so only "
                "reported edits were checked. Ignore some, or set hooks.reported_edits_only."
            )
            diagnostics.append(Diagnostic("TREE_TOO_LARGE", "warning", message))
    files: dict[Path, Origin] = dict.fromkeys(reported, "reported")
    before = turn.earlier_states([*reported][:MOST_PATCHES])
    for start in range(0, len(detected), MOST_PATCHES):
        for path, state in turn.earlier_states(detected[start : start + MOST_PATCHES]).items():
            # `git reset --soft` makes a file dirty without changing it.
            if state.digest != _digest(survey, path):
                files[path] = "detected"
                if len(before) < MOST_PATCHES:
                    before[path] = state
    for path in pending:
        files.setdefault(path, "carried")
    return Changes(dict(sorted(files.items())), before, reported, pending, survey, diagnostics)


def _digest(survey: Survey, path: Path) -> str:
    mark = survey.marks.get(str(path))
    return mark.digest if mark else ABSENT.digest


def _unclaimed(turn: AgentTurn, survey: Survey, paths: set[Path]) -> list[Path]:
    with turn.journal.reading() as connection:
        return [
            path
            for path in sorted(paths)
            if not turns.claimed_elsewhere(connection, turn.id, path, _digest(survey, path))
        ]


def record_files(
    turn: AgentTurn, changes: Changes, known: dict[Path, str] | None = None
) -> dict[Path, str]:
    """Put the files in the journal as they are now, and give their digests.

    Those that still have their `known` digest are there already.
    """
    digests, entries = {}, []
    for path, origin in changes.files.items():
        turn.context.cancel.check()
        now = read_state(path)
        digests[path] = now.digest
        if known is None or known[path] != now.digest:
            entries.append((describe(path, origin, changes.before.get(path, UNKNOWN), now), now[0]))

    def write(connection: sqlite3.Connection) -> None:
        for file, digest in entries:
            turns.describe_file(connection, turn.id, file, digest)

    turn.record(write)
    return digests
