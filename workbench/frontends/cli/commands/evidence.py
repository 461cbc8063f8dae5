from collections.abc import Sequence

import click

from workbench.frontends.cli.oneshot import common_options
from workbench.frontends.cli.running import run_tool


@click.command("evidence")
@click.argument("path", required=False, type=click.Path())
@common_options
def command(path: str | None, roots: Sequence[str], as_json: bool) -> None:
    """Tell whether recorded test runs prove these files.

    It runs nothing, and exits 0 only for the verdict "proven".

    \b
    Examples:
      workbench evidence
      workbench evidence services/api
    """
    run_tool("evidence", {"path": path}, roots=roots, as_json=as_json)
