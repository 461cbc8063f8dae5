"""The commands that ask the index."""

from typing import Any

import click

from workbench.frontends.cli.oneshot import (
    F,
    common_options,
    daemon_option,
    paging_options,
    path_argument,
)
from workbench.frontends.cli.running import run_with_options

family = click.Group()


def navigation_options(command: F) -> F:
    return paging_options(daemon_option(common_options(command)))


@family.command("def")
@click.argument("name")
@path_argument
@navigation_options
def def_(**options: Any) -> None:
    """Print the whole definitions of NAME.

    \b
    Examples:
      workbench def urlsplit
      workbench def QuerySet.filter django/db
    """
    run_with_options("def", **options)


@family.command("outline")
@path_argument
@navigation_options
def outline(**options: Any) -> None:
    """List the symbols of a file or folder, with their members."""
    run_with_options("outline", **options)


@family.command("symbols")
@click.argument("query")
@path_argument
@navigation_options
def symbols(**options: Any) -> None:
    """Find definitions by part of their name, best match first.

    QUERY's letters must appear in order: `gqs` finds get_query_set. With a dot or a space, it is
    matched against qualified names.
    """
    run_with_options("symbols", **options)


@family.command("callers")
@click.argument("name")
@path_argument
@navigation_options
def callers(**options: Any) -> None:
    """List every call of NAME, the resolved ones first.

    \b
    Examples:
      workbench callers total src
      workbench callers Cart::total
    """
    run_with_options("callers", **options)


@family.command("callees")
@click.argument("name")
@path_argument
@click.option("--depth", type=int, help="Levels of calls to follow. Default: 1.")
@navigation_options
def callees(**options: Any) -> None:
    """List the calls that NAME makes."""
    run_with_options("callees", **options)


@family.command("references")
@click.argument("name")
@path_argument
@navigation_options
def references(**options: Any) -> None:
    """List every use of the identifier NAME, with its role."""
    run_with_options("references", **options)


@family.command("implementations")
@click.argument("name")
@path_argument
@navigation_options
def implementations(**options: Any) -> None:
    """List the subtypes of a type, or the overrides of a method."""
    run_with_options("implementations", **options)


@family.command("impact")
@click.argument("name", required=False)
@path_argument
@click.option("--base", metavar="REV", help="Compare the working tree with this. Default: HEAD.")
@click.option("--depth", type=int, help="Levels of callers to list. Default: 3.")
@navigation_options
def impact(**options: Any) -> None:
    """Show the callers and tests that a change affects.

    It starts from NAME, or else from the uncommitted changes.

    \b
    Examples:
      workbench impact
      workbench impact --base main
      workbench impact Cart.total --depth 1
    """
    run_with_options("impact", **options)


@family.command("map")
@path_argument
@click.option("--focus", multiple=True, help="A name or a path to rank around; repeatable.")
@click.option("--budget", type=int, help="Tokens of four characters. Default: 1,500.")
@daemon_option
@common_options
def map_(**options: Any) -> None:
    """Show the files and signatures that matter most.

    \b
    Examples:
      workbench map --budget 500
      workbench map --focus Cart.total
    """
    run_with_options("map", **options)


@family.command("status")
@path_argument
@navigation_options
def status(**options: Any) -> None:
    """Show the roots, the index, and the files that it skipped."""
    run_with_options("status", **options)
