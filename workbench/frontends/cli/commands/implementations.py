from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("implementations")
@click.argument("name")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """List the subtypes of a type, or the overrides of a method."""
    navigate("implementations", **options)
