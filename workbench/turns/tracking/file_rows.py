"""Putting changed files into the journal: their patches, and their bytes as far as they may be."""

import sqlite3
from pathlib import Path

from workbench.files.file_state import UNKNOWN, FileState
from workbench.files.patches import Patch, patch_between
from workbench.journal import turn_files
from workbench.journal.records import Change, NotKept, Origin, TurnFile
from workbench.journal.turn_files import FileVersions

MAX_PATCH_CHARACTERS = 16_000
MAX_STORED_PATCHES = 100
MAX_TURN_BYTES = 64 * 1024 * 1024


def change_of(file: FileVersions) -> Change:
    return "deleted" if file.after.is_absent else "added" if file.before.is_absent else "modified"


def patch_of(file: FileVersions) -> Patch | None:
    """A file's patch, or None where either side is binary or is not known."""
    old, new = (b"" if state.is_absent else state.content for state in (file.before, file.after))
    return None if old is None or new is None else patch_between(old, new)


def describe(file: FileVersions, origin: Origin) -> TurnFile:
    patch = patch_of(file)
    if patch is None:
        return TurnFile(str(file.path), change_of(file), origin, None)
    text = patch.text
    if len(text) > MAX_PATCH_CHARACTERS:
        left_out = text.count("\n", MAX_PATCH_CHARACTERS)
        text = f"{text[:MAX_PATCH_CHARACTERS]}\n[... patch cut, {left_out:,} lines left out]"
    return TurnFile(str(file.path), change_of(file), origin, text, patch.added, patch.removed)


def as_ignored(path: Path, after: FileState) -> FileVersions:
    """An ignored file's row, without bytes: it may hold secrets, and nobody saw it before."""
    return FileVersions(path, UNKNOWN, after._replace(content=None), "ignored")


class FileRecorder:
    """Describes files ahead of the transaction that stores them, within the limits of one turn."""

    def __init__(self) -> None:
        self._waiting: list[tuple[TurnFile, FileVersions]] = []
        self._described = 0
        self._bytes = 0

    def add(self, file: FileVersions, origin: Origin) -> None:
        self._bytes += sum(len(state.content or b"") for state in (file.before, file.after))
        if self._bytes > MAX_TURN_BYTES:
            before, after = (state._replace(content=None) for state in (file.before, file.after))
            file = file._replace(before=before, after=after)
        row = describe(file, origin)
        self._described += 1
        if self._described > MAX_STORED_PATCHES and origin != "reported":
            row.patch = None
        self._waiting.append((row, file._replace(not_kept=file.not_kept or _why_not_kept(file))))

    def store(self, connection: sqlite3.Connection, turn: int) -> None:
        waiting, self._waiting = self._waiting, []
        for row, file in waiting:
            turn_files.put(connection, turn, row, file)


def _why_not_kept(file: FileVersions) -> NotKept | None:
    lacking = [s for s in (file.before, file.after) if s.content is None and not s.is_absent]
    if any(state.digest != UNKNOWN.digest and not state.guessed for state in lacking):
        return "too large"
    return "unknown" if lacking or file.before.guessed else None
