"""The commands that ask the index."""

import click

from workbench.frontends.cli.oneshot import (
    daemon_option,
    paging_options,
    path_argument,
    tool_command,
)

_PAGED = (path_argument, paging_options, daemon_option)
_BY_NAME = (click.argument("name"), *_PAGED)

_COMMANDS = [
    tool_command(
        "def",
        "Print the whole definitions of NAME.",
        *_BY_NAME,
        examples=["def urlsplit", "def QuerySet.filter django/db"],
    ),
    tool_command("outline", "List the symbols of a file or folder, with their members.", *_PAGED),
    tool_command(
        "symbols",
        "Find definitions by part of their name, best match first.\n\n"
        "QUERY's letters must appear in order: `gqs` finds get_query_set. With a dot or a space, "
        "it is matched against qualified names.",
        click.argument("query"),
        *_PAGED,
    ),
    tool_command(
        "callers",
        "List every call of NAME, the resolved ones first.",
        *_BY_NAME,
        examples=["callers total src", "callers Cart::total"],
    ),
    tool_command(
        "callees",
        "List the calls that NAME makes.",
        click.option("--depth", type=int, help="Levels of calls to follow. Default: 1."),
        *_BY_NAME,
    ),
    tool_command("references", "List every use of the identifier NAME, with its role.", *_BY_NAME),
    tool_command(
        "implementations", "List the subtypes of a type, or the overrides of a method.", *_BY_NAME
    ),
    tool_command(
        "impact",
        "Show the callers and tests that a change affects.\n\n"
        "It starts from NAME, or else from the uncommitted changes.",
        click.argument("name", required=False),
        click.option(
            "--base", metavar="REV", help="Compare the working tree with this. Default: HEAD."
        ),
        click.option("--depth", type=int, help="Levels of callers to list. Default: 3."),
        *_PAGED,
        examples=["impact", "impact --base main", "impact Cart.total --depth 1"],
    ),
    tool_command(
        "map",
        "Show the files and signatures that matter most.",
        path_argument,
        click.option("--focus", multiple=True, help="A name or a path to rank around; repeatable."),
        click.option("--budget", type=int, help="Tokens of four characters. Default: 1,500."),
        daemon_option,
        examples=["map --budget 500", "map --focus Cart.total"],
    ),
    tool_command("status", "Show the roots, the index, and the files that it skipped.", *_PAGED),
]

family = click.Group(commands=_COMMANDS)
