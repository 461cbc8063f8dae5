"""Taking stock of the tree, so that an edit made by any means shows as a difference.

In a git work tree only the files that differ from HEAD are looked at. Elsewhere all are.
"""

import os
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.folders import state_prefixes
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.files.changes import changed_paths, submodules
from workbench.files.file_state import ABSENT, MAX_FILE_BYTES, read_state, unread_state
from workbench.files.stamps import NEVER_EQUAL, lasting_signature, signature_of
from workbench.files.walk import walk
from workbench.journal.sessions import Baseline, Mark

MAX_ENTRIES = 100_000
MAX_READ_BYTES = 16 * 1024 * 1024


class DirtyFiles(NamedTuple):
    baseline: Baseline
    marks: dict[str, Mark]
    contents: dict[str, bytes]
    """By digest, for the marks that are new."""

    def changed_since(self, earlier: Mapping[str, Mark]) -> set[Path]:
        """A file that lost its mark but still exists is clean against HEAD, and so left out."""
        before = {path: mark.digest for path, mark in earlier.items()}
        changed = {path for path, mark in self.marks.items() if before.get(path) != mark.digest}
        gone = (path for path in before.keys() - self.marks.keys() if before[path] != ABSENT.digest)
        return {Path(p) for p in changed.union(p for p in gone if not os.path.lexists(p))}


def take_snapshot(context: Context, earlier: Mapping[str, Mark]) -> DirtyFiles:
    """Only files whose `stat` differs from their earlier mark are read, the newest first."""
    started_ns = time.time_ns()
    started, roots = started_ns / 1e9, tuple(map(str, context.roots.own))
    lister = _Lister(context.cancel)
    try:
        for root in context.roots.own:
            lister.add(root)
    except _TooLargeError:
        return DirtyFiles(Baseline(started, lister.heads, roots, complete=False), {}, {})
    marks = dict.fromkeys(lister.absent, Mark(NEVER_EQUAL, ABSENT.digest))
    contents, room = {}, MAX_READ_BYTES
    skipped = tuple(
        folder for folder in state_prefixes() if not context.roots.cwd.is_relative_to(folder)
    )
    for path, status in sorted(lister.files.items(), key=lambda file: -file[1].st_mtime_ns):
        if path.startswith(skipped):
            continue
        signature = signature_of(status)
        if (mark := earlier.get(path)) and mark.signature == signature:
            marks[path] = mark
        elif status.st_size > MAX_FILE_BYTES or (room <= 0 and not _unsettled(mark)):
            marks[path] = Mark(signature, unread_state(status).digest)
        else:
            context.cancel.check()
            room -= status.st_size + 1024
            digest, content = read_state(path)
            marks[path] = Mark(lasting_signature(status, started_ns), digest)
            if content is not None and room > 0:
                contents[digest] = content
    return DirtyFiles(Baseline(started, lister.heads, roots), marks, contents)


def _unsettled(mark: Mark | None) -> bool:
    return mark is not None and mark.signature == NEVER_EQUAL


class _TooLargeError(Exception):
    pass


class _CountingToken(CancelToken):
    """Ends a walk that meets too many entries, as one of a home folder would."""

    def __init__(self, request: CancelToken) -> None:
        super().__init__()
        self._request = request
        self._entries = 0

    def check(self) -> None:
        self._request.check()
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise _TooLargeError


class _Lister:
    def __init__(self, cancel: CancelToken) -> None:
        self.heads: dict[str, str | None] = {}
        self.files: dict[str, os.stat_result] = {}
        self.absent: list[str] = []
        self._cancel = cancel
        self._entry = _CountingToken(cancel)

    def add(self, folder: Path) -> None:
        try:
            git = Git.enclosing(folder, self._cancel)
            if git and (git.top == folder or git.output("ls-files", "-z", "--", str(folder))):
                return self._add_dirty(git, folder)
        except ToolError:
            pass
        # No repository, one that git refuses, or one that tracks nothing here.
        return self._add_all(folder)

    def _add_dirty(self, git: Git, folder: Path) -> None:
        dirty = changed_paths(git)
        self.heads[str(git.top)] = git.commit()
        for path in {*dirty, *submodules(git)}:
            if not path.is_relative_to(folder):
                continue
            self._entry.check()
            try:
                status = os.lstat(path)
            except OSError:
                self.absent.append(str(path))
                continue
            if stat.S_ISREG(status.st_mode):
                self.files[str(path)] = status
            elif stat.S_ISDIR(status.st_mode) and os.path.exists(path / ".git"):
                self.add(path)

    def _add_all(self, folder: Path) -> None:
        listing = walk(folder, cancel=self._entry)
        inner = {f for f in listing.folders if f != str(folder) and os.path.exists(f"{f}/.git")}
        within = tuple(f"{each}/" for each in inner)
        self.files |= {p: s for p, s in listing.files.items() if not p.startswith(within)}
        # The walk cannot list a name that is not UTF-8, but says which it met.
        for path in listing.unreadable:
            with suppress(OSError):
                if not path.startswith(within) and stat.S_ISREG((status := os.lstat(path)).st_mode):
                    self.files[path] = status
        for each in inner:
            if not each.startswith(within):
                self.add(Path(each))
