"""What the Cargo pane may read and run. Reading starts no program."""

from functools import partial
from typing import Any, NamedTuple

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.verdict import Verdict
from workbench.runners.cargo import pane as cargo
from workbench.runners.cargo.pane import WorkspaceInfo, step_of
from workbench.runners.cargo.results import Counts, MemberTests, RunSummary, Step, StepName
from workbench.service.workbench import Call, Workbench

__all__ = [
    "CargoDashboard",
    "CargoTester",
    "Counts",
    "MemberTests",
    "RunSummary",
    "Step",
    "StepName",
    "Verdict",
    "WorkspaceInfo",
    "failed_test_of",
    "step_of",
]


class CargoDashboard(NamedTuple):
    workspaces: list[WorkspaceInfo]
    workspace: WorkspaceInfo
    verdict: Verdict
    blockers: list[Diagnostic]
    runs: list[RunSummary]


class CargoTester:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench

    def dashboard(
        self, wanted: str | None, known: CargoDashboard | None, call: Call
    ) -> Response[CargoDashboard]:
        """Of the `wanted` workspace or the current one. What is `known` is not looked up again."""
        return self._workbench.perform(partial(_dashboard, wanted=wanted, known=known), call)

    def validate(self, workspace: str, call: Call, *, affected: bool = False) -> Response[Any]:
        return self._execute("rust_validation_bundle", workspace, call, affected=affected)

    def rerun_failures(self, workspace: str, call: Call) -> Response[Any]:
        return self._execute("rust_test", workspace, call, failedOnly=True)

    def build(self, workspace: str, call: Call) -> Response[Any]:
        return self._execute("rust_build", workspace, call, confirm=True)

    def _execute(self, tool: str, workspace: str, call: Call, **arguments: bool) -> Response[Any]:
        return self._workbench.call(tool, {**arguments, "path": workspace, "execute": True}, call)


def failed_test_of(diagnostic: Diagnostic) -> str | None:
    is_failure = diagnostic.code == ProofCode.TESTS_FAILED
    return diagnostic.test if is_failure and isinstance(diagnostic, Finding) else None


def _dashboard(
    context: Context, wanted: str | None, known: CargoDashboard | None
) -> Response[CargoDashboard]:
    workspaces = known.workspaces if known else cargo.workspaces(context).data
    if not workspaces:
        return Response(None, "")
    around = [each for each in workspaces if context.roots.cwd.is_relative_to(each.path)]
    current = around[-1] if around else workspaces[0]
    workspace = next((each for each in workspaces if each.path == wanted), current)
    judged = cargo.verdict(context, workspace.path)
    assert judged.data
    if known and known.verdict.latest_run == judged.data.latest_run:
        runs = known.runs
    else:
        runs = cargo.recorded_runs(context, workspace.path).data or []
    dashboard = CargoDashboard(workspaces, workspace, judged.data, judged.diagnostics, runs)
    return Response(dashboard, "")
