"""The data that a source names, where no run can be watched."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.proof.inert import is_inert
from workbench.proof.source_tree import SourceTree

_QUOTE = "[\"'`]"
_PART = rf"{_QUOTE}[\w./@+-]+{_QUOTE}"
_CLIMB = re.compile(rf"(?:{_QUOTE}|\}}/)(\.\.(?:/[\w./@+-]*)?)({_QUOTE}(?:\s*,\s*{_PART})*)?")
_FIRST_FOLDER = re.compile(rf"(?:{_QUOTE}|\}})(?:\.{{0,2}}/)*([\w.-]+)(?=/|{_QUOTE})")


def climbing_paths(text: str) -> list[str]:
    """Find the paths that lead upwards, as in `"../data/a.json"` or `join(here, "..", "data")`."""
    paths: set[str] = set()
    for first, rest in _CLIMB.findall(text):
        parts = [first, *re.findall(r"[\w./@+-]+", rest)]
        # What follows a path in a call need not be part of it.
        paths.update("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return sorted(paths)


def existing(paths: Iterable[str], base: str, top: str) -> Iterator[str]:
    """The files and folders below `top` that the paths lead to, without those they only pass."""
    found = {os.path.normpath(f"{base}/{path}") for path in paths}
    found = {path for path in found if path.startswith(f"{top}/") and os.path.exists(path)}
    return (
        path for path in found if not any(p.startswith(f"{path}/") for p in (*found, f"{base}/"))
    )


def prose_in_named_folders(tree: SourceTree, root: Path, sources: Iterable[str]) -> set[str]:
    """Patterns such as `pages/*.md`. Code that names a folder may read any file in it."""
    patterns: dict[str, set[str]] = {}
    for path in tree.below(root):
        relative, suffix = path.removeprefix(f"{root}/"), os.path.splitext(path)[1]
        *folders, name = relative.split("/")
        if suffix and is_inert(relative) and not name.lower().startswith(("readme", "changelog")):
            for depth, folder in enumerate(folders, 1):
                patterns.setdefault(folder, set()).add(
                    str(root.joinpath(*folders[:depth], f"*{suffix}"))
                )
    texts = map(tree.text, sources if patterns else ())
    named = {name for text in texts for name in _FIRST_FOLDER.findall(text)}
    return {each for name in named & patterns.keys() for each in patterns[name]}
