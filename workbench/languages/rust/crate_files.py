"""The files of a crate, found by following its `mod` declarations as rustc does."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from workbench.runners.cargo.census.facts import FileFacts, Link, Sources
from workbench.runners.cargo.workspace.metadata import Package, Target

MOST_MODULES = 20_000


class Module(NamedTuple):
    path: str
    facts: FileFacts
    names: tuple[str, ...]
    conditions: tuple[str, ...]
    guessed: bool
    """A macro declares it, so its name and whether it is compiled are not known from here."""


class _Visit(NamedTuple):
    path: str
    folder: str
    """Where the files of its `mod name;` declarations lie."""
    names: tuple[str, ...]
    conditions: tuple[str, ...]
    guessed: bool
    above: tuple[str, ...]


def target_modules(sources: Sources, package: Package, target: Target) -> list[Module]:
    root = sources.snapshot.root
    start, folder = os.path.relpath(target.src_path, root), os.path.relpath(package.folder, root)
    return modules_of(sources, start, folder)


def modules_of(sources: Sources, start: str, package: str, guessed: bool = False) -> list[Module]:
    """Paths are relative to the workspace root, and `package` is the package's folder."""
    folder = _own_folder(start) if guessed else os.path.dirname(start)
    waiting = [_Visit(start, folder, (), (), guessed, ())]
    modules: list[Module] = []
    while waiting and len(modules) < MOST_MODULES:
        visit = waiting.pop()
        if visit.path in visit.above or (facts := sources.facts(visit.path)) is None:
            continue
        modules.append(Module(visit.path, facts, visit.names, visit.conditions, visit.guessed))
        for link in facts.links:
            for path, folder, name in _destinations(sources, visit, link, package):
                names = (*visit.names, *link.modules, *([name] if name else []))
                waiting.append(
                    _Visit(
                        os.path.normpath(path),
                        folder,
                        names,
                        visit.conditions + link.conditions,
                        visit.guessed or link.in_macro,
                        (*visit.above, visit.path),
                    )
                )
    return modules


def _own_folder(path: str) -> str:
    return os.path.dirname(path) if path.endswith("/mod.rs") else path.removesuffix(".rs")


def _destinations(
    sources: Sources, visit: _Visit, link: Link, package: str
) -> Iterator[tuple[str, str, str | None]]:
    inline = os.path.join(visit.folder, *link.folders)
    if link.name == "*":
        listed = os.path.normpath(os.path.join(package, link.path or ""))
        for path in sources.snapshot.files:
            folder, name = os.path.split(path)
            if folder == listed and name.endswith(".rs") and name not in ("main.rs", "mod.rs"):
                yield path, _own_folder(path), name[:-3].replace("-", "_")
    elif link.path is not None:
        base = inline if link.name and link.folders else os.path.dirname(visit.path)
        path = os.path.join(base, link.path)
        yield path, os.path.dirname(path), link.name
    elif link.name:
        stem = os.path.join(inline, link.name.removeprefix("r#"))
        yield f"{stem}.rs", stem, link.name
        yield f"{stem}/mod.rs", stem, link.name
