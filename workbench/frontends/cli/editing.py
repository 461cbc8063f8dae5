"""The commands that change files, and those that show what turns changed."""

import re
from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import (
    common_options,
    paging_options,
    path_argument,
    tool_command,
)
from workbench.frontends.cli.running import run_tool

apply_option = click.option(
    "--apply", is_flag=True, help="Write the files. Without it, only show the patch."
)
_REWRITE = tool_command(
    "rewrite",
    "Replace code that matches a pattern, by its syntax.\n\n"
    "$A is one node and $$$A any number, in PATTERN and REPLACEMENT alike.",
    click.argument("pattern"),
    click.argument("replacement"),
    click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]..."),
    click.option("-l", "--language", "--lang", metavar="NAME", help="Rewrite only this language."),
    click.option("-g", "--glob", "globs", multiple=True, help="Include files; exclude with `!`."),
    apply_option,
    examples=[
        "rewrite 'print($$$ARGS)' 'log.info($$$ARGS)' src",
        "rewrite -l rust '$VALUE.unwrap()' '$VALUE?' --apply",
    ],
)
_RENAME = tool_command(
    "rename",
    "Rename a definition and every use that leads to it.\n\n"
    "PATH picks the definition where several have that name.",
    click.argument("name"),
    click.argument("new_name"),
    path_argument,
    click.option(
        "--accept",
        multiple=True,
        metavar="PLACE",
        help="Also rename the doubtful uses at a path:line, or in a file or folder; repeatable.",
    ),
    apply_option,
    examples=[
        "rename Cart.total sum_of",
        "rename Cart.total sum_of --accept templates --accept shop/pay.py:12",
        "rename parse parse_line src/reader.py --apply",
    ],
)
_TURN_LOG = tool_command(
    "turn_log",
    "List the agents' turns, newest first.",
    click.option("--session", help="Only the turns of this agent session."),
    paging_options,
    examples=["turn_log -n 5"],
)

family = click.Group(commands=[_REWRITE, _RENAME, _TURN_LOG])


@family.command("undo")
@click.argument("words", nargs=-1, type=click.Path(readable=False), metavar="[TURN] [PATH]...")
@click.option("--turn", type=int, help="The turn, where a PATH could be taken for one.")
@apply_option
@common_options
def undo(words: Sequence[str], turn: int | None, **options: Any) -> None:
    """Put back the files of an agent's turn or of an edit.

    A turn goes with its later retries. Without TURN, it takes the newest prompt, edit or undo that
    changed anything, so a second undo takes back the first.

    \b
    Examples:
      workbench undo
      workbench undo 12 src/cart.py --apply
    """
    turn, paths = _turn_and_paths(turn, words)
    run_tool("undo", turn=turn, paths=paths, **options)


@family.command("note")
@click.argument("place", metavar="PATH:LINE[-LINE]")
@click.argument("text")
@click.option("--session", help="The agent to tell. By default, the last to change the file.")
@common_options
def note(place: str, **options: Any) -> None:
    """Send a remark on some lines to an agent.

    It arrives once, with the code quoted, at the agent's next tool call, stop or prompt.

    \b
    Example:
      workbench note src/cart.py:12-14 'Keep the old rounding.'
    """
    found = re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", place, re.DOTALL)
    if not found:
        raise click.UsageError("Give the place as PATH:LINE or PATH:LINE-LINE.")
    path, first, last = found.groups()
    run_tool("note", path=path, line=int(first), end_line=int(last or first), **options)


@family.command("turn_diff")
@click.argument("words", nargs=-1, type=click.Path(readable=False), metavar="[TURN] [PATH]")
@click.option("--turn", type=int, help="The turn, where PATH could be taken for one.")
@click.option("--session", help="All that this agent session changed.")
@paging_options
@common_options
def turn_diff(words: Sequence[str], turn: int | None, **options: Any) -> None:
    """Show what an agent's turn changed.

    Without TURN, it takes the newest one that changed anything.

    \b
    Examples:
      workbench turn_diff
      workbench turn_diff 12 src
    """
    turn, paths = _turn_and_paths(turn, words)
    if len(paths) > 1:
        raise click.UsageError("Give at most one PATH.")
    run_tool("turn_diff", turn=turn, path=next(iter(paths), None), **options)


def _turn_and_paths(turn: int | None, words: Sequence[str]) -> tuple[int | None, list[str]]:
    """Part the turn from the paths: it is a number in front, unless `--turn` has named one."""
    if turn is None and words and words[0].isdecimal() and len(words[0]) < 19:
        return int(words[0]), list(words[1:])
    return turn, list(words)
