"""`evidence`: what the recorded runs prove about the files as they are now."""

from collections.abc import Iterator

from workbench.core.rendering import Line, Span
from workbench.core.response import Response
from workbench.core.tool import Context, Params, Tool
from workbench.journal.records import EvidenceReport
from workbench.proof.report import evidence_of
from workbench.runners.table import projects_at


class EvidenceArguments(Params, kw_only=True):
    path: str | None = None


def _evidence(context: Context, params: EvidenceArguments) -> Response[EvidenceReport]:
    found = projects_at(context, params.path)
    response = evidence_of(found.tree, found.projects, found.scope)
    response.diagnostics += found.notes
    return response


def _render(report: EvidenceReport) -> Iterator[Line]:
    for project in report.projects:
        is_good, is_dim = project.verdict == "proven", project.verdict == "unobserved"
        verdict = Span(
            project.verdict, "good" if is_good else "dim" if is_dim or project.excused else "error"
        )
        basis = " (affected tests)" if project.basis == "affected" else ""
        yield [Span(project.path, "path"), f" ({project.runner}): ", verdict, basis]


EVIDENCE = Tool(
    name="evidence",
    description="Whether recorded test runs prove the files as they are now. Runs nothing. "
    "Ask before reporting done.",
    params=EvidenceArguments,
    result=EvidenceReport,
    run=_evidence,
    render=_render,
    lane="search",
)
