"""The top-level command."""

import os
import sys
from pathlib import Path

import click

from workbench import __version__
from workbench.core.diagnostics import ToolError
from workbench.core.rendering import diagnostic_line
from workbench.frontends.cli.groups import ModuleGroup
from workbench.frontends.cli.output import write_lines
from workbench.frontends.signals import exit_on_signals


@click.group(
    "workbench",
    cls=ModuleGroup,
    package="workbench.frontends.cli.commands",
    families=["navigation", "proving", "editing", "searching"],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="workbench")
@click.pass_context
def group(context: click.Context) -> None:
    """Search and navigate code, run edit hooks and validate cargo workspaces.

    With no command, open the terminal UI. Commands exit 0 for a good verdict, 1 for a bad verdict
    or nothing found, and 2 for a request that could not be carried out.
    """
    if context.invoked_subcommand is None:
        from workbench.frontends.cli.commands.ui import command

        context.invoke(command)


def main() -> None:
    exit_on_signals()
    try:
        group(prog_name="workbench")
    except ToolError as error:
        write_lines([diagnostic_line(error.diagnostic)], Path(os.sep), sys.stderr)
        sys.exit(2)
