from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import camel_cased, common_options, paging_options
from workbench.frontends.cli.running import run_tool
from workbench.frontends.cli.turn_argument import turn_and_paths


@click.command("turn_diff")
@click.argument("words", nargs=-1, type=click.Path(readable=False), metavar="[TURN] [PATH]")
@click.option("--turn", type=int, help="The turn, where PATH could be taken for one.")
@click.option("--session", help="All that this agent session changed.")
@paging_options
@common_options
def command(
    words: Sequence[str], turn: int | None, roots: Sequence[str], as_json: bool, **options: Any
) -> None:
    """Show what an agent's turn changed.

    Without TURN, it takes the newest one that changed anything.

    \b
    Examples:
      workbench turn_diff
      workbench turn_diff 12 src
    """
    turn, paths = turn_and_paths(turn, words)
    if len(paths) > 1:
        raise click.UsageError("Give at most one PATH.")
    arguments = camel_cased(options) | {"turn": turn, "path": next(iter(paths), None)}
    run_tool("turn_diff", arguments, roots=roots, as_json=as_json)
