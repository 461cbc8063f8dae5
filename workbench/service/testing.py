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
from workbench.proof.results import TestFailure, TestProgress, TestResult
from workbench.runners.queries import (
    CargoStep,
    Counts,
    MemberTests,
    RunSummary,
    StepName,
    cargo_pane,
)
from workbench.runners.table import projects_at
from workbench.service.workbench import Call, Workbench

__all__ = [
    "Board",
    "CargoDashboard",
    "CargoStep",
    "Counts",
    "MemberTests",
    "ProjectTests",
    "RunOrder",
    "RunSummary",
    "StepName",
    "TestFailure",
    "TestProgress",
    "TestResult",
    "Tester",
    "WorkspaceInfo",
    "failed_test_of",
    "is_told_by_the_tree",
    "step_of",
]

WorkspaceInfo = cargo_pane.WorkspaceInfo
step_of = cargo_pane.step_of

_PARTIAL = ("partial", "The last run passed, but it covered only some of the tests.")
_FAILED = ("failed", "The last run failed on these files.")
_RESTATE_THE_VERDICT = (ProofCode.NO_EVIDENCE, ProofCode.EVIDENCE_STALE)


class ProjectTests(NamedTuple):
    path: str
    runner: str
    verdict: str
    results: Sequence[TestResult]
    """The newest known result of each test."""
    failures: dict[str, TestFailure]


class CargoDashboard(NamedTuple):
    workspaces: list[WorkspaceInfo]
    workspace: WorkspaceInfo
    runs: list[RunSummary]


class Board(NamedTuple):
    verdict: str
    """That of the evidence, or "partial" where the last run passed and covered too little."""
    reason: str
    edited: set[str]
    """The files that changed after the last run began, as far as they matter here."""
    latest_runs: list[int | None]
    diagnostics: list[Diagnostic]
    projects: list[ProjectTests]
    cargo: CargoDashboard | None = None
    is_cargo_only: bool = False
    """cargo alone runs the tests, and the whole board is of its chosen workspace."""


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

    def cargo_features(self, call: Call) -> Response[list[str]]:
        def features(context: Context) -> Response[list[str]]:
            workspaces = cargo_pane.workspaces(context).data or []
            return Response([name for each in workspaces for name in each.features], "")

        return self._workbench.perform(features, call)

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
        dashboard = _dashboard(context, wanted)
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
    verdict: str = evidence.data.verdict
    reason = " ".join([each.reason for each in summaries if each.verdict == verdict][:3])
    if verdict == "proven" and summaries[1:]:
        reason = f"All {len(summaries)} projects passed on these files."
    last_runs = [_last_run(project) for project in projects]
    edited = {
        path
        for each, (started, _) in zip(summaries, last_runs, strict=True)
        for path in each.stale_files
        if _is_newer(path, started)
    }
    stale = [each for each in summaries if each.verdict == "stale"]
    if verdict == "stale" and not edited and all(each.stale_files for each in stale):
        # Older evidence has lapsed, but the last run is of these very files.
        outcomes = {ok for _, ok in last_runs}
        if False in outcomes or None not in outcomes:
            verdict, reason = _FAILED if False in outcomes else _PARTIAL
    # An edit that was undone voids no evidence, yet it outdates the findings of a run in between.
    for project, (started, _) in zip(tests, last_runs, strict=True):
        found_at = {failure.path for failure in project.failures.values()}
        for run in dashboard.runs[:1] if dashboard and is_cargo_only else ():
            found_at.update(note.path for note in run.diagnostics if note.path)
        if project.verdict != "failed":
            edited.update(path for path in found_at if _is_newer(path, started))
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
    )
    return Response(board, "")


def _last_run(project: Project) -> tuple[float, bool | None]:
    """When it began, and whether it passed. None if it neither failed nor tested anything."""
    for run in project.history.runs:
        record = run.record
        is_untested = record.proofs and not (record.proof.failed or record.passed_by_file)
        return run.started, None if record.cannot_run or is_untested else not record.proof.failed
    return 0, True


def _is_newer(path: str, moment: float) -> bool:
    try:
        return os.stat(path).st_ctime >= moment
    except OSError:
        return True


def _dashboard(context: Context, wanted: str | None) -> CargoDashboard | None:
    if not (workspaces := cargo_pane.workspaces(context).data):
        return None
    around = [each for each in workspaces if context.roots.cwd.is_relative_to(each.path)]
    current = around[-1] if around else workspaces[0]
    workspace = next((each for each in workspaces if each.path == wanted), current)
    runs = cargo_pane.recorded_runs(context, workspace.path).data or []
    return CargoDashboard(workspaces, workspace, runs)
