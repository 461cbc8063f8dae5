"""Running some of a project's tests in the mirror, on other bytes. Nothing is recorded."""

from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.diagnostics import ToolError
from workbench.core.tool import Context
from workbench.files.file_state import FileState
from workbench.proof.assessment import assess
from workbench.proof.census import NotRun
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import HarnessRun, TestSelection
from workbench.proof.mirror.listing import CannotTell
from workbench.proof.mirror.mirror import Mirror
from workbench.proof.project import Project
from workbench.proof.results import TestFailure
from workbench.runners.table import FoundProjects, projects_at

LEAST_SECONDS = 300
"""What a run in the mirror may always take, since its first build is a cold one."""
TIMES_AS_LONG = 3


class Trial(NamedTuple):
    """Its paths and messages read as if it had run in the project itself."""

    passed: Set[str]
    """The ids of the tests that passed."""
    failures: Mapping[str, TestFailure]
    gaps: Sequence[NotRun]
    problems: Sequence[Finding]


class Trials:
    def __init__(self, context: Context, found: FoundProjects, since: float) -> None:
        self.mirror = Mirror(context, found.tree, since, self._outside_environments(found))

    def _outside_environments(self, found: FoundProjects) -> Iterator[tuple[Path, str]]:
        for project in found.projects:
            environment = project.harness.environment().variables.get("VIRTUAL_ENV")
            if environment and not Path(environment).is_relative_to(found.tree.root):
                yield Path(environment).resolve(), found.tree.key(f"{project.root}/.venv")

    def run(
        self,
        project: Project,
        other: Mapping[Path, FileState],
        tests: TestSelection,
        seconds: float,
    ) -> Trial:
        """Run some tests with the `other` files. `seconds` is how long they took in the project."""
        mirror, harness = self.mirror, project.harness
        timeout = min(harness.timeout(), max(LEAST_SECONDS, TIMES_AS_LONG * seconds))
        with mirror.holding(other) as inside:
            try:
                twin = self._twin_of(project, projects_at(inside, mirror.top).projects)
                places = map(mirror.place, tests.files or ())
                files = tests.files and {str(place) for place in places if place.exists()}
                if files == set():
                    return Trial(set(), {}, [], [])
                run = twin.try_out(tests._replace(files=files), timeout)
            except ToolError as error:
                raise CannotTell(mirror.as_the_users(str(error)).rstrip(".")) from error
        return self._as_the_users(run, assess(run, twin.harness, 1, timeout))

    def _twin_of(self, project: Project, copies: Sequence[Project]) -> Project:
        """The same project in the mirror, under the same command."""
        root, harness = self.mirror.place(project.root), project.harness
        alike = (p for p in copies if p.root == root and p.harness.family == harness.family)
        twin = min(alike, key=lambda each: each.runner != project.runner, default=None)
        if twin is None:
            raise CannotTell("the project had no tests then")
        twin.harness.features = harness.features
        if own := project.choose_command():
            place = self.mirror.place(own.folder), own.line
            same = (each for each in twin.harness.candidates if (each.folder, each.line) == place)
            twin.harness.own_command = next(same, None)
        elif len(twin.harness.candidates) > len(harness.candidates):
            raise CannotTell("the tests had another command then")
        if own and not twin.harness.own_command:
            raise CannotTell(f"`{own.line}` was not the project's command then")
        return twin

    def _as_the_users(self, run: HarnessRun, problems: Sequence[Finding]) -> Trial:
        back = self.mirror.as_the_users
        if run.finished.timed_out or run.overdue:
            raise CannotTell("the run on a copy of the project took too long")
        if run.cannot_run or not run.is_observed:
            raise CannotTell("no test was reported on a copy of the project")
        if any(
            each.code in (ProofCode.INSTALLED_COPY_TESTED, ProofCode.OUTDATED_BUILD_TESTED)
            for each in problems
        ):
            raise CannotTell("a copy of the project does not load its own sources")
        passed = {each.id for each in run.results if each.outcome == "passed"}
        return Trial(
            passed - {each.id for each in run.failures},
            {f.id: replace(f, message=back(f.message), path=back(f.path)) for f in run.failures},
            [replace(each, path=back(each.path)) for each in run.gaps],
            [replace(each, message=back(each.message)) for each in problems],
        )
