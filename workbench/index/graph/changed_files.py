"""The files that differ from a commit, in a repository and in those within it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.git import Git
from workbench.files.changes import changed_paths, contents_at
from workbench.index.indexing.reading import MAX_SOURCE_BYTES
from workbench.index.view import View
from workbench.languages.table import language_of

MAX_FILES_PER_READ = 25


class FileSinceCommit(NamedTuple):
    path: str
    before: bytes | None
    """Empty for a new source file, and None for a file that is no source."""


def changed_files(view: View, base: str | None) -> Iterator[FileSinceCommit]:
    git = Git.enclosing(Path(view.scope), view.context.cancel)
    if git is None:
        message = f"{view.scope} is in no git work tree, or git is missing. Pass `name` instead."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    commit = git.commit(base or "HEAD")
    if base and commit is None:
        raise ToolError(Fault.INVALID_ARGUMENT, f"`base` {base!r} names no commit. Check it.")
    yield from _changed_since(view, git, commit)
    for top in sorted(filter(view.holds, view.tree.layout.repositories - {str(git.top)})):
        inner = Git(Path(top), view.context.cancel)
        recorded = _recorded_commit(git, commit, inner) if commit else None
        if inner.attempt("rev-parse", "--git-dir").exit_code == 0:
            yield from _changed_since(view, inner, recorded or inner.commit())


def _recorded_commit(outer: Git, commit: str, submodule: Git) -> str | None:
    entry = f"{commit}:{submodule.top.relative_to(outer.top)}"
    name = outer.attempt("rev-parse", "--verify", "--quiet", entry).stdout.decode().strip()
    return submodule.commit(name) if name else None


def _changed_since(view: View, git: Git, commit: str | None) -> Iterator[FileSinceCommit]:
    changed = [path for path in changed_paths(git, commit) if view.holds(str(path))]
    sources = [path for path in changed if language_of(str(path))]
    for path in changed:
        if not (language_of(str(path)) or path.is_dir()):
            yield FileSinceCommit(str(path), None)
    for start in range(0, len(sources), MAX_FILES_PER_READ):
        batch = sources[start : start + MAX_FILES_PER_READ]
        contents = dict(contents_at(git, commit, batch, MAX_SOURCE_BYTES)) if commit else {}
        yield from (FileSinceCommit(str(path), contents.get(path) or b"") for path in batch)
