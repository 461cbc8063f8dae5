"""What is particular to one runner in one project. `Project` does all the rest."""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from workbench.core.config import SuiteConfig
from workbench.core.process import Finished
from workbench.core.tool import Context
from workbench.proof.census import GapPolicy, GapReason, NotRun
from workbench.proof.command import OwnCommand, ShellStep, typed
from workbench.proof.findings import Finding
from workbench.proof.records import Extent, HarnessRecord
from workbench.proof.results import TestFailure, TestResult
from workbench.proof.source_tree import SourceTree
from workbench.proof.verdict import ProjectState, Terms

Event = dict[str, Any]
"""A line that a watcher wrote. `process` is added, and names the file that it stood in."""

_GAP_REMEDY = "Make the tests run, or ask the user to list it under tests.acknowledged_gaps."


class Toolchain(NamedTuple):
    program: str
    watched: Sequence[str] = ()
    """Files and folders that change when the program or the installed packages do."""
    missing: str | None = None
    """Why the plain runner cannot start, with the command that installs it."""


class Environment(NamedTuple):
    """What activating the project's environment would do."""

    path: Sequence[str] = ()
    """The folders that go in front of PATH."""
    variables: Mapping[str, str] = {}


class TestSelection(NamedTuple):
    extent: Extent = "whole"
    files: Set[str] | None = None
    """The test files to run. None is all that the runner finds, and it may be empty."""
    skipped_files: Set[str] = frozenset()
    """In an affected run, the test files of the last complete run that `files` leaves out."""
    path: str | None = None
    """The file or folder that the caller named, which holds those files."""
    ids: Sequence[str] = ()
    filter: str | None = None
    spared: Set[str] = frozenset()
    """The ids of tests to leave out, since their last pass still holds."""
    untouched: Set[str] = frozenset()
    """The files that are known to declare the same tests as before, at the same places."""
    widened: Sequence[str] = ()
    units: Set[str] | None = None
    """The units to run, where the runner has several. None leaves the choice to it."""
    changed: Set[str] = frozenset()
    """What it chooses them by, beyond git's changes."""
    variant: Sequence[str] | None = None
    """The flags of an earlier run that this one repeats."""


def everything(*because: str) -> TestSelection:
    return TestSelection(widened=because)


class CompleteRun(NamedTuple):
    """The last run that accounted for every test."""

    started: float
    changed: Sequence[str]
    """The files that differ since."""
    added: Set[str]
    """Those of them that are new."""
    failed: Mapping[str, str]
    """The file of each test that failed then or since, by id."""
    test_files: Set[str]
    """Those that it ran, which may include some that the census does not read."""
    links: Mapping[str, Sequence[str]]


class Binding(Protocol):
    """The files that a record is bound to, and the units that each of them affects."""

    @property
    def key(self) -> Hashable:
        """The same for bindings that take in the same files."""

    @property
    def units(self) -> Set[str]: ...

    def matters(self, path: str) -> bool: ...

    def files(self) -> list[str]: ...

    def affected(self, paths: Iterable[str]) -> Set[str]:
        """The units that a change to these files, named from the project's root, can affect."""


class UnitsRun(NamedTuple):
    """What a runner with units has judged by itself. It has weighed its gaps too."""

    record: HarnessRecord
    """With the extent, each unit's proof, and all the diagnostics."""
    commands: Sequence[str]
    counts: Mapping[str, int]
    """The tests by outcome, also those whose names were lost."""
    built_ns: int | None
    """When its first build ended. Until then, the build may have written ignored sources."""


