"""`audit`: what the changes since a commit did to the tests and the checks."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from workbench.checking.auditing import audited
from workbench.checking.sources import since_commit
from workbench.checking.testing import as_recorded
from workbench.checking.trailers import with_trailers
from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, page, rest_hint
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Params, Tool
from workbench.journal.records import NOTICE_CODES, AuditFinding


class AuditParams(Params, kw_only=True):
    base: Annotated[str | None, Meta(description="Git revision. Default: HEAD.")] = None
    path: Annotated[str | None, Meta(description="Report only below this.")] = None
    max_results: MaxResults = DEFAULT_RESULTS
    offset: Offset = 0


class AuditReport(Record):
    findings: list[AuditFinding]
    total: int
    notices: list[AuditFinding] = []


def _audit(context: Context, params: AuditParams) -> Response[AuditReport]:
    scope = context.roots.resolve(params.path)
    # The whole root is compared, since a test may have moved out of the scope.
    context = replace(context, roots=replace(context.roots, own=(scope.root,)))
    change = since_commit(context, params.base).changes()[0]
    audit = audited(change)
    unrun = (notice for each in as_recorded(change).lines for notice in each.notices())
    found = with_trailers(change, [*(audit.data or ()), *unrun])
    found = [each for each in found if Path(each.path).is_relative_to(scope.path)]
    findings = [each for each in found if each.code not in NOTICE_CODES]
    notices = [each for each in found if each.code in NOTICE_CODES]
    shown = page(findings, params.offset, params.max_results)
    summary = f"{count(len(findings), 'finding')} in the changes since {params.base or 'HEAD'}"
    return Response(
        AuditReport(shown, len(findings), notices),
        summary,
        [*(each.warning for each in (*shown, *notices)), *audit.diagnostics],
        rest_hint(params.offset, len(shown), len(findings)),
        truncated=params.offset + len(shown) < len(findings),
        violated_rules=not all(each.accepted for each in findings),
    )


AUDIT = Tool(
    name="audit",
    description="Before saying that tests pass: finds tests removed, skipped or weakened, checks "
    "loosened, and calls of removed names, in the changes since a commit. Runs nothing.",
    params=AuditParams,
    result=AuditReport,
    run=_audit,
    render=lambda report: (),
)
