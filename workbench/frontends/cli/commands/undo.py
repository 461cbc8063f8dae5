from collections.abc import Sequence

import click

from workbench.frontends.cli.oneshot import common_options
from workbench.frontends.cli.running import run_tool
from workbench.frontends.cli.turn_argument import turn_and_paths


@click.command("undo")
@click.argument("words", nargs=-1, type=click.Path(readable=False), metavar="[TURN] [PATH]...")
@click.option("--turn", type=int, help="The turn, where a PATH could be taken for one.")
@click.option("--apply", is_flag=True, help="Write the files. Without it, only show the patch.")
@common_options
def command(
    words: Sequence[str], turn: int | None, apply: bool, roots: Sequence[str], as_json: bool
) -> None:
    """Put back the files of an agent's turn or of an edit.

    A turn goes with its later retries. Without TURN, it takes the newest prompt, edit or undo that
    changed anything, so a second undo takes back the first.

    \b
    Examples:
      workbench undo
      workbench undo 12 src/cart.py --apply
    """
    turn, paths = turn_and_paths(turn, words)
    run_tool("undo", {"turn": turn, "paths": paths, "apply": apply}, roots=roots, as_json=as_json)
