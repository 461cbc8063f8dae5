"""What the tools share."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.roots import canonical
from workbench.core.tool import Context, P, Tool
from workbench.runners.cargo.workspace.discovery import has_workspace
from workbench.runners.cargo.workspace.programs import cargo_missing
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

R = TypeVar("R")


def cargo_tool(
    name: str,
    description: str,
    params: type[P],
    result: type[R],
    run: Callable[[Context, P], Response[R]],
    render: Callable[[R], Iterable[Line]],
    *,
    builds: bool = False,
    needs_cargo: bool = True,
) -> Tool[P, R]:
    return Tool(
        name=name,
        description=description,
        params=params,
        result=result,
        run=run,
        render=render,
        lane="build" if builds else "search",
        read_only=not builds,
        unavailable=cargo_missing if needs_cargo else None,
        applies=has_workspace,
    )


def named_paths(context: Context, root: Path, names: Sequence[str]) -> set[str]:
    """Files by their paths from a workspace. Names start at the current folder, if that fits."""
    paths = set()
    for name in names:
        usual, within = canonical(name, context.roots.cwd), canonical(name, root)
        fits = os.path.lexists(usual) or (
            usual.is_relative_to(root) and not os.path.lexists(within)
        )
        chosen = usual if fits else within
        if not chosen.is_relative_to(root):
            context.roots.resolve(chosen, must_exist=False)
        paths.add(os.path.relpath(chosen, root))
    return paths


def chosen_changes(context: Context, files: CargoSnapshot, names: Sequence[str]) -> set[str] | None:
    """The named files, or else git's changes. None outside a work tree with a commit."""
    if names:
        return named_paths(context, files.root, names)
    return set(map(files.key, files.uncommitted)) if files.has_commit else None
