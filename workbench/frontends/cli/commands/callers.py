from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("callers")
@click.argument("name")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """List every call of NAME, the resolved ones first.

    \b
    Examples:
      workbench callers total src
      workbench callers Cart::total
    """
    navigate("callers", **options)
