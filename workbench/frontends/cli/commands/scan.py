from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import camel_cased, common_options, paging_options
from workbench.frontends.cli.running import run_tool


@click.command("scan")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("-r", "--rule", type=click.Path(), help="Apply this rule file alone.")
@click.option("--inline-rules", metavar="YAML", help="Apply these rules alone.")
@click.option("-c", "--config", type=click.Path(), help="An sgconfig.yml. Default: the nearest.")
@click.option("-g", "--glob", "globs", multiple=True, help="Include files; exclude with `!`.")
@click.option("--timeout-ms", type=int, help="Give up after this long.")
@paging_options
@common_options
def command(roots: Sequence[str], as_json: bool, **options: Any) -> None:
    """Check code against ast-grep rules, or those of sgconfig.yml.

    Exits 1 when a rule of severity `error` matches. Fixes are shown, never applied.

    \b
    Examples:
      workbench scan
      workbench scan --rule rules/no-console.yml src
    """
    options["command"] = "scan"
    run_tool("ast_grep", camel_cased(options), roots=roots, as_json=as_json)
