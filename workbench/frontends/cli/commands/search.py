from collections.abc import Sequence
from typing import Any, get_args

import click

from workbench.frontends.cli.oneshot import camel_cased, common_options, paging_options
from workbench.frontends.cli.running import run_tool
from workbench.search.structural.languages import LANGUAGES
from workbench.search.structural.model import Strictness


def _languages(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    return [name for name in LANGUAGES if name.startswith(typed)]


@click.command("search")
@click.argument("pattern")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option(
    "-l",
    "--language",
    "--lang",
    metavar="NAME",
    shell_complete=_languages,
    help="Search only this language. Default: each file's own.",
)
@click.option("-k", "--kind", is_flag=True, help="PATTERN is a node kind, such as `call`.")
@click.option("--selector", metavar="KIND", help="Match only this node of the pattern.")
@click.option("--strictness", type=click.Choice(get_args(Strictness)), help="Default: smart.")
@click.option("-g", "--glob", "globs", multiple=True, help="Include files; exclude with `!`.")
@click.option("-C", "--context", type=int, help="Lines to show around each match.")
@click.option("-B", "--before", type=int, help="Lines to show before each match.")
@click.option("-A", "--after", type=int, help="Lines to show after each match.")
@click.option("-c", "--config", type=click.Path(), help="An sgconfig.yml. Default: the nearest.")
@click.option("--timeout-ms", type=int, help="Give up after this long.")
@paging_options
@common_options
def command(pattern: str, kind: bool, roots: Sequence[str], as_json: bool, **options: Any) -> None:
    """Find code by its syntax. In PATTERN, $A is one node and $$$A any number.

    Quote the pattern with single quotes, and put `--` before one that starts with `-`.

    \b
    Examples:
      workbench search 'console.log($$$ARGS)' src
      workbench search -l rust '$VALUE.unwrap()' -g '!tests/'
      workbench search -l python --kind lambda
    """
    options |= {"kind" if kind else "pattern": pattern}
    run_tool("ast_grep", camel_cased(options), roots=roots, as_json=as_json)
