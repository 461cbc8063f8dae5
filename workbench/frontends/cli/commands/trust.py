import click

from workbench.checking.approval import TrustReview, review_trust, trust_reviewed
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.frontends.cli.oneshot import json_option
from workbench.frontends.cli.running import finish
from workbench.frontends.cli.trust_text import review_lines
from workbench.service.workbench import Workbench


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
        finish(
            workbench.perform(review_and_trust), review_lines, workbench.roots.cwd, as_json=as_json
        )
