import json
import os
from pathlib import Path

import click

from workbench.core.config_files import PROJECT_CONFIG
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import write_atomically
from workbench.core.roots import Roots, is_home
from workbench.turns.lookup import PROJECT_HOOKS
from workbench.turns.starter import STARTER_SETTINGS, has_known_project, starter_config

_EFFECT = (
    "The completion gate sends an agent back until the tests pass on its changes. "
    "The audit sends it back once if it removes, skips or weakens a test."
)


@click.command("hooks")
@click.option("--dry-run", is_flag=True, help="Print the config and write nothing.")
def command(dry_run: bool) -> None:
    """Write starter checks: linters, the test gate and the audit.

    The linters that it finds go in .pi/edit-hooks.json, and the rest in .workbench.toml. A file
    that exists is never overwritten.

    \b
    Example:
      workbench setup hooks && workbench trust
    """
    root = Roots.choose((), Path.cwd()).project
    if is_home(root):
        message = f"{root} is your home folder. Run this inside one project."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    if not (has_known_project(root) or os.path.lexists(root / PROJECT_HOOKS)):
        _tell(f"Found no manifest with a known linter in {root}. Write {PROJECT_HOOKS} by hand.")
        raise SystemExit(1)
    wrote_hooks, wrote_settings = _start_hooks(root, dry_run), _start_settings(root, dry_run)
    if wrote_hooks or wrote_settings:
        _tell("Next: review that and run `workbench trust`.")


def _start_hooks(root: Path, dry_run: bool) -> bool:
    path = root / PROJECT_HOOKS
    if os.path.lexists(path) and not dry_run:
        _tell(f"{path} exists and was left as it is. --dry-run prints a starter.")
        return False
    if not (config := starter_config(root)):
        _tell(f"Found no linter that is known here. To run one, write {path} by hand.")
        return False
    text = json.dumps(config, indent=2)
    click.echo(text)
    if not dry_run:
        _write(path, f"{text}\n")
        _tell(f"Wrote {path}.")
    return not dry_run


def _start_settings(root: Path, dry_run: bool) -> bool:
    path = root / PROJECT_CONFIG
    keys = 'tests.completion_gate = true and hooks.audit = "block"'
    if os.path.lexists(path):
        _tell(f"{path} exists and was left as it is. A new one would set {keys}.")
        return False
    if not dry_run:
        _write(path, STARTER_SETTINGS)
    _tell(f"{'Would write' if dry_run else 'Wrote'} {path} with {keys}.\n{_EFFECT}")
    return not dry_run


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, text.encode())
    except OSError as error:
        raise ToolError(Fault.STATE_UNAVAILABLE, f"{error}. Make that folder writable.") from None


def _tell(message: str) -> None:
    click.echo(message, err=True)
