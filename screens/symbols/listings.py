"""The rows of the file tree, the finder's matches, an impact and an outline."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from workbench.core.text import count
from workbench.screens.labels import Piece, Place, label
from workbench.screens.rows import Row
from workbench.service.browsing import FoundSymbol, Impact, OutlineSymbol

MAX_UNFOLDED_FILES = 30
MAX_LEADING_SYMBOLS = 5
MAX_LEADING_FILES = 3

_CALLABLE = {"function": "fn", "method": "fn", "macro": "macro", "constructor": "fn"}
_VALUES = {"constant": "const", "variable": "var", "field": "var", "property": "var"}


class Spot(NamedTuple):
    """Somewhere to go: a file, a symbol in it, or a call in that symbol."""

    place: Place
    qualified_name: str | None = None
    called: str = ""
    is_removed: bool = False
    """It is in the last commit, and whatever now stands on its line is something else."""


def kind_tag(kind: str) -> Piece:
    if kind in _CALLABLE:
        return (f"{_CALLABLE[kind]} ", "function")
    return (f"{_VALUES[kind]} ", "constant") if kind in _VALUES else (f"{kind} ", "keyword")


def file_rows(paths: Sequence[str], root: str) -> list[Row[Spot]]:
    """Folders first. A small project starts unfolded, and so does a lone top folder."""
    prefix = os.path.join(root, "")
    steps = [path.removeprefix(prefix).split("/") for path in paths]
    steps.sort(key=_folders_first)
    lone_top = len({parts[0] for parts in steps if len(parts) > 1}) == 1
    rows: list[Row[Spot]] = []
    open_folders: list[str] = []
    for *folders, name in steps:
        for depth, folder in enumerate(folders):
            if open_folders[: depth + 1] != folders[: depth + 1]:
                unfolded = len(paths) <= MAX_UNFOLDED_FILES or (lone_top and not depth)
                text, key = partial(label, (f"{folder}/", "path")), tuple(folders[: depth + 1])
                rows.append(Row(key, text, depth=depth, fold="open" if unfolded else "closed"))
        open_folders = folders
        place = Place(prefix + "/".join((*folders, name)))
        rows.append(Row(place.path, partial(label, name), Spot(place), place, depth=len(folders)))
    return rows


def _folders_first(parts: Sequence[str]) -> list[tuple[bool, str, str]]:
    *folders, name = parts
    return [*((False, folder.lower(), folder) for folder in folders), (True, name.lower(), "")]


def match_rows(symbols: Sequence[FoundSymbol], shorten: Callable[[str], str]) -> list[Row[Spot]]:
    rows = []
    seen: Counter[object] = Counter()
    for symbol in symbols:
        seen[identity := (symbol.path, symbol.qualified_name)] += 1
        place = Place(symbol.path, symbol.line, symbol.column)
        text = partial(label, kind_tag(symbol.kind), symbol.qualified_name)
        spot, aside = Spot(place, symbol.qualified_name), (shorten(symbol.path), "muted")
        rows.append(Row((identity, seen[identity]), text, spot, place, aside))
    return rows


def found_rows(
    query: str, files: Sequence[str], symbols: Sequence[FoundSymbol], shorten: Callable[[str], str]
) -> list[Row[Spot]]:
    """Files come first for a query like a file's name. Else they follow a few symbols."""
    found_files = []
    for path in files:
        folder, name = os.path.split(shorten(path))
        text = partial(label, ("file ", "path"), name)
        found_files.append(Row(path, text, Spot(Place(path)), Place(path), (folder, "muted")))
    wanted = query.lower()
    names_a_file = "/" in query or ("." in query and any(wanted in p.lower() for p in files[:1]))
    close = [path for path in files if wanted in os.path.basename(path).lower()]
    first_files = len(files) if names_a_file else min(len(close), MAX_LEADING_FILES)
    spelt_out = sum(wanted in each.name.lower() for each in symbols[:MAX_LEADING_SYMBOLS])
    lead = 0 if names_a_file else max(spelt_out, int(not close))
    rows = match_rows(symbols, shorten)
    return [*rows[:lead], *found_files[:first_files], *rows[lead:], *found_files[first_files:]]


def impact_rows(impact: Impact) -> Iterator[Row[Spot]]:
    sections = {"changed": impact.changed, "affected": impact.affected, "tests": impact.tests}
    for title, items in sections.items():
        total = (f" {impact.totals[title]:,}", "muted")
        yield Row(title, label((title.capitalize(), "heading"), total), fold="open")
        for path, group in groupby(items, lambda item: item.path):
            own, name = list(group), os.path.basename(path)
            is_deleted = own[0].change == "removed" and not os.path.lexists(path)
            if is_deleted:
                text = label((name, "path"), (f" deleted, {count(len(own), 'symbol')}", "muted"))
                yield Row((title, path), text, depth=1, fold="closed")
            for item in own:
                place = Place(path, item.line, item.column)
                note = "".join(f" → {step}" for step in reversed(item.via))
                yield Row(
                    (title, path, item.qualified_name),
                    partial(label, item.qualified_name, (note or f" {item.change or ''}", "muted")),
                    Spot(place, item.qualified_name, is_removed=item.change == "removed"),
                    place,
                    (name, "path"),
                    depth=2 if is_deleted else 1,
                )


def outline_rows(path: str, symbols: Sequence[OutlineSymbol]) -> list[Row[OutlineSymbol]]:
    seen: Counter[str] = Counter()

    def rows(siblings: Sequence[OutlineSymbol], depth: int) -> Iterator[Row[OutlineSymbol]]:
        for symbol in siblings:
            seen[symbol.qualified_name] += 1
            yield Row(
                (symbol.qualified_name, seen[symbol.qualified_name]),
                partial(label, kind_tag(symbol.kind), symbol.name),
                symbol,
                Place(path, symbol.line, symbol.column),
                (str(symbol.line), "number"),
                depth,
                "open" if symbol.children else None,
            )
            yield from rows(symbol.children, depth + 1)

    return list(rows(symbols, 0))


def row_at(rows: Sequence[Row[OutlineSymbol]], spot: Spot) -> Row[OutlineSymbol] | None:
    """The symbol of that name nearest the line; without a name, the innermost around the line."""
    line = spot.place.line
    symbols = [(row, row.value) for row in rows if row.value]
    named = [
        (max(symbol.start_line - line, line - symbol.end_line), row)
        for row, symbol in symbols
        if symbol.qualified_name == spot.qualified_name
    ]
    if named:
        _, nearest = min(named, key=itemgetter(0))
        return nearest
    around = [row for row, symbol in symbols if symbol.start_line <= line <= symbol.end_line]
    return around[-1] if around else None
