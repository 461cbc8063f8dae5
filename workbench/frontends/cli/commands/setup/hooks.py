import json
import os
from pathlib import Path

import click

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import write_atomically
from workbench.core.roots import Roots
from workbench.turns.lookup import PROJECT_HOOKS
from workbench.turns.starter import starter_config


@click.command("hooks")
@click.option("--dry-run", is_flag=True, help="Print the config and write nothing.")
def command(dry_run: bool) -> None:
    """Write a starter .pi/edit-hooks.json. It fits the manifests and linters found here.

    An existing one is never overwritten.

    \b
    Example:
      workbench setup hooks && workbench trust
    """
    root = Roots.choose((), Path.cwd()).project
    path = root / PROJECT_HOOKS
    if os.path.lexists(path) and not dry_run:
        click.echo(f"{path} exists and was left as it is. --dry-run prints a starter.", err=True)
        return
    if not (config := starter_config(root)):
        click.echo(
            f"Found no manifest with a known linter in {root}. Write {path} by hand.", err=True
        )
        raise SystemExit(1)
    text = json.dumps(config, indent=2)
    click.echo(text)
    if dry_run:
        return
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, f"{text}\n".encode())
    except OSError as error:
        raise ToolError(Fault.STATE_UNAVAILABLE, f"{error}. Make that folder writable.") from None
    click.echo(f"Wrote {path}. Next: review it and run `workbench trust`.", err=True)
