"""Which folder is indexed as one tree for a scope."""

import os
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.roots import Roots, Scope, git_work_tree
from workbench.core.text import is_utf8
from workbench.core.worktrees import repository_of
from workbench.files.manifests import PROJECT_MARKS
from workbench.files.walk import environment_of


def index_root(roots: Roots, scope: Scope) -> Path:
    """Choose what to index: a project's root whole, or one project of an added root."""
    if not is_utf8(str(scope.path)):
        message = f"{scope.path} has a name that is not UTF-8. Rename it."
        raise ToolError(Fault.NOT_INDEXED, message)
    if scope.root in roots.own:
        environment = environment_of(scope.path)
        if environment and scope.root in environment.parents:
            return environment
        top = git_work_tree(scope.path)
        # A worktree inside the root is left out of it, and is a tree of its own.
        is_inner = top is not None and top != scope.root and top.is_relative_to(scope.root)
        return top if top and is_inner and repository_of(top) else scope.root
    folder = scope.root
    for step in scope.path.relative_to(scope.root).parts:
        if _is_project(folder):
            return folder
        folder /= step
    return folder if _is_project(folder) else scope.root


def _is_project(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in PROJECT_MARKS)
