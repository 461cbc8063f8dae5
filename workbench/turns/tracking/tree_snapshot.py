"""Taking stock of the tree, so that an edit made by any means shows as a difference.

In a git work tree only the files that differ from HEAD are looked at. Elsewhere all are.
"""

import os
import stat
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.folders import state_prefixes
from workbench.core.git import Git
from workbench.core.log import log
from workbench.core.tool import Context
from workbench.core.worktrees import repository_of
from workbench.files.changes import changed_paths, hidden_from_status, submodules
from workbench.files.file_state import ABSENT, MAX_FILE_BYTES, own_status, read_state, unread_state
from workbench.files.head_moves import reflog_position, reflog_rests_since
from workbench.files.inventory import Inventory, still_holds, take_inventory
from workbench.files.line_ends import converted_files
from workbench.files.stamps import NEVER_EQUAL, Status, lasting_signature, signature_of
from workbench.files.walk import walk
from workbench.journal import sessions
from workbench.journal.database import Journal
from workbench.journal.sessions import FileMark, TrackedModes, TurnBaseline
from workbench.turns.tracking.file_modes import tracked_modes

MAX_ENTRIES = 100_000
MAX_READ_BYTES = 32 * 1024 * 1024


class DirtyFiles(NamedTuple):
    baseline: TurnBaseline
    marks: dict[str, FileMark]
    contents: dict[str, bytes]
    """By digest, for the marks that are new."""


def take_snapshot(
    context: Context, roots: Sequence[Path], earlier: Mapping[str, FileMark], *, modes: bool = True
) -> DirtyFiles:
    """Mark the dirty files. Only those whose `stat` has changed are read, the newest first.

    `modes` adds those and the inventory, at a `stat` of every file. Only a baseline needs them.
    """
    started_ns = time.time_ns()
    lister = _Lister(context.cancel, modes)
    complete = True
    try:
        for root in roots:
            lister.add(root)
    except _TooLargeError:
        complete = False
    names = tuple(map(str, roots))
    baseline = TurnBaseline(
        started_ns / 1e9, lister.heads, names, complete, reflogs=lister.reflogs, modes=lister.modes
    )
    if not complete:
        return DirtyFiles(baseline, {}, {})
    marks = dict.fromkeys(lister.absent, FileMark(NEVER_EQUAL, ABSENT.digest))
    contents, room = {}, MAX_READ_BYTES
    skipped = tuple(
        folder for folder in state_prefixes() if not context.roots.cwd.is_relative_to(folder)
    )
    if modes:
        baseline = replace(baseline, inventory=lister.inventory(names, skipped))
    for path, status in sorted(lister.files.items(), key=lambda file: -file[1].st_mtime_ns):
        if path.startswith(skipped):
            continue
        signature = signature_of(status)
        if (mark := earlier.get(path)) and mark.signature == signature:
            marks[path] = mark._replace(mode=mark.mode or status.st_mode)
        elif status.st_size > MAX_FILE_BYTES or (room <= 0 and not _unsettled(mark)):
            marks[path] = FileMark(signature, unread_state(status).digest, status.st_mode)
        else:
            context.cancel.check()
            room -= status.st_size + 1024
            state = read_state(path)
            marks[path] = FileMark(lasting_signature(status, started_ns), state.digest, state.mode)
            if state.content is not None and room > 0:
                contents[state.digest] = state.content
    return DirtyFiles(baseline, marks, contents)


def renewed(
    context: Context, then: TurnBaseline, inventory: Inventory, marks: dict[str, FileMark]
) -> DirtyFiles | None:
    """A baseline again, dated now, if the tree is untouched. That takes far less than a new one."""
    now, roots = time.time(), tuple(map(str, context.roots.own))
    if then.lost or not (then.roots == roots == tuple(then.heads)):
        return None
    if not still_holds(inventory, roots, int(then.taken * 1e9)):
        return None
    with suppress(ToolError):
        for git in (Git(top, context.cancel) for top in context.roots.own):
            # Only git knows of a new file deep in a folder that the inventory left closed.
            dirty = set(map(str, changed_paths(git)))
            if not (dirty <= marks.keys() and reflog_rests_since(git, then.taken)):
                return None
        baseline = replace(then, taken=now, late=False, background=False, inventory=inventory)
        return DirtyFiles(baseline, marks, {})
    return None


