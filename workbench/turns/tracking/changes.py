"""Which files belong to a turn, and putting them in the journal as they are now."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.log import log
from workbench.core.text import count
from workbench.files.file_state import FileState, own_status, read_state
from workbench.journal import sessions, turn_files, turns
from workbench.journal.records import Origin
from workbench.journal.turn_files import FileVersions
from workbench.turns.tracking.agent_turn import AgentTurn
from workbench.turns.tracking.comparison import Comparison
from workbench.turns.tracking.file_rows import FileRecorder, as_ignored
from workbench.turns.tracking.reported_edits import knows_better
from workbench.turns.tracking.repositories import branches_holding, ignored_among
from workbench.turns.tracking.surroundings import note_surroundings
from workbench.turns.tracking.tree_snapshot import MAX_ENTRIES, DirtyFiles, renewed, take_snapshot


class TurnChanges(NamedTuple):
    files: dict[Path, FileState]
    """What is to be checked, as it is now, without its bytes."""
    reported: dict[Path, float]
    pending: dict[Path, str | None]
    snapshot: DirtyFiles
    unchecked: list[Diagnostic]
    """Edits that may have been made, and cannot be checked."""


def find_changes(
    turn: AgentTurn, *, detect: bool = True, previous: DirtyFiles | None = None
) -> TurnChanges:
    """Find all of the turn's files. What an earlier look, `previous`, read is not read again."""
    sweep = _Sweep(turn, turn.context.roots.own, previous, at_tool_event=False)
    with turn.journal.reading() as connection:
        pending = sessions.pending(connection, turn.session.id)
    unchecked = []
    if detect and _detects(turn):
        unchecked = sweep.detect()
    sweep.include(sweep.reported, "reported")
    sweep.include([*pending, *sweep.merged_from_removed_worktrees()], "carried")
    sweep.note_surroundings()
    if sweep.files:
        branches = branches_holding(turn.context, sweep.files)
        turn.record(lambda connection: turns.describe(connection, turn.id, branches=branches))
    files = {path: state for path, state in sorted(sweep.files.items()) if not state.is_symlink}
    return TurnChanges(files, sweep.reported, pending, sweep.snapshot, unchecked)


def attribute_changes(turn: AgentTurn, roots: Sequence[Path], since: float) -> None:
    """Count as this agent's work what changed and no tool event has shown yet.

    The call began after `since`, and so claims no file that was last written earlier.
    """
    if _detects(turn) and turn.baseline.complete:
        sweep = _Sweep(turn, roots, None, at_tool_event=True, since=since)
        sweep.detect()
        sweep.note_surroundings()


def _detects(turn: AgentTurn) -> bool:
    return turn.has_baseline and not turn.context.config.hooks.reported_edits_only


