from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("outline")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """List the symbols of a file or folder, with their members."""
    navigate("outline", **options)
