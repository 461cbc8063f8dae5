"""What the commands that ask the index share."""

from typing import Any, NoReturn

import click

from workbench.frontends.cli.oneshot import F, camel_cased, common_options, paging_options
from workbench.frontends.cli.running import run_tool

path_argument = click.argument("path", required=False, type=click.Path(readable=False))
daemon_option = click.option("--daemon", is_flag=True, help="Fail unless the daemon answers.")


def navigation_options(command: F) -> F:
    return paging_options(daemon_option(common_options(command)))


def navigate(
    tool: str, *, roots: tuple[str, ...], as_json: bool, daemon: bool, **options: Any
) -> NoReturn:
    arguments = camel_cased(options)
    run_tool(tool, arguments, roots=roots, as_json=as_json, daemon="require" if daemon else "try")
