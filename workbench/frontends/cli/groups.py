"""A command group whose members are the modules of a package, imported only when used."""

from importlib import import_module
from importlib.util import find_spec
from keyword import iskeyword
from typing import Any

import click

from workbench.core.diagnostics import unknown_name


class ModuleGroup(click.Group):
    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        from pkgutil import iter_modules

        modules = iter_modules(import_module(self._package).__path__)
        return sorted(module.name.rstrip("_") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{self._package}.{cmd_name}{'_' if iskeyword(cmd_name) else ''}"
        if not (cmd_name[:1].isalpha() and cmd_name.isidentifier() and find_spec(module)):
            return None
        command: click.Command = import_module(module).command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (ctx.resilient_parsing or self.get_command(ctx, args[0])):
            ctx.fail(unknown_name("command", args[0], self.list_commands(ctx)))
        return super().resolve_command(ctx, args)
