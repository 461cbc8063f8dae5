from typing import Any

import click

from workbench.frontends.cli.navigation import navigate, navigation_options, path_argument


@click.command("symbols")
@click.argument("query")
@path_argument
@navigation_options
def command(**options: Any) -> None:
    """Find definitions by part of their name, best match first.

    QUERY's letters must appear in order: `gqs` finds get_query_set. With a dot or a space, it is
    matched against qualified names.
    """
    navigate("symbols", **options)
