from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("def")
@click.argument("name")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """Print the whole definitions of NAME.

    \b
    Examples:
      workbench def urlsplit
      workbench def QuerySet.filter django/db
    """
    navigate("def", **options)
