"""Running the onStop hooks on a turn's files, and on what else was written while they ran."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from workbench.checking.hooks.jobs import HookJob, plan
from workbench.checking.hooks.lookup import Lookup
from workbench.checking.hooks.running import run_jobs
from workbench.journal import turn_files
from workbench.journal.records import HookRun
from workbench.turns import privacy
from workbench.turns.tracking.agent_turn import AgentTurn
from workbench.turns.tracking.changes import TurnChanges, find_changes


class StopHooks:
    """What the hooks leave is the next baseline, so a formatter's rewrite starts no loop.

    A formatter's write to a further file cannot be told from a background command's. So such a
    file gets its own hooks at once, and joins the turn's files if they fail.
    """

    def __init__(self, turn: AgentTurn, changes: TurnChanges, *, background: bool) -> None:
        """Prepare a stop's hooks. With `background`, an agent's command may still be writing."""
        self._background = background
        self._turn = turn
        self._first = changes
        self.lookup = Lookup(turn.context)
        self.runs: list[HookRun] = []
        self.now = changes
        """The turn's changes after the hooks."""
        self.files = list(changes.files)
        self.unchecked: list[Path] = []
        """Written so late that the next stop has to check them."""
        self.formatted: list[Path] = []
        """Taken for the work of their own hooks, and so not checked again."""
        self.waived = {
            path
            for path, digest in changes.pending.items()
            if path in changes.files and digest == changes.files[path].digest
        }
        """Files that used up an earlier retry budget and have not changed since."""

    @property
    def rewritten(self) -> list[Path]:
        first = self._first.files
        now = self.now.files.items()
        return [path for path, state in now if path not in first or not state.same_as(first[path])]

    def run(self) -> None:
        self._run(plan(self.lookup, "onStop", self.files))
        seen = set(self.now.files)
        further = {path for path in seen - set(self.files) if path not in self.now.reported}
        again = self._not_by_own_hooks(self.rewritten, trusting=not self._background)
        jobs = plan(self.lookup, "onStop", sorted({*further, *again}))
        checked = self.now.files
        self._run(jobs)
        changed = [p for p in seen if not checked[p].same_as(self.now.files.get(p, checked[p]))]
        failing = {Path(file) for run in self.runs if run.status != "passed" for file in run.files}
        self.files += sorted(failing & further)
        late = self.now.files.keys() - seen
        unseen = late | set(self._not_by_own_hooks(changed, trusting=True))
        self.unchecked = sorted(_files_of(plan(self.lookup, "onStop", unseen)))
        self.formatted = sorted(set(self.rewritten).intersection(self._first.files) - {*again})
        self._forget_by_products((further | late) - _files_of(jobs) - set(self.unchecked))

    def _not_by_own_hooks(self, paths: list[Path], *, trusting: bool) -> list[Path]:
        """The files last written when no hook of their own that may write was running."""
        if not paths:
            return []
        from workbench.commands.calls import may_write

        ended = {file: 0.0 for run in self.runs for file in run.files}
        for run in self.runs:
            if trusting and may_write(run.command):
                ended |= dict.fromkeys(run.files, run.started + run.duration_ms / 1000)
        written = []
        for path in paths:
            with suppress(OSError, KeyError):
                if path.stat().st_ctime > ended[str(path)]:
                    written.append(path)
        return written

    def _run(self, jobs: Mapping[HookJob, list[Path]]) -> None:
        turn, earlier = self._turn, len(self.runs)
        for run in run_jobs(turn.context, jobs, apart=self.waived):
            self.runs.append(run)
            turn.record(self._store_last_run)
        if len(self.runs) > earlier:
            self.now = find_changes(turn, previous=self.now.snapshot)

    def _store_last_run(self, connection: sqlite3.Connection) -> None:
        privacy.add_runs(connection, self._turn.context, self._turn.id, self.runs[-1:])

    def _forget_by_products(self, paths: Collection[Path]) -> None:
        """A new file that no hook is for, such as a tool's cache, is no work of the agent's."""
        if not paths:
            return
        with self._turn.journal.reading() as connection:
            recorded = turn_files.versions(connection, [self._turn.id])
            reported = turn_files.reported(connection, self._turn.id)
        new = [
            p for p in paths if p in recorded and recorded[p].before.is_absent and p not in reported
        ]
        self._turn.record(lambda connection: turn_files.drop(connection, self._turn.id, new))


def _files_of(jobs: Mapping[HookJob, list[Path]]) -> set[Path]:
    return {file for files in jobs.values() for file in files}
