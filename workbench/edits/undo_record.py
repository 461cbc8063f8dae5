"""What the journal knows of the turns that are to be undone, taken as one."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from workbench.files.file_state import FileState
from workbench.journal import history, notes, surroundings, turn_files, turns
from workbench.journal.notes import Recipient
from workbench.journal.surroundings import Move, Surroundings, Unkept
from workbench.turns.reviewing.past_turns import owners_in

_SHARED = "Another agent changed it too"
_UNCLAIMED = "None of the agent's tool calls wrote it. It may be your own work"
_UNSURE = "It may hold an edit of yours from before the prompt, whose start was not seen"
_INTERLEAVED = "Someone else changed it between two turns of this prompt"


class UndoRecord:
    def __init__(self, connection: sqlite3.Connection, turn_ids: Sequence[int]) -> None:
        self.files = turn_files.versions(connection, turn_ids)
        """Each before the first turn and after the last, without its bytes."""
        self.owners = owners_in(connection, turn_ids)
        self.branches: dict[str, str | None] = {}
        self.stages: dict[Path, list[FileState]] = {}
        """What each turn left in a file. Undoing only the later turns leads to one of these."""
        self.doubts = {path: _SHARED for path, owner in self.owners.items() if owner == "shared"}
        """Why a file may hold someone else's work, and so is undone only by name."""
        self.moves: dict[Path, Move] = {}
        self.heirs: dict[Path, Path] = {}
        self.moved_repositories: list[Path] = []
        self.folders: dict[Path, tuple[int | None, int | None]] = {}
        self.unkept: dict[Path, Unkept] = {}
        self.authors: dict[Recipient, set[Path]] = {}
        """The agent behind each file. For the person's own edit, the last one to change it."""
        for turn in sorted(turn_ids):
            self.branches |= turns.branches_of(connection, turn)
            noted = surroundings.of_turn(connection, turn)
            self._add_files(connection, turn, noted)
            self._add_surroundings(noted)
        # A retry counts from the stop before it, and so takes in what others did meanwhile.
        first, last = min(turn_ids, default=0), max(turn_ids, default=0)
        for path in surroundings.changed_by_others(connection, first, last):
            self.doubts.setdefault(Path(path), _INTERLEAVED)

    def _add_files(self, connection: sqlite3.Connection, turn: int, noted: Surroundings) -> None:
        calls_tell_all = surroundings.has_host_calls(connection, turn) and not noted.background
        unshown = {f.path for f in history.files_of(connection, turn) if f.owner == "unknown"}
        agent = notes.author_of(connection, turn)
        unsure = set(noted.unsure or ())
        for path, file in turn_files.versions(connection, [turn]).items():
            if not file.is_changed:
                continue
            if author := agent or notes.last_to_change(connection, path):
                self.authors.setdefault(author, set()).add(path)
            stages = self.stages.setdefault(path, [])
            if calls_tell_all and str(path) in unshown:
                self.doubts.setdefault(path, _UNCLAIMED)
            elif str(path) in unsure:
                self.doubts.setdefault(path, _UNSURE)
            elif stages and not (file.not_kept or stages[-1].same_as(file.before)):
                self.doubts.setdefault(path, _INTERLEAVED)
            stages.append(file.after)

    def _add_surroundings(self, noted: Surroundings) -> None:
        earlier = dict(self.moves)
        for path, move in noted.moves.items():
            first = earlier.get(Path(move.origin)) if move.origin else None
            self.moves[Path(path)] = Move(first.origin) if first else move
        for path, (before, after) in noted.folders.items():
            self.folders[Path(path)] = (self.folders.get(Path(path), (before,))[0], after)
        self.heirs |= {Path(path): Path(origin) for path, origin in noted.heirs.items()}
        self.moved_repositories += map(Path, noted.moved_repositories)
        self.unkept = {Path(path): how for path, how in noted.unkept.items()} | self.unkept
