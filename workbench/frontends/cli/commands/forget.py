import os
from functools import partial
from pathlib import Path

import click

from workbench.core.roots import canonical
from workbench.frontends.cli.oneshot import json_option
from workbench.frontends.cli.running import finish
from workbench.service.forgetting import forget
from workbench.service.workbench import Workbench


@click.command("forget")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path())
@json_option
def command(folder: str | None, as_json: bool) -> None:
    """Clear a project's records from the journal and the cache.

    Its turns, prompts, file contents, tool calls and test evidence go, and those of its worktrees.
    DIR may have been deleted already. Its trust stays. This cannot be undone.

    \b
    Example:
      workbench forget ~/code/shop
    """
    gone = canonical(folder, Path()) if folder and not os.path.exists(folder) else None
    with Workbench.opening(os.sep if gone else folder) as workbench:
        forgetting = partial(forget, folder=gone or workbench.roots.project)
        response = workbench.perform(forgetting, despite_config=True)
    finish(response, lambda data: (), workbench.roots.cwd, as_json=as_json)
