"""All that the gate asks about what came before a change, in one place."""

from collections.abc import Iterator
from functools import cached_property

from workbench.audit.failures import failed_names
from workbench.checking.before.blame import Blamer
from workbench.checking.before.proving import Proving, compare
from workbench.checking.before.sides import Sides
from workbench.checking.before.touched import own_name
from workbench.checking.change import Change
from workbench.proof.findings import Finding
from workbench.proof.gate import Blame, older_failures
from workbench.proof.project import Project
from workbench.proof.report import run_project
from workbench.proof.results import ProjectRun, RunRequest, TurnStart
from workbench.runners.table import FoundProjects
from workbench.runners.trials import Trials


class Comparison:
    """Nothing is read, copied or run until a question needs it."""

    def __init__(self, change: Change, found: FoundProjects, start: TurnStart) -> None:
        self._change, self._found, self._start = change, found, start
        self._prompt = change.facts
        self.doubts: dict[Project, str] = {}
        """Why it is not known whose a project's failures are."""

    @cached_property
    def sides(self) -> Sides:
        return Sides(self._change, self._found.tree)

    @cached_property
    def _trials(self) -> Trials:
        return Trials(self._change.context, self._found)

    def blame(self, project: Project, run: ProjectRun) -> Blame:
        blame = Blamer(self._change, self.sides, self._trials, self._start).blame(project, run)
        if blame.doubt:
            self.doubts[project] = blame.doubt
        return blame

    def proving(self, project: Project) -> Proving:
        """Whether the tests of a project that passes test the change."""
        if not self.sides.old_tests:
            return Proving()
        runs = project.history.runs[:1]
        seconds = max((run.record.ended - run.started for run in runs), default=0)
        return compare(project, self.sides, self._trials, self._prompt.seen(), seconds)

    def standing_failures(self, project: Project, asked_at: float) -> Iterator[Finding]:
        """Tell of the failures that the agent saw in a project, and left as they were."""
        names = {
            own_name(name).encode() for text in self._prompt.failures for name in failed_names(text)
        }
        texts = map(self._found.tree.read, project.harness.test_files() if names else ())
        has_failed = not self._prompt.failed_tests.isdisjoint(project.history.last_failures())
        if has_failed or any(name in text for text in texts for name in names):
            run = run_project(project, RunRequest(affected=True, asked_at=asked_at))
            yield from older_failures(
                project, run.failures, "failed during this turn, and again at its end"
            )
