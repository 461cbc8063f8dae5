"""Running a project's tests for the first time, and saying what the gate covers."""

from collections.abc import Iterator

from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.install.starter.trial import TreeGuard
from workbench.journal.records import ProjectSummary
from workbench.proof.findings import ProofCode
from workbench.proof.report import RunReport, run_all
from workbench.proof.results import RunRequest
from workbench.runners.table import projects_to_run

_REWRITES = (ProofCode.EVIDENCE_STALE, ProofCode.SNAPSHOT_WRITTEN)


def first_run(context: Context, guard: TreeGuard) -> Iterator[str]:
    """Run and record the tests, so that those that fail already will send no agent back."""
    with projects_to_run(context, context.roots.project) as found:
        response = run_all(found.tree, found.projects, RunRequest(), found.scope)
    report, faults = response.data, [d for d in response.diagnostics if d.severity == "error"]
    assert report
    has_rewritten = any(each.code in _REWRITES for each in response.diagnostics)
    if has_rewritten and (changes := guard.put_back(new_files_too=False)):
        yield f"The tests {changes}. A run that changes files is no proof."
    messages = (each.message.split("\n") for each in faults if each.code != ProofCode.TESTS_FAILED)
    yield from ("\n    ".join([first, *rest[-5:]]) for first, *rest in messages)
    by_command: dict[str, list[ProjectSummary]] = {}
    for project in report.projects:
        if project.passed or project.verdict == "unobserved":
            by_command.setdefault(project.command, []).append(project)
        else:
            yield f"Not covered: {project.command}, under which no test passed."
    if not context.config.tests.completion_gate:
        yield "The gate covers no tests, since tests.completion_gate is off."
    elif not by_command:
        yield "The gate covers nothing: no test ran."
    else:
        yield "The gate covers:"
        for command, projects in by_command.items():
            yield f"  {command}: {_extent(projects, report)}"


def _extent(projects: list[ProjectSummary], report: RunReport) -> str:
    seconds = f"{max(each.seconds for each in projects):.0f} s"
    total = sum(each.passed + each.failed + each.skipped for each in projects)
    if not total:
        return f"its exit code, in {seconds}. Nothing reports which tests run"
    inside = tuple(f"{each.path}/" for each in projects)
    failures = (each for each in report.failures if f"{each.path}/".startswith(inside))
    names = some(name for each in failures for name in (each.name, *each.also))
    failed = sum(each.failed for each in projects)
    return f"{count(total, 'test')} in {seconds}" + (
        f", {failed:,} failing already: {names}" if failed else ""
    )
