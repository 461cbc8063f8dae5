"""The options that one-shot commands share, and the command that only hands them to a tool."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from workbench.frontends.cli.running import run_tool

F = TypeVar("F", bound=Callable[..., Any])

root_option = click.option(
    "--root",
    "roots",
    multiple=True,
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="A folder that tools may reach; repeatable. Default: the git work tree, else this folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the response as JSON.")
daemon_option = click.option("--daemon", is_flag=True, help="Fail unless the daemon answers.")
path_argument = click.argument("path", required=False, type=click.Path(readable=False))


def common_options(command: F) -> F:
    """Give a command the options `roots` and `as_json`."""
    return root_option(json_option(command))


def paging_options(command: F) -> F:
    """Give a command the options `max_results` and `offset`."""
    size = click.option("-n", "--max-results", type=int, help="Show at most this many (to 10,000).")
    return size(click.option("--offset", type=int, help="Skip this many results.")(command))


def tool_command(
    name: str,
    text: str,
    *parameters: Any,
    tool: str = "",
    examples: Iterable[str] = (),
    **fixed: Any,
) -> click.Command:
    """Make the command that runs a tool with its options, and with the `fixed` arguments."""
    shown = [f"  workbench {example}" for example in examples]
    heading = "\n\n\b\nExamples:" if shown[1:] else "\n\n\b\nExample:" if shown else ""

    def run(**options: Any) -> None:
        run_tool(tool or name, **fixed, **options)

    for parameter in reversed((*parameters, common_options)):
        parameter(run)
    return click.command(name, help="\n".join([text + heading, *shown]))(run)
