"""The files of a change under review: which lines are kept, and which are undone."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.files.file_state import UNKNOWN, read_state
from workbench.journal import reviews, turn_files
from workbench.journal.reviews import FileStep
from workbench.journal.turn_files import FileVersions
from workbench.service.diffs import FileChange, change_between

_NO_VERSIONS = FileVersions(Path(), UNKNOWN, UNKNOWN)


@dataclass
class ReviewFile:
    """Lines are given by their positions in `change.lines`."""

    change: FileChange
    versions: FileVersions = _NO_VERSIONS
    turn_ids: Sequence[int] = ()
    """The turns that made this change, if turns made all of it."""
    is_reviewed: bool = False
    is_undone: bool = False
    kept: set[int] = field(default_factory=set)
    undone: set[int] = field(default_factory=set)
    unrun: set[int] | None = field(default_factory=set)
    """None where nothing tells whether its code ran."""
    names: dict[range, str] = field(default_factory=dict)
    """The definition that each hunk lies in."""
    callers: dict[str, int] = field(default_factory=dict)
    group: str = ""
    """What it is folded as, such as "docs"."""

    def is_settled(self, hunk: range) -> bool:
        changed = (n for n in hunk if n in self.change.marks)
        return all(n in self.kept or n in self.undone for n in changed)


def file_of_turns(
    connection: sqlite3.Connection, versions: FileVersions, steps: Sequence[FileStep], ids: set[int]
) -> ReviewFile:
    own = [step for step in steps if step.turn in ids]
    file = _file(connection, versions, own)
    now = read_state(versions.path)
    file.is_undone = now.same_as(versions.before)
    if file.is_undone:
        file.undone = set(file.change.marks)
    elif own and was_edited_after(steps, own[0].turn):
        later = change_between(versions._replace(before=versions.after, after=now))
        file.undone = _taken_back(file.change, later)
        file.is_undone = bool(file.undone) and len(file.undone) == len(file.change.marks)
    return file


def was_edited_after(steps: Sequence[FileStep], turn: int) -> bool:
    """Whether an undo may have been merged around other edits."""
    return any(step.is_edit and step.turn > turn for step in steps)


def file_of_tree(
    connection: sqlite3.Connection, versions: FileVersions, steps: Sequence[FileStep]
) -> ReviewFile:
    """A change that unbroken steps of turns have made shares their marks."""
    chain, wanted = [], versions.after.digest
    for step in steps:
        if step.after == wanted != versions.before.digest:
            chain.append(step)
            wanted = step.before or ""
    return _file(connection, versions, chain if wanted == versions.before.digest else [])


def _file(
    connection: sqlite3.Connection, versions: FileVersions, steps: Sequence[FileStep]
) -> ReviewFile:
    marks = reviews.kept_marks(connection, versions.path, versions.before.digest)
    file = ReviewFile(change_between(versions), versions, [step.turn for step in steps])
    file.is_reviewed = (
        all(step.is_reviewed for step in steps) if steps else versions.after.digest in marks
    )
    file.kept = {n for n, mark in file.change.marks.items() if file.is_reviewed or mark in marks}
    return file


def _taken_back(change: FileChange, later: FileChange) -> set[int]:
    """The lines of the hunks that a later change reverses."""
    reversals = {("-" if line.sign == "+" else "+", line.text) for line in later.changed()}
    positions: set[int] = set()
    for hunk in change.hunks:
        lines = [line for line in change.changed(hunk) if line.text.strip()]
        if lines and all((line.sign, line.text) in reversals for line in lines):
            positions.update(n for n in hunk if n in change.marks)
    return positions


def set_kept(
    connection: sqlite3.Connection, file: ReviewFile, lines: Collection[int] | None, is_kept: bool
) -> None:
    """Keep some lines, or with None the whole file. It is reviewed once no line is left."""
    path, before, after, _ = file.versions
    every = file.change.marks
    marks = reviews.kept_marks(connection, path, before.digest)
    if file.is_reviewed:
        marks.update(every.values())
    chosen = {every[n] for n in (every if lines is None else lines) if n in every}
    marks = (marks | chosen if is_kept else marks - chosen) - {after.digest}
    is_reviewed = is_kept and all(mark in marks or n in file.undone for n, mark in every.items())
    if is_reviewed:
        marks.add(after.digest)
    reviews.set_kept_marks(connection, path, before.digest, marks)
    # What an agent has written since the file was shown has not been reviewed.
    now = turn_files.versions(connection, file.turn_ids, path).get(path)
    for turn in file.turn_ids if now and now.after.digest == after.digest else ():
        turn_files.mark_reviewed(connection, turn, [path], is_reviewed)
