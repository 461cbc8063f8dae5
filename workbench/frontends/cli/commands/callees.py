from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("callees")
@click.argument("name")
@path_argument
@click.option("--depth", type=int, help="Levels of calls to follow. Default: 1.")
@navigation_options
def command(**options: Any) -> None:
    """List the calls that NAME makes."""
    navigate("callees", **options)
