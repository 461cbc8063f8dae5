"""The current changes of a workspace, by their paths relative to its root."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from workbench.core.git import Git
from workbench.core.roots import canonical
from workbench.core.tool import Context
from workbench.files.changes import changed_paths, contents_at


def named_paths(context: Context, root: Path, names: Sequence[str]) -> list[Path]:
    """Resolve names from the current folder, or from the workspace if only that fits."""
    paths = []
    for name in names:
        usual, within = canonical(name, context.roots.cwd), canonical(name, root)
        fits = os.path.lexists(usual) or (
            usual.is_relative_to(root) and not os.path.lexists(within)
        )
        chosen = usual if fits else within
        if not chosen.is_relative_to(root):
            context.roots.resolve(chosen, must_exist=False)
        paths.append(chosen)
    return paths


def relative_paths(root: Path, paths: Iterable[Path]) -> set[str]:
    return {os.path.relpath(path, root) for path in paths}


def uncommitted(context: Context, root: Path) -> set[str] | None:
    """git's changes. None outside a work tree, or before its first commit."""
    git = Git.enclosing(root, context.cancel)
    if git is None or git.commit() is None:
        return None
    changed = relative_paths(root, changed_paths(git))
    if "Cargo.lock" in changed and not any(contents_at(git, "HEAD", [root / "Cargo.lock"], 0)):
        changed.remove("Cargo.lock")  # cargo's own doing, in a project that commits none
    caches = tuple(
        os.path.join(os.path.dirname(p), "") for p in changed if p.endswith("/.rustc_info.json")
    )
    return {path for path in changed if not path.startswith(("target/", *caches))}


def chosen_changes(context: Context, root: Path, names: Sequence[str]) -> set[str] | None:
    """The named files, and git's changes when none are named."""
    if names:
        return relative_paths(root, named_paths(context, root, names))
    return uncommitted(context, root)
