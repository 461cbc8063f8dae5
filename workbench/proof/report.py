"""The answers of `test` and `evidence`, for all the projects of a request."""

from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from msgspec.structs import replace

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.response import Response
from workbench.core.text import count
from workbench.journal.records import EvidenceReport, ProjectSummary
from workbench.proof.assessment import failure_findings, folded
from workbench.proof.census import NotRun
from workbench.proof.findings import GRAVITY, PREVIEW, Finding, ProofCode, has_error
from workbench.proof.project import Project
from workbench.proof.results import ProjectRun, RunRequest, TestFailure
from workbench.proof.source_tree import SourceTree

MAX_LISTED = 200
_TOLD_OF_A_GREEN_RUN = (ProofCode.CODE_NOT_COMPILED, ProofCode.TESTS_NOT_OBSERVED)


class RunReport(EvidenceReport):
    executed: bool = False
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    spared: int = 0
    """Tests that an affected run left out, since their last pass still holds."""
    failures: list[TestFailure] = []
    not_run: list[NotRun] = []
    """The gravest first, cut to a limit."""
    not_run_total: int = 0


def distinct(projects: Sequence[Project]) -> Iterator[Project]:
    """The projects but those whose tests an outer one runs. A run made meanwhile counts."""
    return (project for project in projects if not project.is_left_out)


def _is_told_by_others(summary: ProjectSummary, others: Sequence[ProjectSummary]) -> bool:
    """Whether a command that only starts other projects' tests needs no row of its own."""
    return summary.verdict == "proven" or any(
        each.verdict != "proven" and not each.excused for each in others if each is not summary
    )


def evidence_of(
    tree: SourceTree, projects: Sequence[Project], scope: Path, changed: Set[str] = frozenset()
) -> Response[EvidenceReport]:
    """What the records prove. A project that a `changed` file concerns is never excused."""
    report, diagnostics = EvidenceReport(), _none_found(projects, scope, ProofCode.NO_EVIDENCE)
    rows = {
        project: _summarise(tree, project, [] if changed else projects, None, changed)
        for project in distinct(projects)
    }
    for project, (summary, found) in rows.items():
        if not (project.delegates and _is_told_by_others(summary, [s for s, _ in rows.values()])):
            report.projects.append(summary)
            diagnostics += found
    report.add_up()
    reasons = (each.reason for each in report.projects if each.verdict == report.verdict)
    reason = next(reasons, "No project with tests was found.")
    if report.verdict == "proven":
        counted = count(sum(not each.excused for each in report.projects), "project")
        how = "The affected tests" if report.basis == "affected" else "The tests"
        reason = f"{how} of {counted} passed on these files."
    return Response(report, f"{report.verdict.capitalize()}: {reason}", diagnostics)


def preview(projects: Sequence[Project], request: RunRequest, scope: Path) -> Response[RunReport]:
    commands, diagnostics = list[str](), _none_found(projects, scope, ProofCode.ZERO_TESTS_RUN)
    report = RunReport()
    for project in distinct(projects):
        reason = project.why_it_cannot_run()
        own = project.commands(request)
        commands += (each for each in own if each not in commands)
        if not project.delegates:
            root, line = str(project.root), "; ".join(own)
            row = ProjectSummary(root, project.runner, "not run", "whole", reason or "", line)
            report.projects.append(row)
        if reason:
            diagnostics.append(
                Finding(ProofCode.PROJECT_NOT_RUN, "warning", reason, str(project.root))
            )
    diagnostics.append(PREVIEW)
    summary = f"Would run: {'; '.join(commands) or 'nothing'}"
    return Response(report, summary, diagnostics, commands=commands)


