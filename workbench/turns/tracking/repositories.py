"""Asking git about files that may lie in several work trees."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.git import Git
from workbench.core.roots import git_work_tree
from workbench.core.tool import Context
from workbench.files.changes import ignored_by_git
from workbench.files.file_state import own_status
from workbench.files.walk import walk


def by_work_tree(paths: Iterable[Path]) -> dict[Path | None, list[Path]]:
    top_of = cache(git_work_tree)
    groups: dict[Path | None, list[Path]] = {}
    for path in paths:
        groups.setdefault(top_of(path.parent), []).append(path)
    return groups


def branches_holding(context: Context, paths: Iterable[Path]) -> dict[str, str | None]:
    try:
        return {str(top): Git(top, context.cancel).branch() for top in by_work_tree(paths) if top}
    except ToolError:
        return {}


def ignored_among(context: Context, paths: Iterable[Path]) -> set[Path]:
    """The ignored files among these. Where the rules cannot be read, a file counts as one."""
    ignored: set[Path] = set()
    resolve = cache(os.path.realpath)
    for top, files in by_work_tree(paths).items():
        try:
            if top and not _ignores_whole_project(context, top):
                # git refuses to answer for a path beyond a symlink, and no file is there.
                own = [file for file in files if resolve(file.parent) == str(file.parent)]
                ignored |= ignored_by_git(Git(top, context.cancel), own)
            else:
                ignored |= _hidden_from_walk(context, files)
        except ToolError:
            ignored.update(files)
    return ignored


def refusals_of_git(context: Context, paths: Iterable[Path]) -> Iterator[Diagnostic]:
    """Why git will not read the work trees of these files, as when another user owns one."""
    for top in filter(None, by_work_tree(paths)):
        try:
            Git(top, context.cancel).output("rev-parse", "--git-dir")
        except ToolError as error:
            yield error.diagnostic


def _ignores_whole_project(context: Context, top: Path) -> bool:
    """Whether a repository ignores the project, as one of dotfiles does. It then has no say."""
    project = context.roots.project
    return top in project.parents and bool(ignored_by_git(Git(top, context.cancel), [project]))


def _hidden_from_walk(context: Context, files: list[Path]) -> set[Path]:
    by_root: dict[Path, list[Path]] = {}
    for file in filter(own_status, filter(Path.is_file, files)):
        root = next((root for root in context.roots.own if file.is_relative_to(root)), file.parent)
        by_root.setdefault(root, []).append(file)
    hidden = set()
    for root, own in by_root.items():
        listing = walk(root, Path(os.path.commonpath(own)), cancel=context.cancel)
        hidden |= {f for f in own if str(f) not in listing.files and not f.is_symlink()}
    return hidden