def keep_baseline_contents(journal: Journal, session: int) -> None:
    """Read a baseline's files again for a turn that begins. Between turns, their bytes go."""
    with suppress(ToolError):
        with journal.reading() as connection:
            marks, kept = (
                sessions.marks(connection, session),
                sessions.kept_sizes(connection, session),
            )
        lacking = []
        for path, mark in marks.items():
            is_wanted = not (mark.digest in kept or mark.state.is_absent or mark.state.is_unread)
            if is_wanted and (status := own_status(path)):
                lacking.append((status.st_mtime_ns, path, status.st_size))
        contents, room = {}, MAX_READ_BYTES - sum(size + 1024 for size in kept.values())
        for _, path, size in sorted(lacking, reverse=True):
            if (room := room - size - 1024) <= 0:
                break
            state = read_state(path)
            if state.content is not None and state.digest == marks[path].digest:
                contents[state.digest] = state.content
        if contents:
            with journal.writing() as connection:
                sessions.keep_contents(connection, contents)


def _unsettled(mark: FileMark | None) -> bool:
    return mark is not None and mark.signature == NEVER_EQUAL


class _TooLargeError(Exception):
    """Ends a walk that meets too many entries, as one of a home folder would."""


class _Lister:
    def __init__(self, cancel: CancelToken, with_modes: bool) -> None:
        self._with_modes = with_modes
        self.modes: dict[str, TrackedModes] = {}
        self.heads: dict[str, str | None] = {}
        self.reflogs: dict[str, list[str]] = {}
        self.files: dict[str, Status] = {}
        self.absent: list[str] = []
        self._tracked: dict[Git, set[str]] = {}
        self._cancel = cancel
        self._entries = 0
        self._entry = CancelToken(cancel.check, self._count_entry)
        self._resolve = cache(os.path.realpath)

    def inventory(self, roots: Sequence[str], skipped: Sequence[str]) -> Inventory:
        watched = set(self.files).union(*self._tracked.values())
        inventory = take_inventory(roots, watched, skipped, self._cancel)
        for git, tracked in self._tracked.items():
            clean = (tracked - self.files.keys()) & inventory.files.keys()
            sizes = {path: inventory.files[path].size for path in clean}
            if head := self.heads[str(git.top)]:
                with suppress(ToolError):
                    inventory.line_ends.update(converted_files(git, head, sizes))
        return inventory

    def add(self, folder: Path) -> None:
        try:
            git = Git.enclosing(folder, self._cancel)
            if git and (git.top == folder or git.output("ls-files", "-z", "--", str(folder))):
                return self._add_dirty(git, folder)
        except ToolError:
            pass
        # No repository, one that git refuses, or one that tracks nothing here.
        return self._add_all(folder)

    def _count_entry(self) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise _TooLargeError

    def _add_dirty(self, git: Git, folder: Path) -> None:
        reflog, head = reflog_position(git), git.commit()
        dirty = changed_paths(git)
        self.heads[str(git.top)], self.reflogs[str(git.top)] = head, reflog
        if self._with_modes:
            tracked = git.output("ls-files", "-z").split(b"\0")[:-1]
            self.modes[str(git.top)] = tracked_modes(git, tracked)
            self._tracked[git] = set(map(git.path_text, tracked))
        for path in {*dirty, *hidden_from_status(git), *submodules(git)}:
            if not path.is_relative_to(folder):
                continue
            self._entry.check()
            if (status := own_status(path, self._resolve)) is None:
                self.absent.append(str(path))
            elif _is_file_or_link(status):
                self.files[str(path)] = status
            elif stat.S_ISDIR(status.st_mode) and os.path.exists(path / ".git"):
                self._add_repositories([path])
            elif stat.S_ISDIR(status.st_mode):
                self.absent.append(str(path))

    def _add_all(self, folder: Path) -> None:
        listing = walk(folder, cancel=self._entry)
        inner = [each for each in listing.repositories if each != str(folder)]
        within = tuple(f"{each}/" for each in inner)
        self.files |= {p: s for p, s in listing.files.items() if not p.startswith(within)}
        # The walk cannot list a name that is not UTF-8, but says which it met.
        for path in (*listing.unreadable, *listing.symlinks):
            with suppress(OSError):
                if not path.startswith(within) and _is_file_or_link(status := os.lstat(path)):
                    self.files[path] = status
        self._add_repositories(Path(each) for each in inner if not each.startswith(within))

    def _add_repositories(self, tops: Iterable[Path]) -> None:
        for top in tops:
            if repository_of(top):
                log("%s skipped: a worktree belongs to the agents that work in it", top)
            else:
                self.add(top)


def _is_file_or_link(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
