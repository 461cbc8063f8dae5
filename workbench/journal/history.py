"""Reading turns back. A main checkout's history includes the turns of its linked worktrees."""

import os
import sqlite3
from bisect import bisect_right
from collections.abc import Iterable

import msgspec

from workbench.core.diagnostics import Diagnostic
from workbench.journal.records import (
    AuditFinding,
    ChangeEvidence,
    HookRun,
    LoggedCall,
    LooseCalls,
    Owner,
    Turn,
    TurnFile,
    TurnHeader,
)

MAX_CALLS_SHOWN = 1000

OF_PROJECT = ":root IN (turns.root, turns.main_checkout, turns.worktree)"
_OF_SESSION = "(:session IS NULL OR session = :session)"
_HEADERS = f"""
    SELECT id, session, kind, status, started, ended, summary,
        (SELECT count(*) FROM turn_files WHERE turn = turns.id) AS file_count,
        (SELECT count(*) FROM tool_calls WHERE turn = turns.id) AS call_count,
        (SELECT count(*) FROM hook_runs WHERE turn = turns.id) AS run_count,
        (SELECT count(*) FROM hook_runs WHERE turn = turns.id AND status != 'passed'),
        active, prompt, message, request, retry, host, worktree,
        (SELECT coalesce(sum(added), 0) FROM turn_files WHERE turn = turns.id),
        (SELECT coalesce(sum(removed), 0) FROM turn_files WHERE turn = turns.id),
        json_array_length(findings) AS finding_count,
        (SELECT min(reviewed) FROM turn_files WHERE turn = turns.id),
        verdict
    FROM turns WHERE {OF_PROJECT}
"""
# A file is shared when another agent's tool event showed it in a turn that overlaps this one.
# A turn that no stop ended may have crashed, so it reaches only to its last write of the file.
_FILES = """
    SELECT path, change, origin, patch, added, removed, shown, digest, not_kept, reviewed,
        ours.kind = 'agent' AND EXISTS (
            SELECT 1 FROM turn_files AS other JOIN turns AS theirs ON theirs.id = other.turn
            WHERE other.path = file.path AND other.shown AND theirs.kind = 'agent'
                AND (theirs.session IS NOT ours.session OR theirs.root != ours.root)
                AND theirs.started < coalesce(ours.ended, ours.active)
                AND ours.started < CASE WHEN theirs.status IN ('open', 'interrupted') THEN
                    (SELECT max(seen) FROM sightings WHERE path = file.path AND turn = theirs.id)
                    ELSE theirs.ended END
        )
    FROM turn_files AS file JOIN turns AS ours ON ours.id = file.turn
    WHERE file.turn = ? ORDER BY path
"""
_CALLS = "SELECT name, summary, ok, started, duration_ms, session, output FROM tool_calls"


def count_turns(connection: sqlite3.Connection, root: str, session: str | None) -> int:
    query = f"SELECT count(*) FROM turns WHERE {OF_PROJECT} AND {_OF_SESSION}"
    return int(connection.execute(query, {"root": root, "session": session}).fetchone()[0])


def headers(
    connection: sqlite3.Connection, root: str, session: str | None, limit: int, offset: int = 0
) -> list[TurnHeader]:
    """Newest first. A `session` of None stands for all of them."""
    rows = connection.execute(
        f"{_HEADERS} AND {_OF_SESSION} ORDER BY id DESC LIMIT :limit OFFSET :offset",
        {"root": root, "session": session, "limit": limit, "offset": min(offset, 2**62)},
    )
    return list(map(_header, rows))


def turns_with_changes(connection: sqlite3.Connection, root: str, session: str | None) -> list[int]:
    """Newest first."""
    rows = connection.execute(
        f"SELECT id FROM turns WHERE {OF_PROJECT} AND {_OF_SESSION} AND kind IN ('agent', 'edit')"
        " AND EXISTS (SELECT 1 FROM turn_files WHERE turn = turns.id"
        "   AND (digest IS NOT before_digest OR mode != before_mode)) ORDER BY id DESC",
        {"root": root, "session": session},
    )
    return [turn for (turn,) in rows]


def header_of(connection: sqlite3.Connection, root: str, turn: int) -> TurnHeader | None:
    row = connection.execute(f"{_HEADERS} AND id = :id", {"root": root, "id": turn}).fetchone()
    return _header(row) if row else None


def _header(row: sqlite3.Row) -> TurnHeader:
    header = TurnHeader(*row)
    header.reviewed = bool(header.reviewed)
    return header


def whole_turn(connection: sqlite3.Connection, header: TurnHeader) -> Turn:
    turn = header.id
    diagnostics, follow_up, findings, notices, tests = connection.execute(
        "SELECT diagnostics, follow_up, findings, notices, tests FROM turns WHERE id = ?", (turn,)
    ).fetchone()
    runs = connection.execute("SELECT record FROM hook_runs WHERE turn = ? ORDER BY id", (turn,))
    calls = connection.execute(
        f"{_CALLS} WHERE turn = ? ORDER BY id DESC LIMIT ?", (turn, MAX_CALLS_SHOWN)
    )
    return Turn(
        **msgspec.structs.asdict(header),
        files=files_of(connection, turn),
        runs=[msgspec.json.decode(record, type=HookRun) for (record,) in runs],
        calls=_oldest_first(calls),
        diagnostics=msgspec.json.decode(diagnostics, type=list[Diagnostic]),
        follow_up=follow_up,
        findings=msgspec.json.decode(findings, type=list[AuditFinding]),
        notices=msgspec.json.decode(notices, type=list[AuditFinding]),
        tests=msgspec.json.decode(tests, type=ChangeEvidence | None),
    )


def files_of(connection: sqlite3.Connection, turn: int) -> list[TurnFile]:
    files = []
    for row in connection.execute(_FILES, (turn,)):
        path, change, origin, patch, added, removed, shown, digest, not_kept, reviewed, shared = row
        owner: Owner = "shared" if shared else "own" if shown else "unknown"
        file = TurnFile(os.fsdecode(path), change, origin, patch, added, removed, owner, digest)
        file.kept, file.not_kept, file.reviewed = not_kept is None, not_kept, bool(reviewed)
        files.append(file)
    return files


def loose_calls(
    connection: sqlite3.Connection, root: str, turns: list[TurnHeader]
) -> list[LooseCalls]:
    """The latest calls outside any turn, parted where one of `turns` (newest first) began."""
    oldest_first = turns[::-1]
    stretches: dict[int, LooseCalls] = {}
    rows = connection.execute(
        f"{_CALLS} WHERE root = ? AND turn IS NULL ORDER BY id DESC LIMIT ?",
        (root, MAX_CALLS_SHOWN),
    )
    for call in _oldest_first(rows):
        begun = bisect_right(oldest_first, call.started, key=lambda turn: turn.started)
        key = oldest_first[begun - 1].id if begun else 0
        stretches.setdefault(key, LooseCalls(key, call.started, [])).calls.append(call)
    return list(stretches.values())


def _oldest_first(newest_first: Iterable[sqlite3.Row]) -> list[LoggedCall]:
    calls = [
        LoggedCall(name, summary, bool(ok), *rest) for name, summary, ok, *rest in newest_first
    ]
    calls.reverse()
    return sorted(calls, key=lambda call: call.started)
