"""The `workbench setup HOST` command, the same for every host."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from workbench.checking.hooks.lookup import PROJECT_HOOKS, global_config_path
from workbench.core import trust
from workbench.core.diagnostics import ToolError
from workbench.core.rendering import Line, Span
from workbench.frontends.cli.output import write_lines
from workbench.hosts.host import Host
from workbench.hosts.settings.launcher import launcher
from workbench.hosts.table import HOSTS
from workbench.install.setup import changes
from workbench.install.setup.predecessors import overlaps
from workbench.service.workbench import Workbench


def _setup_command(host: Host) -> click.Command:
    summary = (
        f"Connect {host.title} to this project.\n\n"
        f"Shows the change to {' and '.join(host.files)}, makes it, and keeps everything else.\n\n"
        f"\b\nExample:\n  workbench setup {host.name} --dry-run"
    )

    @click.command(host.name, help=summary)
    @click.option("--dry-run", is_flag=True, help="Show the change and write nothing.")
    @click.option("--remove", is_flag=True, help="Take workbench out again.")
    @click.option("--user-wide", is_flag=True, help="Allow it in your home folder.")
    def command(dry_run: bool, remove: bool, user_wide: bool) -> None:
        with Workbench() as workbench:
            project, cwd = workbench.roots.project, workbench.roots.cwd
        if not (remove or host.reads_home):
            changes.refuse_home(project, f" {host.title} reads these files only in a project.")
        elif not (remove or user_wide):
            changes.refuse_home(project, f" To connect {host.title} everywhere, pass --user-wide.")
        planned = changes.plan(host, project, remove=remove)
        write_lines((line for each in planned for line in changes.describe(each)), cwd, sys.stdout)
        if not dry_run:
            changes.apply(planned, project)
        if dry_run and planned:
            closing: list[Line] = ["Dry run: nothing was written."]
        elif remove and changes.launchers_in_use(host, project):
            closing = ["Hook commands of your own still run workbench. Edit those by hand."]
        else:
            state = "is not connected" if remove else "is connected"
            closing = [f"{host.title} {state}{'.' if planned else ': nothing to change.'}"]
        write_lines([*closing, *(() if remove else _advice(host, project))], cwd, sys.stdout)

    return command


def _advice(host: Host, project: Path) -> Iterator[Line]:
    for overlap in overlaps(host, project):
        yield [Span("warning", "warning"), f": {overlap}"]
    if launcher() != ["workbench"]:
        yield "The settings name this installation by its path, so run this again if it moves."
    if os.path.exists(project / PROJECT_HOOKS):
        if not _is_trusted(project / PROJECT_HOOKS):
            yield f"Next: review {PROJECT_HOOKS} and run `workbench trust`, so that it runs."
    elif not os.path.exists(global_config_path()):
        yield "For checks after each edit and turn, run `workbench setup`."
    yield f"Next: start `{host.name}` in {project}. There, {host.approval}."


def _is_trusted(config: Path) -> bool:
    try:
        version = trust.version_in_force(config)
    except ToolError:
        return False
    return version.trusted and not version.changed


family = click.Group(commands=[_setup_command(host) for host in HOSTS])