def run_all(
    tree: SourceTree, projects: Sequence[Project], request: RunRequest, scope: Path
) -> Response[RunReport]:
    report, commands = RunReport(executed=True), list[str]()
    diagnostics = _none_found(projects, scope, ProofCode.ZERO_TESTS_RUN)
    failures: list[TestFailure] = []
    for project in distinct(projects):
        run = project.run(request)
        commands += (each for each in run.commands if each not in commands)
        if project.is_left_out or (project.delegates and not run.cannot_run):
            diagnostics += run.findings
            continue
        summary, found = _summarise(tree, project, projects, run.cannot_run)
        summary.command = "; ".join(run.commands) or summary.command
        report.projects.append(summary)
        if summary.excused:
            diagnostics += found
            report.not_run += (replace(gap, severity="info") for gap in run.not_run)
            continue
        diagnostics += _run_findings(project, run)
        is_whole = not request.is_narrowed and (
            request.affected or project.root.is_relative_to(scope)
        )
        if is_whole and not (
            run.failures or run.cannot_run or run.not_reached or has_error(run.findings)
        ):
            # A green run can still leave the project unproven.
            told = (d for d in found if d.code in _TOLD_OF_A_GREEN_RUN)
            diagnostics += (each for each in told if each.severity == "warning")
            diagnostics += (each for each in found if each.severity == "error")
        failures += run.failures
        report.not_run += run.not_run
        summary.widened, summary.seconds = list(run.widened), run.seconds
        for name in ("passed", "failed", "skipped", "spared"):
            setattr(summary, name, getattr(run, name))
            setattr(report, name, getattr(report, name) + getattr(run, name))
    if request.failed and projects and not (commands or has_error(diagnostics)):
        message = "The last run had no failing test to rerun."
        raise ToolError(Fault.INVALID_ARGUMENT, message, advice="Run the tests without `failed`.")
    if request.is_narrowed and report.passed + report.failed:
        # A filter need not match in every project.
        diagnostics = [each for each in diagnostics if each.code != ProofCode.ZERO_TESTS_RUN]
    report.add_up()
    groups = folded(failures)
    report.failures, report.not_run_total = groups[:MAX_LISTED], len(report.not_run)
    report.not_run = sorted(report.not_run, key=lambda gap: GRAVITY[gap.severity])[:MAX_LISTED]
    diagnostics = [*failure_findings(failures), *dict.fromkeys(diagnostics)]
    diagnostics.sort(key=lambda each: GRAVITY[each.severity])
    truncated = max(len(groups), report.not_run_total) > MAX_LISTED
    return Response(
        report, _run_summary(report), diagnostics, commands=commands, truncated=truncated
    )


def _run_findings(project: Project, run: ProjectRun) -> Iterator[Finding]:
    yield from run.findings
    if run.cannot_run:
        yield Finding(Fault.TOOL_UNAVAILABLE.value, "error", run.cannot_run, str(project.root))
    if run.not_reached:
        yield Finding(ProofCode.PROJECT_NOT_RUN, "warning", run.not_reached, str(project.root))
    if run.widened:
        message = f"More tests of {project.root.name} ran: {'; '.join(run.widened)}."
        yield Finding(ProofCode.RUN_WIDENED, "info", message)


def _run_summary(report: RunReport) -> str:
    counts = f"{report.passed:,} passed, {report.failed:,} failed, {report.skipped:,} skipped"
    spared = f", {report.spared:,} not affected" if report.spared else ""
    verdict = "not proven" if report.verdict in ("not run", "stale") else report.verdict
    return f"{counts}{spared}: {verdict}"


def _summarise(
    tree: SourceTree,
    project: Project,
    projects: Sequence[Project],
    lack: str | None = None,
    changed: Set[str] = frozenset(),
) -> tuple[ProjectSummary, list[Diagnostic]]:
    response = project.evidence(changed)
    verdict, root = response.data, str(project.root)
    assert verdict
    summary = ProjectSummary(
        root, project.runner, verdict.state, verdict.basis, verdict.reason, project.command_line()
    )
    summary.stale_files = verdict.stale_files
    summary.latest_run = verdict.latest_run
    if response.ok or not (lack := lack or project.why_it_cannot_run()):
        return summary, response.diagnostics
    is_nested = any(e.root in project.root.parents and not e.delegates for e in projects)
    if is_nested and not any(path.startswith(f"{root}/") for path in tree.uncommitted):
        summary.verdict, summary.reason, summary.excused = "not run", lack, True
        message = f"This nested project is unchanged and cannot run here. {lack}"
        return summary, [Finding(ProofCode.PROJECT_NOT_RUN, "info", message, root)]
    return summary, [
        *response.diagnostics,
        Finding(ProofCode.PROJECT_NOT_RUN, "warning", lack, root),
    ]


def _none_found(projects: Sequence[Project], scope: Path, code: ProofCode) -> list[Diagnostic]:
    message = (
        "No project with tests was found here. Write a test, or describe the project's runner "
        "under [[tests.suites]] in .workbench.toml."
    )
    return [] if projects else [Finding(code, "error", message, str(scope))]
