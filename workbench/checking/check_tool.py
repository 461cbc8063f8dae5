"""`check`: judge the uncommitted changes, or a branch, as a stop would."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.checking import wording
from workbench.checking.check import check
from workbench.checking.sources import since_commit
from workbench.core.diagnostics import Diagnostic
from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context, Params, Tool
from workbench.journal.records import CheckReport


class CheckParams(Params, kw_only=True):
    base: Annotated[str | None, Meta(description="All since the branch left this.")] = None
    execute: bool = False


def _check(context: Context, params: CheckParams) -> Response[CheckReport]:
    checked = check(since_commit(context, params.base), execute=params.execute)
    report, diagnostics = checked.report, checked.diagnostics
    if report.verdict == "unchecked" and not params.execute:
        message = "No hook and no test was run. Pass execute: true to run them."
        diagnostics.append(Diagnostic("PREVIEW_ONLY", "error", message))
    since = f"since {params.base}" if params.base else "and not committed"
    return Response(
        report,
        f"{report.verdict.capitalize()}: {count(len(report.files), 'file')} changed {since}",
        diagnostics,
        commands=[*(run.command for run in report.runs), *wording.test_commands(report.tests)],
        violated_rules=report.verdict not in ("proven", "unobserved"),
    )


def _render(report: CheckReport) -> Iterator[Line]:
    yield from wording.run_lines(run for run in report.runs if run.status != "passed")
    if passed := sum(run.status == "passed" for run in report.runs):
        yield f"{count(passed, 'hook run')} passed"
    yield from wording.test_lines(report.tests)


CHECK = Tool(
    name="check",
    description="Judge the uncommitted changes, or all since `base`, as a stop would: hooks, "
    "tests and audit, with one verdict. Runs hooks and tests only with execute: true.",
    params=CheckParams,
    result=CheckReport,
    run=_check,
    render=_render,
    lane="build",
    read_only=False,
    for_model=False,
)
