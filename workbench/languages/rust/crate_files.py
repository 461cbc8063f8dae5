"""The files of a crate, found by following its `mod` declarations as rustc does."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from workbench.languages.rust.declarations import Declarations, ModuleLink

MAX_MODULES = 20_000


class CrateFile(NamedTuple):
    path: str
    folder: str
    """Where the files of its `mod name;` declarations lie."""
    names: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    guessed: bool = False
    """A macro declares it, so its name and whether it is compiled are not known from here."""
    above: tuple[str, ...] = ()
    facts: Declarations = Declarations()


def module_files(folder: str, name: str) -> tuple[str, str]:
    """The two places for the file of `mod name;`."""
    stem = os.path.join(folder, name.removeprefix("r#"))
    return f"{stem}.rs", f"{stem}/mod.rs"


def crate_files(
    start: str,
    package: str,
    files: Iterable[str],
    declared_in: Callable[[str], Declarations | None],
    guessed: bool = False,
) -> list[CrateFile]:
    """List a crate's files from `start` down, among `files`, in the folder `package`."""
    folder = own_folder(start) if guessed else os.path.dirname(start)
    waiting = [CrateFile(start, folder, guessed=guessed)]
    modules: list[CrateFile] = []
    while waiting and len(modules) < MAX_MODULES:
        visit = waiting.pop()
        if visit.path in visit.above or (facts := declared_in(visit.path)) is None:
            continue
        modules.append(visit._replace(facts=facts))
        above = (*visit.above, visit.path)
        for link in facts.links:
            conditions, guessed = visit.conditions + link.conditions, visit.guessed or link.in_macro
            for place, folder, name in _destinations(files, visit, link, package):
                names = (*visit.names, *link.modules, *([name] if name else []))
                path = os.path.normpath(place)
                waiting.append(CrateFile(path, folder, names, conditions, guessed, above))
    return modules


def own_folder(path: str) -> str:
    """Where the children of a module lie, unless it is a crate's root."""
    return os.path.dirname(path) if path.endswith("/mod.rs") else path.removesuffix(".rs")


def possible_files(link: ModuleLink, path: str) -> list[str]:
    """Where a link in the file at `path` may lead, whether or not that is a crate's root."""
    homes = dict.fromkeys((own_folder(path), os.path.dirname(path)))
    visits = (CrateFile(path, home) for home in homes)
    return [os.path.normpath(to[0]) for each in visits for to in _destinations((), each, link, "")]


def _destinations(
    files: Iterable[str], visit: CrateFile, link: ModuleLink, package: str
) -> Iterator[tuple[str, str, str | None]]:
    inline = os.path.join(visit.folder, *link.folders)
    if link.name == "*":
        listed = os.path.normpath(os.path.join(package, link.path or ""))
        for path in files:
            folder, name = os.path.split(path)
            if folder == listed and name.endswith(".rs") and name not in ("main.rs", "mod.rs"):
                yield path, own_folder(path), name[:-3].replace("-", "_")
    elif link.path is not None:
        base = inline if link.name and link.folders else os.path.dirname(visit.path)
        path = os.path.join(base, link.path)
        yield path, os.path.dirname(path), link.name
    elif link.name:
        for path in module_files(inline, link.name):
            yield path, own_folder(path), link.name
