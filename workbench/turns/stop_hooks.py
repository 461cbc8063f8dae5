"""Running the onStop hooks on a turn's files, and on what else was written while they ran."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from workbench.journal import turn_files, turns
from workbench.journal.records import HookRun
from workbench.turns.agent_turn import AgentTurn
from workbench.turns.changes import TurnChanges, find_changes
from workbench.turns.grouping import HookJob, plan
from workbench.turns.lookup import Lookup
from workbench.turns.running import run_jobs


class StopHooks:
    """What the hooks leave is the next baseline, so a formatter's rewrite starts no loop.

    A formatter's write to a further file cannot be told from a background command's. So such a
    file gets its own hooks at once, and joins the turn's files if they fail.
    """

    def __init__(self, turn: AgentTurn, changes: TurnChanges) -> None:
        self._turn = turn
        self._first = changes
        self.lookup = Lookup(turn.context)
        self.runs: list[HookRun] = []
        self.now = changes
        """The turn's changes after the hooks."""
        self.files = list(changes.files)
        self.unchecked: list[Path] = []
        """Written so late that the next stop has to check them."""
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
        jobs = plan(self.lookup, "onStop", [*further, *self._written_after_their_hooks()])
        self._run(jobs)
        failing = {Path(file) for run in self.runs if run.status != "passed" for file in run.files}
        self.files += sorted(failing & further)
        late = self.now.files.keys() - seen
        self.unchecked = sorted(_files_of(plan(self.lookup, "onStop", late)))
        self._forget_by_products((further | late) - _files_of(jobs) - set(self.unchecked))

    def _written_after_their_hooks(self) -> list[Path]:
        """As while the hooks of other files ran."""
        ended = {
            file: run.started + run.duration_ms / 1000 for run in self.runs for file in run.files
        }
        written = []
        for path in self.rewritten:
            with suppress(OSError, KeyError):
                if path.stat().st_ctime > ended[str(path)]:
                    written.append(path)
        return written

    def _run(self, jobs: Mapping[HookJob, list[Path]]) -> None:
        turn, earlier = self._turn, len(self.runs)
        for run in run_jobs(turn.context, jobs, apart=self.waived):
            self.runs.append(run)
            turn.record(lambda connection: turns.add_runs(connection, turn.id, self.runs[-1:]))
        if len(self.runs) > earlier:
            self.now = find_changes(turn, previous=self.now.snapshot)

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
