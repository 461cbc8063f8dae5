"""`test`: run every project's tests, and record what that proves."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.config import Seconds
from workbench.core.rendering import Line, Span
from workbench.core.response import Response
from workbench.core.tool import Context, Params, Tool
from workbench.proof.report import RunReport, preview, run_all
from workbench.proof.results import RunRequest
from workbench.runners.table import projects_to_run


class TestArguments(Params, kw_only=True):
    path: str | None = None
    affected: Annotated[bool, Meta(description="Only what changes reach; still proves.")] = False
    failed: Annotated[bool, Meta(description="Only the last failures.")] = False
    filter: Annotated[str, Meta(max_length=10_000, description="Test name.")] | None = None
    ids: list[str] = []
    runner: str | None = None
    features: Annotated[list[str], Meta(description="cargo's, or Go's tags.")] = []
    execute: bool = False
    timeout_seconds: Seconds | None = None


def _test(context: Context, params: TestArguments) -> Response[RunReport]:
    to_lock = None if params.execute else set[str]()
    with projects_to_run(context, params.path, params.runner, to_lock) as found:
        request = RunRequest(
            params.affected,
            params.failed,
            params.filter,
            params.ids,
            str(found.scope),
            params.timeout_seconds,
            params.features,
        )
        if params.execute:
            response = run_all(found.tree, found.projects, request, found.scope)
        else:
            response = preview(found.projects, request, found.scope)
    response.diagnostics += found.notes
    return response


def _render(report: RunReport) -> Iterator[Line]:
    for project in report.projects if report.executed else ():
        counts = {"passed": project.passed, "failed": project.failed, "skipped": project.skipped}
        counts["not affected"] = project.spared
        text = ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
        text = text or ("exit code 0" if project.verdict == "unobserved" else "no test ran")
        yield [Span(project.path, "path"), f" ({project.runner}): {text}"]


TEST = Tool(
    name="test",
    description="Use instead of running the project's test command yourself: reports "
    "failures and tests that never ran, and records evidence. Needs execute: true.",
    params=TestArguments,
    result=RunReport,
    run=_test,
    render=_render,
    lane="build",
    read_only=False,
)
