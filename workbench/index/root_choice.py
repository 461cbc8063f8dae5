"""Which folder is indexed as one tree for a scope."""

import os
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.roots import Roots, Scope
from workbench.core.text import is_utf8
from workbench.files.manifests import PROJECT_MARKS


def index_root(roots: Roots, scope: Scope) -> Path:
    """A project's own root, whole. An added root may hold thousands, so just the one project."""
    if not is_utf8(str(scope.path)):
        message = f"{scope.path} has a name that is not UTF-8. Rename it."
        raise ToolError(Fault.NOT_INDEXED, message)
    if scope.root in roots.own:
        return scope.root
    folder = scope.root
    for step in scope.path.relative_to(scope.root).parts:
        if _is_project(folder):
            return folder
        folder /= step
    return folder if _is_project(folder) else scope.root


def _is_project(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in PROJECT_MARKS)
