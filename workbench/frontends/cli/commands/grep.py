from collections.abc import Sequence
from typing import Any

import click

from workbench.frontends.cli.oneshot import common_options, paging_options
from workbench.frontends.cli.running import run_tool


@click.command("grep")
@click.argument("pattern")
@click.argument("search_dir", required=False, type=click.Path(readable=False), metavar="[PATH]")
@click.option("-i", "--ignore-case", is_flag=True, help="Match upper and lower case alike.")
@click.option("-F", "--literal", is_flag=True, help="PATTERN is plain text.")
@click.option("-l", "--files-only", is_flag=True, help="List the files that match.")
@click.option(
    "-t",
    "--type",
    "file_types",
    multiple=True,
    metavar="TYPE",
    help="Only these files, such as py or '*.md'; exclude with `!`.",
)
@click.option("-C", "--context", type=int, help="Lines to show around each match.")
@paging_options
@common_options
def command(ignore_case: bool, roots: Sequence[str], as_json: bool, **options: Any) -> None:
    """Find the lines that match the regular expression PATTERN. Needs ripgrep.

    Put `--` before a pattern that starts with `-`.

    \b
    Examples:
      workbench grep 'TODO|FIXME' src -t py
      workbench grep -F -- '--force'
    """
    run_tool("ripgrep", options | {"case_sensitive": not ignore_case}, roots=roots, as_json=as_json)
