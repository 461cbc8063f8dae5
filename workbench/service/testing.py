"""What the Tests pane may read and run. Reading runs nothing from the project."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.project import Project
from workbench.proof.report import distinct, evidence_of
from workbench.proof.results import (
    TestFailure as TestFailure,
    TestProgress as TestProgress,
    TestResult as TestResult,
)
from workbench.runners.queries import (
    CargoDashboard as CargoDashboard,
    CargoStep as CargoStep,
    Counts as Counts,
    MemberTests as MemberTests,
    RunSummary as RunSummary,
    StepName as StepName,
    dashboard_of,
    step_of as step_of,
)
from workbench.runners.table import projects_at
from workbench.service.workbench import Call, Workbench

_RESTATE_THE_VERDICT = (ProofCode.NO_EVIDENCE, ProofCode.EVIDENCE_STALE)


class ProjectTests(NamedTuple):
    path: str
    runner: str
    verdict: str
    results: Sequence[TestResult]
    """The newest known result of each test."""
    failures: dict[str, TestFailure]


class Board(NamedTuple):
    verdict: str
    """As `evidence` gives it."""
    reason: str
    edited: set[str]
    """The files that changed after the last run began, as far as they matter here."""
    latest_runs: list[int | None]
    diagnostics: list[Diagnostic]
    projects: list[ProjectTests]
    cargo: CargoDashboard | None = None
    is_cargo_only: bool = False
    """cargo alone runs the tests, and the whole board is of its chosen workspace."""
    is_partial: bool = False
    """The evidence is stale, and the last run passed on these files but covered too little."""


class RunOrder(NamedTuple):
    path: str
    runner: str | None = None
    affected: bool = False
    failed: bool = False
    ids: Sequence[str] = ()
    features: Sequence[str] = ()


class Tester:
    def __init__(self, workbench: Workbench) -> None:
        self.root = str(workbench.roots.project)
        self._workbench = workbench

    def board(self, workspace: str | None, call: Call) -> Response[Board]:
        """There is none without a project. `workspace` is the cargo workspace that is wanted."""
        return self._workbench.perform(partial(_board, wanted=workspace), call)

    def test(self, order: RunOrder, call: Call) -> Response[Any]:
        arguments = order._asdict() | {"ids": list(order.ids), "features": list(order.features)}
        return self._workbench.call("test", arguments | {"execute": True}, call)

    def validate(self, order: RunOrder, call: Call) -> Response[Any]:
        return self._cargo("rust_validation_bundle", order, call, affected=order.affected)

    def rerun_cargo_failures(self, order: RunOrder, call: Call) -> Response[Any]:
        return self._cargo("rust_test", order._replace(features=()), call, failedOnly=True)

    def build(self, order: RunOrder, call: Call) -> Response[Any]:
        return self._cargo("rust_build", order, call, confirm=True)

    def _cargo(self, tool: str, order: RunOrder, call: Call, **flags: bool) -> Response[Any]:
        arguments = {"path": order.path, "features": list(order.features) or None, "execute": True}
        return self._workbench.call(tool, arguments | flags, call)


def is_told_by_the_tree(diagnostic: Diagnostic) -> bool:
    is_skip = diagnostic.code == ProofCode.TESTS_NOT_RUN and diagnostic.severity == "info"
    return bool(failed_test_of(diagnostic)) or (is_skip and diagnostic.line is not None)


def failed_test_of(diagnostic: Diagnostic) -> str | None:
    is_failure = diagnostic.code == ProofCode.TESTS_FAILED
    return diagnostic.test if is_failure and isinstance(diagnostic, Finding) else None


def _board(context: Context, wanted: str | None) -> Response[Board]:
    found = projects_at(context, context.roots.project)
    projects, dashboard = list(distinct(found.projects)), None
    if not projects:
        return Response(None, "", found.notes)
    families = {project.harness.family for project in projects if not project.delegates}
    if "cargo" in families:
        dashboard = dashboard_of(context, wanted)
    is_cargo_only = bool(dashboard) and not any(p.harness.candidates for p in projects)
    is_cargo_only &= families == {"cargo"}
    if dashboard and is_cargo_only:
        projects = projects_at(context, dashboard.workspace.path).projects[:1]
    evidence = evidence_of(found.tree, projects, found.scope)
    assert evidence.data
    summaries = evidence.data.projects
    by_row = {(str(project.root), project.runner): project for project in projects}
    projects = [by_row[each.path, each.runner] for each in summaries]
    tests = [
        ProjectTests(
            summary.path,
            summary.runner,
            summary.verdict,
            project.latest_results(),
            {failure.id: failure for failure in project.latest_failures()},
        )
        for project, summary in zip(projects, summaries, strict=True)
    ]
    verdict = evidence.data.verdict
    reason = " ".join([each.reason for each in summaries if each.verdict == verdict][:3])
    if verdict == "proven" and summaries[1:]:
        reason = f"All {len(summaries)} projects passed on these files."
    edited: set[str] = set()
    for project, summary in zip(projects, summaries, strict=True):
        for run in project.history.runs[:1] if summary.verdict != "failed" else ():
            # An edit that was undone voids no evidence, yet it outdates a run in between.
            found_at = (note.path for note in run.record.diagnostics if note.path)
            failed_at = (failure.path for failure in project.latest_failures())
            paths = {*summary.stale_files, *found_at, *failed_at}
            edited.update(path for path in paths if _is_newer(path, run.started))
    stale = (p for p, each in zip(projects, summaries, strict=True) if each.verdict == "stale")
    notes = [*found.notes, *evidence.diagnostics]
    board = Board(
        verdict,
        reason,
        edited,
        [each.latest_run for each in summaries],
        [note for note in notes if note.code not in _RESTATE_THE_VERDICT],
        tests,
        dashboard,
        is_cargo_only,
        is_partial=verdict == "stale" and all(map(_passed_in_part, stale)),
    )
    return Response(board, "")


def _passed_in_part(project: Project) -> bool:
    """Whether the last run of a project whose evidence has lapsed passed on these very files."""
    record = project.history.runs[0].record
    has_passed = record.passed_by_file and not record.proof.failed
    return bool(has_passed) and project.history.is_current(record)


def _is_newer(path: str, moment: float) -> bool:
    try:
        return os.stat(path).st_ctime >= moment
    except OSError:
        return True
