"""Walking a root, and recording what would have to change for the walk to come out differently."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from workbench.core.cancel import CancelToken
from workbench.core.roots import git_work_tree
from workbench.core.text import is_utf8, printable
from workbench.core.worktrees import git_folder
from workbench.files import ignore_rules
from workbench.files.manifests import is_manifest
from workbench.files.stamps import ABSENT, Status, current_signature, lasting_signature
from workbench.files.walk import lies_in, walk


class TreeLayout(msgspec.Struct):
    """While these signatures hold, a walk would list the same files."""

    folders: dict[str, int] = {}
    ignore_files: dict[str, int] = {}
    outer_rules: dict[str, int] = {}
    """Files that bear on what is ignored, in places that are not watched."""
    manifests: set[str] = set()
    repositories: set[str] = set()
    symlinks: dict[str, str] = {}
    """With their canonical targets."""
    unreadable: dict[str, str] = {}
    set_apart: set[str] = set()

    def holds(self) -> bool:
        signatures = (self.outer_rules, self.ignore_files, self.folders)
        return bool(self.folders) and all(map(are_unchanged, signatures))

    def drop(self, scope: str) -> None:
        """Forget a file or a folder, with all that lies in it."""
        is_folder = scope in self.folders

        def inside(paths: Mapping[str, object] | set[str]) -> list[str]:
            return [path for path in paths if lies_in(scope, path)] if is_folder else [scope]

        for table in (self.folders, self.ignore_files, self.symlinks, self.unreadable):
            for path in inside(table):
                table.pop(path, None)
        for paths in (self.manifests, self.repositories, self.set_apart):
            paths.difference_update(inside(paths))

    def add(self, part: "TreeLayout") -> None:
        for field in self.__struct_fields__:
            getattr(self, field).update(getattr(part, field))


class TrackedIgnored(msgspec.Struct):
    """Files that git tracks although one of its ignore rules matches them."""

    files: set[str] = set()
    git_indexes: dict[str, int] | None = None
    """While these signatures hold, so does the list. None once an ignore rule may have changed."""


def are_unchanged(signatures: Mapping[str, int]) -> bool:
    return all(current_signature(path) == signature for path, signature in signatures.items())


def scan_tree(
    root: str, scope: str, cancel: CancelToken, as_of_ns: int = 0, without: Iterable[str] = ()
) -> tuple[TreeLayout, dict[str, Status]]:
    """The layout of a part of a root, and its files. What changed after `as_of_ns` never holds."""
    started = as_of_ns or time.time_ns()
    listing = walk(Path(root), Path(scope), cancel=cancel, without=without)
    outer_rules = list(ignore_rules.rules_above(Path(root))) if scope == root else []
    for top in listing.repositories:
        outer_rules += ignore_rules.rules_of_repository(Path(top))
    outer_rules += filter(os.path.islink, listing.ignore_files)
    outer_rules += (f"{folder}/.git" for folder in listing.set_apart)
    layout = TreeLayout(
        folders={path: lasting_signature(s, started) for path, s in listing.folders.items()},
        ignore_files=_signatures(listing.ignore_files, started),
        outer_rules=_signatures(outer_rules, started),
        manifests=set(filter(is_manifest, listing.files)),
        repositories=set(listing.repositories),
        symlinks={path: printable(os.path.realpath(path)) for path in listing.symlinks},
        unreadable={
            printable(path): reason
            for path, reason in listing.unreadable.items()
            if os.path.isdir(path) or not os.path.lexists(path) or not is_utf8(path)
        },
        set_apart=set(listing.set_apart),
    )
    return layout, listing.files


def find_tracked_ignored(root: str, layout: TreeLayout, cancel: CancelToken) -> TrackedIgnored:
    started = time.time_ns()
    tops = {*map(Path, layout.repositories), *filter(None, [git_work_tree(Path(root))])}
    indexes = {top: str(git_folder(top) / "index") for top in tops}
    found = TrackedIgnored(git_indexes=_signatures(list(indexes.values()), started))
    for top, index in indexes.items():
        if os.path.isfile(index):
            paths = ignore_rules.tracked_though_ignored(top, cancel)
            found.files.update(path for path in paths if lies_in(root, path) and is_utf8(path))
    return found


def _signatures(paths: list[str], read_at_ns: int) -> dict[str, int]:
    signatures = {}
    for path in filter(is_utf8, paths):
        try:
            signatures[path] = lasting_signature(os.stat(path), read_at_ns)
        except OSError:
            signatures[path] = ABSENT
    return signatures
