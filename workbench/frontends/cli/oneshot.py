"""The options that one-shot commands share."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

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


def common_options(command: F) -> F:
    """Give a command the options `roots` and `as_json`."""
    return root_option(json_option(command))


def paging_options(command: F) -> F:
    """Give a command the options `max_results` and `offset`."""
    size = click.option("-n", "--max-results", type=int, help="Show at most this many (to 10,000).")
    return size(click.option("--offset", type=int, help="Skip this many results.")(command))


def camel_cased(options: Mapping[str, object]) -> dict[str, object]:
    """Give click's options their wire names."""
    return {re.sub("_(.)", lambda m: m[1].upper(), name): value for name, value in options.items()}
