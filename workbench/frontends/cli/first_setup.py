"""`workbench setup` alone: connect the hosts, write and trust the checks, and try each of them."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
from msgspec.structs import replace

from workbench.checking.approval import TrustReview, inspect_file, review_trust, trust_reviewed
from workbench.checking.hooks.lookup import PROJECT_HOOKS
from workbench.core import wire
from workbench.core.config_files import PROJECT_CONFIG, load_config
from workbench.core.file_io import read_config_text
from workbench.core.rendering import Line, Span
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.frontends.cli.output import write_lines
from workbench.frontends.cli.progress import ProgressBar
from workbench.frontends.cli.trust_text import review_lines
from workbench.hosts.host import Host
from workbench.hosts.table import HOSTS, program_of
from workbench.install.setup import changes
from workbench.install.setup.changes import SettingsChange
from workbench.install.starter.checks import Check, find_checks, hook_config, with_gate
from workbench.install.starter.coverage import first_run
from workbench.install.starter.trial import TreeGuard, objections
from workbench.proof.source_tree import SourceTree
from workbench.service.workbench import Call, Workbench


def set_up(*, yes: bool) -> None:
    with Workbench(trust_all=True) as workbench, ProgressBar() as bar:
        changes.refuse_home(workbench.roots.project)
        call = Call(progress=bar.update)
        planned = workbench.perform(_Setup.planned, call)
        if planned.data and not (yes or click.confirm("Connect, trust and run these?")):
            planned.data.say("Nothing was changed.")
            sys.exit(1)
        setup = planned.data
        response = workbench.perform(lambda c: setup.carry_out(c, bar), call) if setup else planned
    if not response.ok:
        write_lines(wire.footer_lines(response), workbench.roots.cwd, sys.stderr)
    sys.exit(response.exit_code)


class _Setup:
    def __init__(self, context: Context, review: TrustReview) -> None:
        self._root, self._cwd, self._review = context.roots.project, context.roots.cwd, review
        self._tree = SourceTree(context, self._root)
        self._hosts: list[Host] = [host for host in HOSTS if program_of(host)]
        planned = (each for host in self._hosts for each in changes.plan(host, self._root))
        self._changes = list(dict.fromkeys(planned))  # two hosts share .mcp.json
        settings = read_config_text(self._root / PROJECT_CONFIG)
        self._settings = SettingsChange(
            self._root / PROJECT_CONFIG, settings or "", with_gate(settings)
        )
        has_hooks = os.path.lexists(self._root / PROJECT_HOOKS)
        self._checks = [] if has_hooks else find_checks(self._tree)

    @classmethod
    def planned(cls, context: Context) -> "Response[_Setup]":
        review = review_trust(context)
        if not (review.ok and review.data):
            return Response(
                None, "Nothing was changed: correct the config first", review.diagnostics
            )
        setup = cls(context, review.data)
        setup.say(*setup._plan())
        return Response(setup, "")

    def say(self, *lines: Line) -> None:
        write_lines(lines, self._cwd, sys.stdout)

    def _plan(self) -> Iterator[Line]:
        yield f"Agent hosts: {', '.join(host.title for host in self._hosts) or 'none is on PATH'}"
        yield from review_lines(self._review)
        if not self._review.tests:
            yield "Tests: none were found"
        for check in self._checks:
            yield ["Check in ", Span(str(check.folder), "path"), ": ", Span(check.command, "name")]
        written = [
            each.path for each in (*self._changes, self._settings) if each.before != each.after
        ]
        written += [self._root / PROJECT_HOOKS] if self._checks else []
        if written:
            yield f"Writes {', '.join(os.path.relpath(path, self._root) for path in written)}"

    def carry_out(self, context: Context, bar: ProgressBar) -> Response[None]:
        changes.apply(self._changes, self._root)
        self._write_and_trust(context, self._settings)
        context = replace(context, config=load_config(self._root)[0], trust_all=False)
        with closing(TreeGuard(self._tree)) as guard:
            left_out = [each for each in self._checks if self._fails(context, guard, each)]
            hooks = hook_config(self._root, self._checks, left_out)
            self._write_and_trust(context, SettingsChange(self._root / PROJECT_HOOKS, "", hooks))
        with closing(TreeGuard(self._tree)) as guard:
            covered = list(first_run(context, guard))
        bar.clear()
        for host in self._hosts:
            self.say(f"{host.title} is connected. When you start it here, {host.approval}.")
        if kept := dict.fromkeys(each.command for each in self._checks if each not in left_out):
            self.say(f"Each stop runs: {'; '.join(kept)}")
        self.say(*covered)
        return Response(None, "")

    def _fails(self, context: Context, guard: TreeGuard, check: Check) -> bool:
        reasons = list(objections(context, guard, check))
        where = "" if check.folder == self._root else f" in {check.folder.relative_to(self._root)}"
        self.say(*(f"Left out: {check.command}{where}. {reason}" for reason in reasons))
        return bool(reasons)

    def _write_and_trust(self, context: Context, change: SettingsChange) -> None:
        """Write a config, and trust only that and what was shown."""
        if change.before != change.after:
            changes.apply([change], self._root)
            others = [file for file in self._review.files if Path(file.path) != change.path]
            self._review.files = [*others, inspect_file(change.path, None)]
        trust_reviewed(context, self._review)
