from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("references")
@click.argument("name")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """List every use of the identifier NAME, with its role."""
    navigate("references", **options)
