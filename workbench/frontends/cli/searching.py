"""The commands that search by text or by syntax."""

from typing import Any, get_args

import click

from workbench.frontends.cli.oneshot import common_options, paging_options, tool_command
from workbench.frontends.cli.running import run_tool
from workbench.search.structural.languages import LANGUAGES
from workbench.search.structural.model import Strictness

_SCAN = tool_command(
    "scan",
    "Check code against ast-grep rules, or those of sgconfig.yml.\n\n"
    "Exits 1 when a rule of severity `error` matches. Fixes are shown, never applied.",
    click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]..."),
    click.option("-r", "--rule", type=click.Path(), help="Apply this rule file alone."),
    click.option("--inline-rules", metavar="YAML", help="Apply these rules alone."),
    click.option(
        "-c", "--config", type=click.Path(), help="An sgconfig.yml. Default: the nearest."
    ),
    click.option("-g", "--glob", "globs", multiple=True, help="Include files; exclude with `!`."),
    click.option("--timeout-ms", type=int, help="Give up after this long."),
    paging_options,
    tool="ast_grep",
    examples=["scan", "scan --rule rules/no-console.yml src"],
    command="scan",
)

family = click.Group(commands=[_SCAN])


def _languages(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    return [name for name in LANGUAGES if name.startswith(typed)]


@family.command("search")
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
def search(pattern: str, kind: bool, **options: Any) -> None:
    """Find code by its syntax. In PATTERN, $A is one node and $$$A any number.

    Quote the pattern with single quotes, and put `--` before one that starts with `-`.

    \b
    Examples:
      workbench search 'console.log($$$ARGS)' src
      workbench search -l rust '$VALUE.unwrap()' -g '!tests/'
      workbench search -l python --kind lambda
    """
    options |= {"kind" if kind else "pattern": pattern}
    run_tool("ast_grep", **options)


@family.command("grep")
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
def grep(ignore_case: bool, **options: Any) -> None:
    """Find the lines that match the regular expression PATTERN. Needs ripgrep.

    Put `--` before a pattern that starts with `-`.

    \b
    Examples:
      workbench grep 'TODO|FIXME' src -t py
      workbench grep -F -- '--force'
    """
    run_tool("ripgrep", case_sensitive=not ignore_case, **options)