class _Sweep:
    """One look at the tree, which brings the turn's files in the journal up to date."""

    def __init__(
        self,
        turn: AgentTurn,
        roots: Sequence[Path],
        previous: DirtyFiles | None,
        *,
        at_tool_event: bool,
        since: float = 0,
    ) -> None:
        self._turn = turn
        self._since = since
        self._at_tool_event = at_tool_event
        self._is_after_hooks = previous is not None
        with turn.journal.reading() as connection:
            marks = sessions.marks(connection, turn.session.id)
            self._recorded = turn_files.versions(connection, [turn.id])
            self._shown = turn_files.shown(connection, turn.id)
            self.reported = turn_files.reported(connection, turn.id)
            is_idle = not (self._recorded or at_tool_event or previous)
            inventory = sessions.inventory_of(connection, turn.session.id) if is_idle else None
        untouched = inventory and renewed(turn.context, turn.baseline, inventory, marks)
        self.snapshot = untouched or take_snapshot(
            turn.context, roots, previous.marks if previous else marks, modes=not at_tool_event
        )
        self.snapshot.contents.update(previous.contents if previous else {})
        self._comparison = Comparison(turn, marks, self.snapshot.baseline.heads)
        self._recorder = FileRecorder()
        self._detected = False
        self.files: dict[Path, FileState] = {}

    def detect(self) -> list[Diagnostic]:
        if not (self._turn.baseline.complete and self.snapshot.baseline.complete):
            message = (
                f"{self._turn.root} has over {MAX_ENTRIES:,} uncommitted files and folders, so "
                "only reported edits were checked. Ignore some, or set hooks.reported_edits_only."
            )
            return [Diagnostic("TREE_TOO_LARGE", "warning", message)]
        self._detected = True
        self.files = self._still_as_recorded()
        for batch in self._comparison.changed_files(self.snapshot, set(self.files)):
            self._take(self._unclaimed(batch), "detected")
        self._let_go_of_reverted()
        if self._at_tool_event:
            return []
        gone = [p for p in self._comparison.left_behind(self.snapshot) if p not in self.files]
        return [_left_behind(gone)] if gone else []

    def note_surroundings(self) -> None:
        with suppress(ToolError):
            note_surroundings(self._turn, self._comparison, self.snapshot)

    def include(self, paths: Iterable[Path], origin: Origin) -> None:
        """Files that belong to the turn whether or not the tree shows a change."""
        new = [path for path in paths if path not in self.files and not self._went_with_root(path)]
        if not new:
            return
        if origin == "carried":
            states = {path: read_state(path) for path in new}
            self._take([FileVersions(path, now, now) for path, now in states.items()], origin)
            return
        brought = self._replaced_by_git(new)
        if brought:
            self._turn.record(
                lambda connection: turn_files.drop(connection, self._turn.id, brought)
            )
        before = self._comparison.before([path for path in new if path not in brought])
        self._take([FileVersions(p, state, read_state(p)) for p, state in before.items()], origin)

    def _replaced_by_git(self, paths: list[Path]) -> set[Path]:
        """Reported files whose edit is gone: a switch or a pull brought another version."""
        clean = [path for path in paths if str(path) not in self.snapshot.marks]
        moved = [path for path in clean if self._detected and self._comparison.head_moved(path)]
        replaced = [p for p in moved if not read_state(p).same_as(self._recorded[p].after)]
        return set(replaced) - ignored_among(self._turn.context, replaced)

    def merged_from_removed_worktrees(self) -> list[Path]:
        """The files that an agent edited in a worktree, which it then merged and removed."""
        merged = []
        for path, file in self._recorded.items():
            if self._went_with_root(path) and (root := self._turn.root_of(path)):
                counterpart = self._turn.context.roots.project / path.relative_to(root)
                if file.is_changed and read_state(counterpart).digest == file.after.digest:
                    merged.append(counterpart)
        return merged

    def _still_as_recorded(self) -> dict[Path, FileState]:
        """What spares each tool event the work of all the earlier ones. A stop looks at it all."""
        if not (self._at_tool_event or self._is_after_hooks):
            return {}
        return {
            path: file.after
            for path, file in self._recorded.items()
            if (self._is_after_hooks or path in self._shown)
            and (mark := self.snapshot.marks.get(str(path)))
            and mark.state.same_as(file.after)
        }

    def _went_with_root(self, path: Path) -> bool:
        root = self._turn.root_of(path)
        return root is not None and not os.path.isdir(root)

    def _unclaimed(self, files: list[FileVersions]) -> list[FileVersions]:
        unclaimed = []
        with self._turn.journal.reading() as connection:
            for file in files:
                owner = self._owner(connection, file.path, file.after)
                if owner in (None, self._turn.id) or file.path in self._shown:
                    unclaimed.append(file)
                else:
                    log("%s skipped by turn %s: turn %s showed it", file.path, self._turn.id, owner)
        return unclaimed

    def _owner(self, connection: sqlite3.Connection, path: Path, now: FileState) -> int | None:
        return turn_files.first_shown_by(connection, path, now, self._turn.baseline.taken)

    def _take(self, files: list[FileVersions], origin: Origin) -> None:
        unlisted = [file.path for file in files if str(file.path) not in self.snapshot.marks]
        ignored = ignored_among(self._turn.context, unlisted)
        # A rule that came with the turn does not cover what the turn deleted.
        ignored -= {f.path for f in files if f.after.is_absent and f.before.content is not None}
        for file in files:
            log("%s belongs to turn %s: %s", file.path, self._turn.id, origin)
            self.files[file.path] = file.after._replace(content=None)
            file = (
                as_ignored(file.path, file.after)
                if file.path in ignored
                else self._from_first_report(file)
            )
            recorded = self._recorded.get(file.path)
            if not (recorded and _same_versions(recorded, file)):
                self._recorder.add(file, "reported" if file.path in self.reported else origin)
        is_first = not self._recorded and self._at_tool_event
        branches = branches_holding(self._turn.context, self.files) if is_first else {}

        def write(connection: sqlite3.Connection) -> None:
            self._recorder.store(connection, self._turn.id)
            if branches:
                turns.describe(connection, self._turn.id, branches=branches)
            for file in files:
                self._claim(connection, file.path, file.after)

        if files:
            self._turn.record(write)

    def _from_first_report(self, file: FileVersions) -> FileVersions:
        """A report fixed what the file held before, which a late baseline would not know."""
        recorded = self._recorded.get(file.path)
        if not (recorded and file.path in self.reported and knows_better(self._turn, recorded)):
            return file
        with self._turn.journal.reading() as connection:
            return file._replace(before=turn_files.with_content(connection, recorded.before))

    def _claim(self, connection: sqlite3.Connection, path: Path, now: FileState) -> None:
        """What the stop hooks make of this agent's files is its work too."""
        by_call = self._at_tool_event and not self._was_written_before_call(path)
        is_ours = by_call or (self._is_after_hooks and path in self._shown)
        if is_ours and self._owner(connection, path, now) in (None, self._turn.id):
            turn_files.sight(connection, self._turn.id, path, now)

    def _was_written_before_call(self, path: Path) -> bool:
        """Whether a write came before the call. A deleted file's folder tells; a move does not."""
        status = next(filter(None, map(own_status, (path, *path.parents))))
        return self._turn.baseline.taken < status.st_ctime < self._since

    def _let_go_of_reverted(self) -> None:
        swept = self.snapshot.baseline.roots
        reverted = [
            path
            for path in self._recorded
            if path not in self.files and str(self._turn.root_of(path)) in swept
        ]

        def write(connection: sqlite3.Connection) -> None:
            turn_files.drop(connection, self._turn.id, set(reverted) - self.reported.keys())
            # To another agent that began in between, the way back is a change as well.
            for path in self._shown.intersection(reverted):
                self._claim(connection, path, read_state(path))

        if reverted:
            self._turn.record(write)
            for path in set(reverted) - self.reported.keys():
                del self._recorded[path]


def _same_versions(recorded: FileVersions, file: FileVersions) -> bool:
    return recorded.before.digest == file.before.digest and recorded.after.same_as(file.after)


def _left_behind(paths: list[Path]) -> Diagnostic:
    names = ", ".join(path.name for path in paths[:5])
    message = (
        f"The turn committed {count(len(paths), 'file')} ({names}) on a branch that is no longer "
        "checked out, so the hooks did not see that work. Check it on its branch."
    )
    return Diagnostic("EDIT_NOT_CHECKED", "warning", message)
