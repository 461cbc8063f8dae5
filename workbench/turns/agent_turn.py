"""An agent session's open turn. All of its state is in the journal, so any process can go on."""

import sqlite3
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.text import printable
from workbench.core.tool import Context, Params
from workbench.files.file_state import ABSENT, UNKNOWN, FileState
from workbench.journal import sessions, turns
from workbench.journal.database import Journal, MemoryJournal
from workbench.journal.sessions import Baseline


class SessionParams(Params, kw_only=True):
    session: Annotated[str, Meta(max_length=1000, description="The agent's session.")] | None = None


def root_key(context: Context) -> str:
    return printable(str(context.roots.project))


class AgentTurn:
    """The session's open turn, which is opened if there is none."""

    def __init__(self, context: Context, name: str | None, journal: Journal, prompt: bool) -> None:
        self.context = context
        self.journal = journal
        self.root = root_key(context)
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
        self.baseline = self.session.baseline or Baseline(time.time(), {}, complete=False)

    def record(self, write: Callable[[sqlite3.Connection], object]) -> bool:
        """A write whose failure must not keep a hook from running or its verdict from the agent."""
        try:
            with self.journal.writing() as connection:
                write(connection)
        except ToolError as error:
            self.notes[:] = [_warning(error.diagnostic, "This turn is not fully recorded.")]
            return False
        return True

    def ensure_baseline(self) -> None:
        """Without `turn_begin`, changes count from the session's first event."""
        if self.session.baseline:
            return
        from workbench.turns.tree_snapshot import take_snapshot

        baseline, marks, contents = take_snapshot(self.context, {})
        self.baseline = msgspec.structs.replace(baseline, late=True)

        def keep_first(connection: sqlite3.Connection) -> None:
            if earlier := sessions.baseline_of(connection, self.session.id):
                self.baseline = earlier
            else:
                sessions.set_baseline(connection, self.session.id, self.baseline, marks, contents)

        self.record(keep_first)

    def earlier_states(
        self, paths: Collection[Path], just_edited: FileState | None = None
    ) -> dict[Path, FileState]:
        """What files held at the baseline.

        A late baseline may already show the edit that led to `just_edited`. HEAD then stands in.
        """
        from workbench.turns.committed import committed_states

        with self.journal.reading() as connection:
            rows = {p: sessions.baseline_file(connection, self.session.id, p) for p in paths}
        states = {path: FileState(*row) for path, row in rows.items() if row}
        if self.baseline.late and just_edited:
            states = {p: state for p, state in states.items() if state.digest != just_edited.digest}
        unmarked = [path for path in paths if path not in states]
        states |= committed_states(self.context, self.baseline.heads, unmarked)
        marked = {path for path, row in rows.items() if row}
        for path in unmarked:
            was_there = path in marked or not self.baseline.complete
            states.setdefault(path, UNKNOWN if was_there else ABSENT)
        return states


class _Fallback(MemoryJournal):
    def __init__(self) -> None:
        super().__init__()
        self.causes: dict[tuple[str, str | None], Diagnostic] = {}
        """The sessions that are kept here until their next prompt, and why."""


def open_turn(context: Context, name: str | None, *, prompt: bool = False) -> AgentTurn:
    """Where the journal cannot be written, the turn lives in this process's memory."""
    name = name or context.session or None
    fallback, key = context.resources.get(_Fallback), (root_key(context), name)
    if prompt or key not in fallback.causes:
        try:
            turn = AgentTurn(context, name, context.resources.get(Journal), prompt)
        except ToolError as error:
            fallback.causes[key] = error.diagnostic
        else:
            fallback.causes.pop(key, None)
            return turn
    turn = AgentTurn(context, name, fallback, prompt)
    turn.notes.append(_warning(fallback.causes[key], "Only this process knows of the turn."))
    return turn


def _warning(cause: Diagnostic, effect: str) -> Diagnostic:
    message = f"{cause.message} {effect}"
    return Diagnostic(Fault.STATE_UNAVAILABLE.value, "warning", message, cause.path)
