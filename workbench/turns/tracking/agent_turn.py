"""An agent session's open turn. All of its state is in the journal, so any process can go on."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.text import printable
from workbench.core.tool import Context, Params, Tool
from workbench.core.worktrees import main_checkout
from workbench.journal import sessions, turns
from workbench.journal.calls import IDLE_SECONDS
from workbench.journal.database import DamagedJournalError, Journal, MemoryJournal
from workbench.journal.sessions import TurnBaseline
from workbench.journal.upkeep import latest_loss

event_tool = partial(Tool, lane="ordered", read_only=False, for_model=False, despite_config=True)
"""Declares a tool by which a host reports an event of its agent's turn."""


class SessionParams(Params, kw_only=True):
    session: Annotated[str, Meta(max_length=1000, description="The agent's session.")] | None = None


def root_key(context: Context) -> str:
    return printable(str(context.roots.project))


def session_root_key(context: Context, name: str | None) -> str:
    """A named session stays one session when its agent moves between worktrees."""
    main = main_checkout(context.roots.project) if name else None
    return printable(str(main)) if main else root_key(context)


def note_worktree(connection: sqlite3.Connection, turn: int, folder: Path) -> None:
    if main := main_checkout(folder):
        worktree, main_key = printable(str(folder)), printable(str(main))
        turns.describe(connection, turn, worktree=worktree, main_checkout=main_key)


class AgentTurn:
    """The session's open turn, which is opened if there is none."""

    def __init__(self, context: Context, name: str | None, journal: Journal, prompt: bool) -> None:
        self.context = context
        """Its own roots grow to all that the agent has worked in since the baseline."""
        self.journal = journal
        self.root = session_root_key(context, name)
        self.name = name
        self.notes: list[Diagnostic] = []
        """What went wrong with the journal."""
        with journal.writing() as connection:
            self.session = sessions.enter(connection, self.root, name)
            self.found = turns.find_open(connection, self.root, name)
            if self.found:
                self.id = self.found.id
                turns.touch(connection, self.id)
            else:
                self.id = turns.start(connection, self.root, name)
                if not prompt and (name or self.session.retries):
                    turns.adopt_calls(connection, self.id, self.root, name, self.session.active)
            if not (prompt and self.found):
                note_worktree(connection, self.id, context.roots.project)
        self.has_baseline = self.session.baseline is not None
        self.baseline = self.session.baseline or TurnBaseline(time.time(), {}, complete=False)
        self._widen_roots()
        if not prompt:
            self._notice_lost_journal()
            self.join(context.roots.own)
        elif not self.has_baseline and (cause := self._recent_loss()):
            self.notes.append(_warning(f"{cause} Its earlier turns are gone.", str(journal.path)))

    def record(self, write: Callable[[sqlite3.Connection], object]) -> bool:
        """A write whose failure must not keep a hook from running or its verdict from the agent."""
        try:
            with self.journal.writing() as connection:
                write(connection)
        except ToolError as error:
            message = f"{error} This turn is not fully recorded."
            self.notes[:] = [_warning(message, error.diagnostic.path)]
            return False
        return True

    def ensure_baseline(self, *, lost: bool = False) -> None:
        """Take a baseline if there is none, so that changes count from the first event."""
        if self.has_baseline and self.found:
            return
        from workbench.turns.tracking.tree_snapshot import keep_baseline_contents, take_snapshot

        if self.has_baseline:
            keep_baseline_contents(self.journal, self.session.id)
            return
        baseline, marks, contents = take_snapshot(self.context, self.context.roots.own, {})
        self.baseline, self.has_baseline = replace(baseline, late=True, lost=lost), True
        if lost:
            in_git = tuple(os.path.join(top, "") for top in baseline.heads)
            marks = {path: mark for path, mark in marks.items() if not path.startswith(in_git)}

        def keep_first(connection: sqlite3.Connection) -> None:
            if earlier := sessions.baseline_of(connection, self.session.id):
                self.baseline = earlier
            else:
                sessions.set_baseline(connection, self.session.id, self.baseline, marks, contents)

        self.record(keep_first)

    def join(self, roots: Iterable[Path]) -> None:
        """Watch these too, for the rest of the turn."""
        known = (*self.baseline.roots, *self.baseline.joined)
        new = [str(root) for root in roots if str(root) not in known]
        if not (new and self.has_baseline):
            return

        def write(connection: sqlite3.Connection) -> None:
            stored = sessions.baseline_of(connection, self.session.id) or self.baseline
            joined = tuple(dict.fromkeys([*stored.joined, *new]))
            sessions.amend_baseline(connection, self.session.id, joined=joined)
            for root in new:
                note_worktree(connection, self.id, Path(root))

        self.record(write)
        self.baseline = replace(self.baseline, joined=(*self.baseline.joined, *new))
        self._widen_roots()

    def root_of(self, path: Path) -> Path | None:
        """The innermost root that holds a file, even a root that has since been removed."""
        roots = {*self.baseline.roots, *self.baseline.joined, *map(str, self.context.roots.own)}
        holders = (root for root in roots if str(path).startswith(os.path.join(root, "")))
        innermost = max(holders, key=len, default=None)
        return Path(innermost) if innermost else None

    def _widen_roots(self) -> None:
        visited = filter(os.path.isdir, (*self.baseline.roots, *self.baseline.joined))
        own = tuple(dict.fromkeys([*self.context.roots.own, *map(Path, visited)]))
        self.context = replace(self.context, roots=replace(self.context.roots, own=own))

    def _recent_loss(self) -> str | None:
        loss = None if isinstance(self.journal, MemoryJournal) else latest_loss(self.journal.path)
        is_recent = loss and time.time() - loss.noticed < IDLE_SECONDS
        return f"The journal {self.journal.path} {loss.cause}." if loss and is_recent else None

    def _notice_lost_journal(self) -> None:
        if not (self.baseline.lost or not self.has_baseline) or not (cause := self._recent_loss()):
            return
        self.ensure_baseline(lost=True)
        effect = (
            "Where this turn began is not known, so every uncommitted file is checked."
            if self.baseline.heads
            else "Outside git, the edits that were made before that cannot be found or checked."
        )
        self.notes.append(_warning(f"{cause} {effect}", str(self.journal.path)))


class _Fallback(MemoryJournal):
    def __init__(self) -> None:
        super().__init__()
        self.causes: dict[tuple[str, str | None], Diagnostic] = {}
        """The sessions that are kept here until their next prompt, and why."""


def open_turn(context: Context, name: str | None, *, prompt: bool = False) -> AgentTurn:
    """Find or begin a session's turn. Without a writable journal it lives in memory."""
    name = name or context.session or None
    fallback, key = context.resources.get(_Fallback), (root_key(context), name)
    if prompt or key not in fallback.causes:
        try:
            turn = _open_in_file(context, name, prompt)
        except ToolError as error:
            fallback.causes[key] = error.diagnostic
        else:
            fallback.causes.pop(key, None)
            return turn
    turn = AgentTurn(context, name, fallback, prompt)
    cause = fallback.causes[key]
    turn.notes.append(_warning(f"{cause.message} Only this process knows of the turn.", cause.path))
    return turn


def _open_in_file(context: Context, name: str | None, prompt: bool) -> AgentTurn:
    try:
        return AgentTurn(context, name, context.resources.get(Journal), prompt)
    except DamagedJournalError:
        return AgentTurn(context, name, context.resources.get(Journal), prompt)


def _warning(message: str, path: str | None) -> Diagnostic:
    return Diagnostic(Fault.STATE_UNAVAILABLE.value, "warning", message, path)
