"""What files held in the commits that a baseline names."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.turns.file_state import ABSENT, MOST_FILE_BYTES, UNKNOWN, FileState, state_of


class _WorkTrees:
    """Making a `Git` starts a process, which an agent's every first edit of a file would pay."""

    def __init__(self) -> None:
        self.git = cache(lambda top: Git(top, CancelToken()))

    def close(self) -> None:
        self.git.cache_clear()


def committed_states(
    context: Context, heads: Mapping[str, str | None], paths: Iterable[Path]
) -> dict[Path, FileState]:
    """A path outside every work tree is left out."""
    by_top: dict[Path, list[Path]] = {}
    for path in paths:
        if top := next((folder for folder in path.parents if str(folder) in heads), None):
            by_top.setdefault(top, []).append(path)
    states: dict[Path, FileState] = {}
    for top, files in by_top.items():
        states |= dict.fromkeys(files, ABSENT)
        if commit := heads[str(top)]:
            context.cancel.check()
            try:
                states.update(_read(context.resources.get(_WorkTrees).git(top), commit, files))
            except ToolError:
                states |= dict.fromkeys(files, UNKNOWN)
    return states


def _read(git: Git, commit: str, files: list[Path]) -> Iterator[tuple[Path, FileState]]:
    if len(files) == 1 and (state := _read_one(git, commit, files[0])):
        yield files[0], state
        return
    for path, content in git.contents_at(commit, files, MOST_FILE_BYTES):
        yield path, UNKNOWN if content is None else state_of(content)


def _read_one(git: Git, commit: str, file: Path) -> FileState | None:
    """One process in place of two, for an edit that waits on it. None where that will not do."""
    name = f"{commit}:{file.relative_to(git.top)}"
    try:
        # The blob comes whatever its size, and the file's is the best guess at that.
        if not name.isprintable() or os.stat(file).st_size > MOST_FILE_BYTES:
            return None
    except OSError:
        return None
    header, _, rest = git.output("cat-file", "--batch", stdin=name.encode()).partition(b"\n")
    if header.endswith(b" missing"):
        return ABSENT
    _, kind, size = header.split()
    return state_of(rest[:-1]) if kind == b"blob" and int(size) <= MOST_FILE_BYTES else UNKNOWN
