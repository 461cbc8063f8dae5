from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import common_options
from workbench.frontends.cli.running import run_tool


@click.command("rewrite")
@click.argument("pattern")
@click.argument("replacement")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("-l", "--language", "--lang", metavar="NAME", help="Rewrite only this language.")
@click.option("-g", "--glob", "globs", multiple=True, help="Include files; exclude with `!`.")
@click.option("--apply", is_flag=True, help="Write the files. Without it, only show the patch.")
@common_options
def command(roots: Sequence[str], as_json: bool, **arguments: Any) -> None:
    """Replace code that matches a pattern, by its syntax.

    $A is one node and $$$A any number, in PATTERN and REPLACEMENT alike.

    \b
    Examples:
      workbench rewrite 'print($$$ARGS)' 'log.info($$$ARGS)' src
      workbench rewrite -l rust '$VALUE.unwrap()' '$VALUE?' --apply
    """
    run_tool("rewrite", arguments, roots=roots, as_json=as_json)
