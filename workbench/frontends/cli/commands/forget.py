import click

from workbench.frontends.cli.oneshot import json_option
from workbench.frontends.cli.running import finish
from workbench.service.workbench import Workbench
from workbench.turns.timeline import forget


@click.command("forget")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@json_option
def command(folder: str | None, as_json: bool) -> None:
    """Clear a project's records from the journal.

    Its turns, prompts, file contents, tool calls and test evidence go, and those of its worktrees.
    Its trust stays. This cannot be undone.

    \b
    Example:
      workbench forget ~/code/shop
    """
    with Workbench.opening(folder) as workbench:
        response = workbench.perform(forget, despite_config=True)
    finish(response, lambda data: (), workbench.roots.cwd, as_json=as_json)
