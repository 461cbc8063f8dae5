"""A command group whose members are imported only when used."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from workbench.core.diagnostics import unknown_name


class ModuleGroup(click.Group):
    """A module of `package` is one command. Each of `families`, beside this file, has several."""

    def __init__(self, *args: Any, package: str, families: Sequence[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._package, self._families = package, families

    def _in_families(self) -> Iterator[tuple[str, click.Command]]:
        for name in self._families:
            yield from import_module(f".{name}", __package__).family.commands.items()

    def list_commands(self, ctx: click.Context) -> list[str]:
        from pkgutil import iter_modules

        modules = iter_modules(import_module(self._package).__path__)
        return sorted([*(module.name for module in modules), *dict(self._in_families())])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{self._package}.{cmd_name}"
        if not (cmd_name[:1].isalpha() and cmd_name.isidentifier() and find_spec(module)):
            return next((each for name, each in self._in_families() if name == cmd_name), None)
        command: click.Command = import_module(module).command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (ctx.resilient_parsing or self.get_command(ctx, args[0])):
            ctx.fail(unknown_name("command", args[0], self.list_commands(ctx)))
        return super().resolve_command(ctx, args)
