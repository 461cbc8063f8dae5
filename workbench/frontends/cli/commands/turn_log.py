from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import camel_cased, common_options, paging_options
from workbench.frontends.cli.running import run_tool


@click.command("turn_log")
@click.option("--session", help="Only the turns of this agent session.")
@paging_options
@common_options
def command(roots: Sequence[str], as_json: bool, **options: Any) -> None:
    """List the agents' turns, newest first.

    \b
    Example:
      workbench turn_log -n 5
    """
    run_tool("turn_log", camel_cased(options), roots=roots, as_json=as_json)
