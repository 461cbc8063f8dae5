from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.navigation import path_argument
from workbench.frontends.cli.oneshot import camel_cased, common_options
from workbench.frontends.cli.running import run_tool


@click.command("rename")
@click.argument("name")
@click.argument("new_name")
@path_argument
@click.option(
    "--accept",
    multiple=True,
    metavar="PLACE",
    help="Also rename the doubtful uses at a path:line, or in a file or folder; repeatable.",
)
@click.option("--apply", is_flag=True, help="Write the files. Without it, only show the patch.")
@common_options
def command(roots: Sequence[str], as_json: bool, **arguments: Any) -> None:
    """Rename a definition and every use that leads to it.

    PATH picks the definition where several have that name.

    \b
    Examples:
      workbench rename Cart.total sum_of
      workbench rename Cart.total sum_of --accept templates --accept shop/pay.py:12
      workbench rename parse parse_line src/reader.py --apply
    """
    run_tool("rename", camel_cased(arguments), roots=roots, as_json=as_json)
