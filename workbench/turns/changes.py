"""Which files belong to a turn."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.core.log import log
from workbench.files.file_state import ABSENT, UNKNOWN, FileState, read_state
from workbench.journal import sessions, turns
from workbench.journal.records import Origin
from workbench.turns.agent_turn import AgentTurn
from workbench.turns.patches import describe
from workbench.turns.tree_snapshot import MAX_ENTRIES, DirtyFiles, take_snapshot

MAX_PATCHES = 100


class TurnChanges(NamedTuple):
    files: dict[Path, Origin]
    before: dict[Path, FileState]
    """For the files that get a patch."""
    reported: dict[Path, float]
    pending: dict[Path, str | None]
    snapshot: DirtyFiles
    diagnostics: list[Diagnostic]


def find_changes(turn: AgentTurn, *, detect: bool = True) -> TurnChanges:
    with turn.journal.reading() as connection:
        marks = sessions.marks(connection, turn.session.id)
        reported = turns.reported_files(connection, turn.id)
        pending = sessions.pending(connection, turn.session.id)
    snapshot = take_snapshot(turn.context, marks)
    diagnostics = []
    detected: list[Path] = []
    if detect and turn.session.baseline and not turn.context.config.hooks.reported_edits_only:
        if turn.baseline.complete and snapshot.baseline.complete:
            changed = snapshot.changed_since(marks) - reported.keys()
            # Nothing is known of how a root that was added since then looked before.
            known = {p for p in changed if any(map(p.is_relative_to, turn.baseline.roots))}
            detected = _unclaimed(turn, snapshot, known)
        else:
            message = (
                f"{turn.root} has over {MAX_ENTRIES:,} uncommitted files and folders, so only "
                "reported edits were checked. Ignore some, or set hooks.reported_edits_only."
            )
            diagnostics.append(Diagnostic("TREE_TOO_LARGE", "warning", message))
    files: dict[Path, Origin] = dict.fromkeys(reported, "reported")
    before = turn.earlier_states([*reported][:MAX_PATCHES])
    for start in range(0, len(detected), MAX_PATCHES):
        for path, state in turn.earlier_states(detected[start : start + MAX_PATCHES]).items():
            # `git reset --soft` makes a file dirty without changing it.
            if state.digest != _digest(snapshot, path):
                files[path] = "detected"
                if len(before) < MAX_PATCHES:
                    before[path] = state
    for path in pending:
        files.setdefault(path, "carried")
    for path, origin in files.items():
        log("%s belongs to turn %s: %s", path, turn.id, origin)
    return TurnChanges(
        dict(sorted(files.items())), before, reported, pending, snapshot, diagnostics
    )


def _digest(snapshot: DirtyFiles, path: Path) -> str:
    mark = snapshot.marks.get(str(path))
    return mark.digest if mark else ABSENT.digest


def _unclaimed(turn: AgentTurn, snapshot: DirtyFiles, paths: set[Path]) -> list[Path]:
    unclaimed = []
    with turn.journal.reading() as connection:
        for path in sorted(paths):
            if turns.claimed_elsewhere(connection, turn.id, path, _digest(snapshot, path)):
                log("%s skipped by turn %s: another session reported it", path, turn.id)
            else:
                unclaimed.append(path)
    return unclaimed


def record_files(
    turn: AgentTurn, changes: TurnChanges, known: dict[Path, str] | None = None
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
