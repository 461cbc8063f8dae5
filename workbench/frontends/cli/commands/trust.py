from collections.abc import Iterator

import click

from workbench.core.rendering import Line, Span
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.frontends.cli.oneshot import json_option
from workbench.frontends.cli.running import finish
from workbench.service.workbench import Workbench
from workbench.turns.approval import TrustReview, review_trust, trust_reviewed

MAX_DEFINITION_LINES = 20
_REMARKS = {"trusted": "unchanged", "untrusted": "new", "changed": "changed", "removed": "removed"}


@click.command("trust")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@click.option("--dry-run", is_flag=True, help="Print what would be trusted and record nothing.")
@json_option
def command(folder: str | None, dry_run: bool, as_json: bool) -> None:
    """Print and allow the project's hooks, .workbench.toml and test commands.

    After any of them changes, its trusted content stays in force until you run this again.

    \b
    Example:
      workbench trust --dry-run
    """

    def review_and_trust(context: Context) -> Response[TrustReview]:
        response = review_trust(context)
        if response.data and not dry_run:
            outcome = trust_reviewed(context, response.data)
            response.summary = outcome.summary
        return response

    # With `trust_all` the config is read as it stands, so a trusted one cannot be in the way.
    with Workbench.opening(folder, trust_all=True) as workbench:
        finish(workbench.perform(review_and_trust), _render, workbench.roots.cwd, as_json=as_json)


def _render(review: TrustReview) -> Iterator[Line]:
    for file in review.files:
        yield [Span(file.path, "path"), Span(f" ({_REMARKS[file.state]})", "dim")]
        for each in file.commands:
            where = "" if each.subtree == "." else f" in {each.subtree}/"
            yield [f"  {each.hook} {' '.join(each.globs)}{where}: ", Span(each.command, "name")]
        if not file.commands:
            yield from (f"  {line}" for line in (file.text or "").splitlines())
        if file.patch:
            yield [Span("  Since it was trusted:", "dim")]
            yield from (f"  {line}" for line in file.patch.splitlines())
    for test in review.tests:
        remark = f" ({_REMARKS[test.state]})" if test.task_runner else ""
        yield [
            "Tests in ",
            Span(test.folder, "path"),
            ": ",
            Span(test.command, "name"),
            Span(remark, "dim"),
        ]
        yield from (f"  {line}" for line in test.definition.splitlines()[:MAX_DEFINITION_LINES])
