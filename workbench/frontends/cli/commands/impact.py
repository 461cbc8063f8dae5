from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("impact")
@click.argument("name", required=False)
@path_argument
@click.option("--base", metavar="REV", help="Compare the working tree with this. Default: HEAD.")
@click.option("--depth", type=int, help="Levels of callers to list. Default: 3.")
@navigation_options
def command(**options: Any) -> None:
    """Show the callers and tests that a change affects.

    It starts from NAME, or else from the uncommitted changes.

    \b
    Examples:
      workbench impact
      workbench impact --base main
      workbench impact Cart.total --depth 1
    """
    navigate("impact", **options)
