from collections.abc import Iterator
from typing import Any

import click

from workbench.checking.audit_tool import AuditReport
from workbench.core.rendering import Line, Span, place
from workbench.frontends.cli.oneshot import common_options, paging_options
from workbench.frontends.cli.running import finish
from workbench.service.workbench import Workbench


@click.command("audit")
@click.argument("path", required=False)
@click.option("--base", metavar="REV", help="Audit all since the branch left this. Default: HEAD.")
@paging_options
@common_options
def command(roots: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find tests and checks that a change weakened.

    It compares the files with a commit by syntax, runs nothing, and exits 1 on a finding.

    \b
    Examples:
      workbench audit
      workbench audit --base main
    """
    with Workbench(roots) as workbench:
        response = workbench.call("audit", options)
    if response.data and not as_json:
        # The findings go to stdout, so their warnings need not follow on stderr.
        codes = {finding.code for finding in response.data.findings}
        response.diagnostics = [each for each in response.diagnostics if each.code not in codes]
    finish(response, _lines, workbench.roots.cwd, as_json=as_json)


def _lines(report: AuditReport) -> Iterator[Line]:
    for finding in report.findings:
        where = place(finding.path, finding.line)
        yield [*where, ": ", Span(finding.code, "warning"), ": ", finding.message]
