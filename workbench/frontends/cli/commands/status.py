from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("status")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """Show the roots, the index, and the files that it skipped."""
    navigate("status", **options)
