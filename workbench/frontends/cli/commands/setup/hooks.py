import os
from pathlib import Path

import click

from workbench.checking.hooks.lookup import PROJECT_HOOKS
from workbench.core.config_files import PROJECT_CONFIG
from workbench.core.response import Response
from workbench.core.roots import Roots
from workbench.core.tool import Context
from workbench.install.setup import changes
from workbench.install.setup.changes import SettingsChange
from workbench.install.starter.checks import STARTER_SETTINGS, find_checks, hook_config
from workbench.install.starter.linters import LINTERS_BY_MANIFEST
from workbench.proof.source_tree import SourceTree
from workbench.runners.table import projects_at
from workbench.service.workbench import Workbench

_EFFECT = (
    "The completion gate sends an agent back until the tests pass on its changes. "
    "The audit sends it back once if it removes, skips or weakens a test."
)


@click.command("hooks")
@click.option("--dry-run", is_flag=True, help="Print the config and write nothing.")
def command(dry_run: bool) -> None:
    """Write starter checks: linters, the test gate and the audit.

    It chooses as `workbench setup` does, but runs nothing. The checks go in .pi/edit-hooks.json,
    and the rest in .workbench.toml. A file that exists is never overwritten.

    \b
    Example:
      workbench setup hooks && workbench trust
    """
    root = Roots.choose((), Path.cwd()).project
    changes.refuse_home(root)
    with Workbench() as workbench:
        found = workbench.perform(_starter, despite_config=True)
    if found.data is None and not os.path.lexists(root / PROJECT_HOOKS):
        _tell(f"Found no tests and no known manifest in {root}. Write {PROJECT_HOOKS} by hand.")
        raise SystemExit(1)
    wrote_hooks = _start_hooks(root, found.data or "", dry_run)
    wrote_settings = _start_settings(root, dry_run)
    if wrote_hooks or wrote_settings:
        _tell("Next: review that and run `workbench trust`.")


def _starter(context: Context) -> Response[str]:
    """The hook config, which may be empty. There is none where nothing could be checked."""
    tree = SourceTree(context, context.roots.project)
    text = hook_config(tree.root, find_checks(tree))
    is_known = (
        text or tree.folders_with(*LINTERS_BY_MANIFEST) or projects_at(context, tree.root).projects
    )
    return Response(text if is_known else None, "")


def _start_hooks(root: Path, text: str, dry_run: bool) -> bool:
    path = root / PROJECT_HOOKS
    if os.path.lexists(path) and not dry_run:
        _tell(f"{path} exists and was left as it is. --dry-run prints a starter.")
        return False
    if not text:
        _tell(f"Found no linter that is known here. To run one, write {path} by hand.")
        return False
    click.echo(text, nl=False)
    if not dry_run:
        changes.apply([SettingsChange(path, "", text)], root)
        _tell(f"Wrote {path}.")
    return not dry_run


def _start_settings(root: Path, dry_run: bool) -> bool:
    path = root / PROJECT_CONFIG
    keys = 'tests.completion_gate = true and hooks.audit = "block"'
    if os.path.lexists(path):
        _tell(f"{path} exists and was left as it is. A new one would set {keys}.")
        return False
    if not dry_run:
        changes.apply([SettingsChange(path, "", STARTER_SETTINGS)], root)
    _tell(f"{'Would write' if dry_run else 'Wrote'} {path} with {keys}.\n{_EFFECT}")
    return not dry_run


def _tell(message: str) -> None:
    click.echo(message, err=True)
