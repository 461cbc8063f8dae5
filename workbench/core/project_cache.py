"""Each project's own folder in the cache. Whatever is put there, `forget` finds and removes."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from workbench.core.file_io import write_atomically
from workbench.core.folders import cache_folder, make_private
from workbench.core.worktrees import main_checkout

PRUNE_INTERVAL_SECONDS = 86_400
MAX_UNUSED_SECONDS = 30 * 86_400
_LABEL = "project"
"""Names the project, and then its place in the main checkout if it lies in a linked worktree."""


def cache_of(root: Path) -> Path:
    """Where a project's folder is, whether or not it has been made."""
    projects, name = cache_folder() / "projects", hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    with suppress(ValueError):
        # What is cached about a project's mirror goes when the project's own folder does.
        return projects / root.relative_to(projects.resolve()).parts[0] / name
    return projects / name


def make_cache_of(root: Path) -> Path:
    """Make a project's folder ready for writing, and note that it is in use."""
    make_private(make_private(cache_folder()) / "projects")
    folder = make_private(cache_of(root))
    if (folder / _LABEL).exists():
        (folder / _LABEL).touch()
    else:
        places = filter(None, (root, main_checkout(root)))
        write_atomically(folder / _LABEL, b"\0".join(map(os.fsencode, places)))
    _prune()
    return folder


def cached_projects(folder: Path) -> Iterator[Path]:
    """The cached projects in a folder or in one of its worktrees, even where that is gone."""
    for label in cache_folder().glob(f"projects/*/{_LABEL}"):
        with suppress(FileNotFoundError):
            places = [Path(os.fsdecode(each)) for each in label.read_bytes().split(b"\0")]
            if any(place.is_relative_to(folder) for place in places):
                yield places[0]


def unlabelled_files() -> list[Path]:
    """What earlier releases cached, without saying for which project."""
    paths = (*cache_folder().glob("projects/*.*"), *cache_folder().glob("cargo/*"))
    return [path for path in paths if path.is_file()]


def _prune() -> None:
    """Once a day, remove the files, and the projects' folders, that have gone unused."""
    marker = cache_folder() / "projects" / "pruned"
    if marker.exists() and _age(marker) < PRUNE_INTERVAL_SECONDS:
        return
    marker.touch()
    for path in (*unlabelled_files(), *cache_folder().glob("projects/*/*.*")):
        with suppress(OSError):
            if _age(path) > MAX_UNUSED_SECONDS:
                path.unlink()
    for folder in marker.parent.iterdir():
        with suppress(OSError):
            if all(_age(path) > MAX_UNUSED_SECONDS for path in (folder, *folder.iterdir())):
                shutil.rmtree(folder)


def _age(path: Path) -> float:
    return time.time() - path.lstat().st_mtime
