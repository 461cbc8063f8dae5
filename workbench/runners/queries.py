"""What the recorded runs can tell other tools. Nothing here runs a test."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from workbench.core.tool import Context
from workbench.journal.database import Journal
from workbench.journal.test_runs import has_runs_below
from workbench.proof.project import Project
from workbench.proof.results import RunRequest, TestResult
from workbench.runners.cargo.harness import is_rust_file
from workbench.runners.cargo.pane import (
    CargoDashboard as CargoDashboard,
    RunSummary as RunSummary,
    dashboard_of as dashboard_of,
    step_of as step_of,
)
from workbench.runners.cargo.results import (
    CargoStep as CargoStep,
    Counts as Counts,
    MemberTests as MemberTests,
    StepName as StepName,
)
from workbench.runners.python.harness import PythonHarness
from workbench.runners.python.reach import Function, ReachRecord
from workbench.runners.table import projects_at


def gated_files(changed: Iterable[Path]) -> list[Path]:
    """The files for which a runner's own `completion_gate` setting demands evidence."""
    return list(filter(is_rust_file, changed))


def commands_to_show(context: Context) -> list[tuple[Path, str, str | None, str]]:
    """All that a gate may start: the folder, the command, its task runner, and its definition."""
    found = projects_at(context, context.roots.project)
    shown: list[tuple[Path, str, str | None, str]] = [
        (task.command.folder, task.command.line, task.kind, task.command.text)
        for task in found.tasks
    ]
    with_task = {task.command.folder for task in found.tasks}
    for project in found.projects:
        harness = project.harness
        if project.root not in with_task or (not (harness.candidates or harness.has_plain_script)):
            line = project.command_line()
            # A command from further out stands in the list already.
            is_outer = harness.own_command and harness.own_command.folder != project.root
            shown += [] if is_outer else [(project.root, line, None, "")]
    return shown


class RecordedTests:
    """What the recorded runs can tell. The projects are found only when they are needed."""

    def __init__(self, context: Context) -> None:
        self._context, self._root = context, context.roots.project

    @cached_property
    def _projects(self) -> list[Project]:
        return projects_at(self._context, self._root).projects

    def _records(self) -> Iterator[ReachRecord]:
        # Finding the projects takes a look at every file.
        if not has_runs_below(self._context.resources.get(Journal), str(self._root)):
            return
        for project in self._projects:
            if isinstance(project.harness, PythonHarness):
                reach = project.harness.reach
                if any(run.started == reach.started for run in project.history.runs):
                    yield reach

    def running(self, functions: Iterable[Function]) -> list[TestResult]:
        """The tests that ran these functions, each a file and a qualified name, when last run."""
        wanted = {(path, name) for path, name in functions if path.endswith(".py")}
        records = self._records() if wanted else ()
        return [test.result for record in records for test in record.tests_running(wanted)]

    def commands(self, test_files: Sequence[str]) -> list[str]:
        """The runners' own commands for these files."""
        commands, left = [], set(test_files)
        for project in reversed(self._projects):
            inside = {path for path in left if Path(path).is_relative_to(project.root)}
            if own := frozenset(filter(project.has_tests_in, inside)):
                commands += project.commands(RunRequest(files=own))
                left -= own
        return commands[::-1]