class HarnessRun(NamedTuple):
    command: str
    finished: Finished
    ended: bool
    """Every start of the runner reported the end of its run."""
    results: Sequence[TestResult] = ()
    failures: Sequence[TestFailure] = ()
    gaps: Sequence[NotRun] = ()
    uncompiled: Sequence[NotRun] | None = None
    """The sources that the build left out. None where nothing was built."""
    problems: Sequence[Finding] = ()
    running: Sequence[str] = ()
    """The tests that began and gave no result."""
    spared: Sequence[TestResult] = ()
    """The tests that were left out, as `TestSelection.spared` allowed."""
    widened: Sequence[str] = ()
    """Why it ran everything after all."""
    inputs: Set[str] = frozenset()
    """Files that the run read and folders that it listed, wherever they lie, or `folder/*.md`."""
    links: Mapping[str, Set[str]] = {}
    """The files that each file was seen to load, where its source does not tell."""
    reads_unseen: bool = False
    """It may have read any file of the project."""
    products: Set[str] = frozenset()
    """Files that the runner is known to write."""
    watched: Sequence[str] = ()
    """Adds to `Toolchain.watched`."""
    cannot_run: str | None = None
    """The runner itself is missing."""
    lacks: str | None = None
    """No test ran because a dependency is missing. That may be the code's fault."""
    output: str | None = None
    """What the runner said, where that is not all that it printed."""
    is_observed: bool = True
    """False where the project's own command ran and no runner reported."""
    overdue: str | None = None
    """The test for which the run was ended."""
    units: UnitsRun | None = None
    was_outdated: bool = False
    """It ran a build of other bytes, which is now removed, so it has to start again."""
    lines: Mapping[str, Set[int]] = {}
    """Those that ran of each watched file, as `proof/lines.py` tells."""


class Watch:
    """One project's part in one run. A watcher in the runner's process writes events for it.

    `proof/watching.py` tells how a watcher finds its orders, and where it writes.
    """

    orders: Mapping[str, object] = {}
    """What the watcher needs to know, such as the tests to skip."""
    shims: Mapping[str, str] = {}
    """Shell scripts by name, which stand in front of the programs of those names on PATH."""
    has_reported = False
    """A runner was seen to start."""
    is_lingering = False
    """The runner has reported its end and waits, as in watch mode. The command is then ended."""

    def variables(self, current: Mapping[str, str]) -> Mapping[str, str]:
        """The variables that load the watcher, given those that the command would have."""
        return {}

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        """Note new events, and give the results among them."""
        return ()

    def expected(self) -> int | None:
        """How many results there will be, if that is known."""
        return None

    def running(self) -> Mapping[str, str]:
        """The name of each test or file that has begun and not ended, by id."""
        return {}

    def begun(self) -> Set[str]:
        """The ids that `running` could have held so far, however briefly."""
        return frozenset()

    def read(self, run: HarnessRun) -> HarnessRun:
        """Fill in a run that has only its command and exit, also where nothing has reported."""
        return run


