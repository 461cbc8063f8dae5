"""What files held in the commits that a baseline names."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import ToolError
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.files.changes import contents_at
from workbench.files.file_state import ABSENT, MAX_FILE_BYTES, UNKNOWN, FileState, state_of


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
    for path, content in contents_at(git, commit, files, MAX_FILE_BYTES):
        yield path, UNKNOWN if content is None else state_of(content)
