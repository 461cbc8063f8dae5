from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import camel_cased, common_options
from workbench.frontends.cli.running import run_tool


@click.command("test")
@click.argument("path", required=False, type=click.Path())
@click.option("--affected", is_flag=True, help="Only the tests that the changes can reach.")
@click.option("--failed", is_flag=True, help="Only the tests that failed last time.")
@click.option(
    "-k", "--filter", metavar="NAME", help="Only tests that match, in the runner's syntax."
)
@click.option("--runner", metavar="NAME", help="Only the projects of this runner.")
@click.option(
    "--features", metavar="NAME", multiple=True, help="A cargo feature or Go build tag; repeatable."
)
@click.option("--timeout", "timeout_seconds", type=float, help="Seconds for each project.")
@click.option("--preview", is_flag=True, help="Only show what would run.")
@common_options
def command(roots: Sequence[str], as_json: bool, preview: bool, **options: Any) -> None:
    """Run the tests, and record what that proves.

    It covers every project at or below PATH, and names the tests that did not run.

    \b
    Examples:
      workbench test
      workbench test --affected
      workbench test tests/test_cart.py -k total
    """
    run_tool("test", {**camel_cased(options), "execute": not preview}, roots=roots, as_json=as_json)
