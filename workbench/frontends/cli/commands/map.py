from typing import Any

import click

from workbench.frontends.cli.navigation import daemon_option, navigate, path_argument
from workbench.frontends.cli.oneshot import common_options


@click.command("map")
@path_argument
@click.option("--focus", multiple=True, help="A name or a path to rank around; repeatable.")
@click.option("--budget", type=int, help="Tokens of four characters. Default: 1,500.")
@daemon_option
@common_options
def command(**options: Any) -> None:
    """Show the files and signatures that matter most.

    \b
    Examples:
      workbench map --budget 500
      workbench map --focus Cart.total
    """
    navigate("map", **options)
