"""The data that a source names by climbing out of its folder, where no run can be watched."""

import os
import re
from collections.abc import Iterable, Iterator

_QUOTE = "[\"'`]"
_PART = rf"{_QUOTE}[\w./@+-]+{_QUOTE}"
_CLIMB = re.compile(rf"(?:{_QUOTE}|\}}/)(\.\.(?:/[\w./@+-]*)?)({_QUOTE}(?:\s*,\s*{_PART})*)?")


def climbing_paths(text: str) -> list[str]:
    """Both `"../data/a.json"` and the parts of `join(here, "..", "data")`."""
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
