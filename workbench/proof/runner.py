"""What `proof` needs from a test runner. `runners/table.py` lists the runners."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Protocol

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.results import ProjectRun, RunRequest, TestFailure, TestResult, TurnStart
from workbench.proof.source_tree import SourceTree
from workbench.proof.verdict import Verdict


class Project(Protocol):
    """One folder's tests under one runner. Paths are absolute. Only `run` runs its code."""

    @property
    def root(self) -> Path: ...

    @property
    def runner(self) -> str: ...

    def depends_on(self, path: str) -> bool:
        """Whether a change to this file calls for new evidence."""

    @property
    def is_left_out(self) -> bool:
        """A project around it runs its tests, or its folder's suite runs others."""

    @property
    def delegates(self) -> bool:
        """It stands for a command whose tests all belong to the projects below it."""

    def command_line(self) -> str:
        """What runs all its tests, as a person would type it."""

    def was_unobserved_before(self, start: TurnStart) -> bool:
        """Whether the last run before a turn reported no tests."""

    def evidence(self, changed: Set[str]) -> Response[Verdict]:
        """`changed` adds to git's changes."""

    def why_it_cannot_run(self) -> str | None:
        """What this environment is known to lack, with the remedy."""

    def commands(self, request: RunRequest) -> list[str]:
        """What `run` would start."""

    def run(self, request: RunRequest, changed: Set[str]) -> ProjectRun:
        """Run the tests and record the evidence."""

    def faults_before(self, start: TurnStart) -> Set[str]:
        """The failed tests' ids, and other errors' keys, that have stood since before a turn."""

    def failed_since(self, time: float) -> Set[str]:
        """The ids of the tests that failed in any run since a time."""

    def has_tests_in(self, path: str) -> bool:
        """In a file or a folder, nested projects aside."""

    def latest_results(self) -> Sequence[TestResult]:
        """The newest known result of each test, those that did not run included."""

    def latest_failures(self) -> Sequence[TestFailure]:
        """Of the tests whose newest result is a failure."""


class Runner(Protocol):
    def __call__(self, context: Context, tree: SourceTree) -> Sequence[Project]:
        """Find this runner's projects. It runs nothing from the tree."""
