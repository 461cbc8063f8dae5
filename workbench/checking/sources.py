"""The working tree and a branch as sources of a change."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from workbench.checking.change import Change, HookResults
from workbench.checking.hooks.jobs import plan
from workbench.checking.hooks.lookup import Lookup
from workbench.checking.hooks.running import run_jobs
from workbench.checking.trailers import trailers_in
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.files.changes import changed_paths, submodules
from workbench.files.committed import committed_states
from workbench.files.file_state import FileState, read_state
from workbench.journal.turn_files import FileVersions


class FilesSince:
    """Some files as they are now, beside what they held before."""

    def __init__(
        self,
        context: Context,
        before: Mapping[Path, FileState],
        moved: Sequence[Path] = (),
        trailers: Sequence[str] = (),
        since: float = 0,
    ) -> None:
        self._context, self._before, self._trailers, self._since = context, before, trailers, since
        self._moved = moved
        """Submodules at another commit. They need evidence, but others wrote their files."""

    def versions(self) -> list[FileVersions]:
        return [FileVersions(path, old, read_state(path)) for path, old in self._before.items()]

    def run_hooks(self, *, execute: bool) -> HookResults:
        lookup = Lookup(self._context)
        jobs = plan(lookup, "onStop", (path for path in self._before if not os.path.islink(path)))
        runs = list(run_jobs(self._context, jobs)) if execute else []
        return HookResults(runs, lookup.diagnostics, not lookup.unchecked and (execute or not jobs))

    def changes(self) -> Sequence[Change]:
        files = [*self._before, *self._moved]
        return [Change(self._context, self.versions(), files, None, self._trailers, self._since)]


def since_commit(context: Context, base: str | None = None) -> FilesSince:
    """The uncommitted changes, or with `base` everything since the branch left it."""
    root = context.roots.project
    git = Git.enclosing(root, context.cancel)
    if git is None:
        message = f"{root} is in no git work tree, or git is missing, so it has no list of changes."
        raise ToolError(Fault.TOOL_UNAVAILABLE, message)
    commit = branch_point(git, base) if base else git.commit()
    before: dict[Path, FileState] = {}
    moved: list[Path] = []
    for each, inner in _with_submodules(git):
        since = commit if each is git else each.commit()
        changed = [p for p in changed_paths(each, base and since) if p.is_relative_to(root)]
        before.update(committed_states(each, since, [p for p in changed if not _is_repository(p)]))
        moved += (path for path in inner if path in changed)
    trailers = trailers_in(git, f"{commit}..HEAD") if base else ()
    times = [os.lstat(path).st_ctime for path in before if os.path.lexists(path)]
    if base:  # git drops the fraction of a second.
        log = git.attempt("log", "--no-show-signature", "--format=%at", f"{commit}..HEAD")
        times += (int(time) + 1 for time in log.stdout.split())
    return FilesSince(context, dict(sorted(before.items())), moved, trailers, min(times, default=0))


def _with_submodules(git: Git) -> Iterator[tuple[Git, list[Path]]]:
    """A repository and all those checked out within it, each with its own submodules."""
    inner = [top for top in submodules(git) if _is_repository(top) and not top.is_symlink()]
    yield git, inner
    for top in inner:
        yield from _with_submodules(Git(top, git.cancel))


def _is_repository(path: Path) -> bool:
    return os.path.lexists(path / ".git")


def branch_point(git: Git, base: str) -> str:
    """Where the branch left `base`. What others added there since is not this branch's change."""
    commit = git.commit(base) or git.commit(f"origin/{base}")
    is_shallow = git.attempt("rev-parse", "--is-shallow-repository").stdout.strip() == b"true"
    name = base[:200].removeprefix("origin/")
    refspec = shlex.quote(f"{name}:refs/remotes/origin/{name}")
    fetch = f"git fetch {'--unshallow ' if is_shallow else ''}origin {refspec}"
    if commit is None:
        message = f"The base {base[:200]!r} names no commit here. Check it, or run `{fetch}`."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    if found := git.attempt("merge-base", commit, "HEAD").stdout.decode().strip():
        return found
    # A shallow clone hides HEAD's parents from git's own commands, but the commit still names them.
    header = git.attempt("cat-file", "commit", "HEAD").stdout.partition(b"\n\n")[0]
    if not is_shallow or f"\nparent {commit}".encode() in header:
        return commit
    message = f"This shallow clone lacks the commit at which the branch left {name}. Run `{fetch}`."
    raise ToolError(Fault.INVALID_ARGUMENT, message)