class Harness(ABC):
    """One runner in one project. Paths are absolute, and only `run_steps` runs its code."""

    runner: str
    family = ""
    """Runners that share their watchers, such as "python". Empty where none is watched."""
    program_words: tuple[str, ...] = ()
    """Words by which a script shows that it starts a runner of this family."""
    suffixes: tuple[str, ...]
    """Those of its language's sources."""
    shared_files: tuple[str, ...] = ()
    """The names of lockfiles and settings that count in the folders around the project too."""
    stands_for_command = False
    """It has no tests of its own, and answers for a command that no other project does."""
    nested: Sequence[Path] = ()
    """The projects of its family inside this one."""
    sees_lines = False
    """Its watchers note which lines of the changed files run."""
    changed: Set[str] = frozenset()
    """The files that the next run is to prove, beyond git's changes."""
    has_features = False
    features: Sequence[str] = ()
    """The build options that the caller turned on."""
    has_units = False
    """It proves the parts of a project one by one, such as the crates of a workspace."""
    record_type: type[HarnessRecord] = HarnessRecord
    terms = Terms(
        "project", "Run the `test` tool with execute: true (`workbench test --affected`)."
    )

    def __init__(
        self,
        context: Context,
        tree: SourceTree | None,
        root: Path,
        suite: SuiteConfig | None = None,
    ) -> None:
        self.context, self.root = context, root
        if tree:
            self.tree = tree
        self.suite = suite or SuiteConfig()
        """What the config says in place of the project's own test script."""
        self.runner = self.suite.name or self.runner
        self.candidates: Sequence[OwnCommand] = ()
        """The commands that may run its tests, outermost first."""
        self.has_plain_script = False
        """Its own script only calls the runner, so starting that plainly is no imitation."""
        self.own_command: OwnCommand | None = None
        """The one in use, which takes no arguments. None where the runner is started plainly."""

    @cached_property
    def tree(self) -> SourceTree:
        """The files as they were before the next run."""
        return SourceTree(self.context, self.root)

    def toolchain(self) -> Toolchain:
        return Toolchain("")

    def test_files(self) -> Set[str]:
        """The files that declare tests, if that is known before a run."""
        return set()

    def is_test_file(self, path: str) -> bool:
        """For a runner to override where `test_files` has much to read."""
        return path in self._test_files

    @cached_property
    def _test_files(self) -> Set[str]:
        return self.test_files()

    @cached_property
    def inner(self) -> tuple[str, ...]:
        """How the paths start in the projects inside this one."""
        return tuple(f"{each}/" for each in self.tree.project_roots if self.root in each.parents)

    def run_apart(self, files_run: Set[str]) -> tuple[str, ...]:
        """How the paths start in the nested projects that a run left to themselves."""
        starts = (f"{folder}/" for folder in self.nested)
        return tuple(start for start in starts if not any(p.startswith(start) for p in files_run))

    def test_files_at(self, path: str | Path) -> set[str]:
        """Those in a file or a folder, nested projects aside."""
        own = (file for file in self._test_files if not file.startswith(self.inner))
        return {file for file in own if f"{file}/".startswith(f"{path}/")}

    def environment(self) -> Environment:
        return Environment()

    @abstractmethod
    def plain_step(self, selection: TestSelection) -> ShellStep:
        """The runner's own command line, for a project without an `own_command`."""

    def watch(self, selection: TestSelection) -> Watch:
        """Prepare for a run. Under an `own_command`, only the watcher can apply the selection."""
        return Watch()

    def run_steps(self, selection: TestSelection, timeout: float) -> HarnessRun | None:
        """Run the tests without an `own_command`, for a runner that needs more than one step."""
        return None

    def timeout(self) -> float:
        return self.context.config.tests.timeout_seconds

    def gap_policy(self) -> GapPolicy:
        accepted = self.context.config.tests.acknowledged_gaps
        return GapPolicy(self.root, self.context.roots.project, accepted, _GAP_REMEDY)

    def binding(self, record: HarnessRecord) -> Binding | None:
        """The units of a record. None makes the project one unit, bound to all its files."""
        return None

    def depends_on(self, path: str, binding: Binding) -> bool:
        """Whether a change to this file calls for new evidence."""
        return binding.matters(path)

    def refine(self, state: ProjectState, records: Sequence[HarnessRecord]) -> ProjectState:
        """Add the runner's own checks and objections. `records` are those of `state.history`."""
        return state

    def command(self, selection: TestSelection) -> str:
        """What runs for a selection, as a person would type it."""
        if self.own_command:
            return self.own_command.typed(self.context)
        return typed(self.context, self.root, self.plain_step(selection))

    def rerun(self, test_id: str) -> str:
        """A command that runs a failed test again, with all that the project sets up for it."""
        if self.own_command and not self.own_command.runs_whole:
            return "workbench test --failed"
        return self.command(TestSelection("partial", ids=[test_id]))

    def affected(self, complete: CompleteRun) -> TestSelection:
        return everything(f"{self.runner} cannot select tests")

    def keep(self, started: float) -> None:  # noqa: B027
        """Called once a run that accounts for every test is recorded."""

    def unreached_lines(self, path: str) -> Set[int]:
        """Those that no test can have run, the spared ones included, by the run that just ended."""
        return frozenset()

    def relative(self, path: str) -> str:
        inside = f"{self.root}/"
        return path[len(inside) :] if path.startswith(inside) else os.path.relpath(path, self.root)

    def gap(self, name: str, path: str, line: int | None, reason: GapReason, detail: str) -> NotRun:
        return NotRun(name, self.root.name, path, line or 1, reason, detail, reason.severity)
