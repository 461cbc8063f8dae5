"""Comparing a work tree with its commits: the one finder of changes and the one reader of blobs."""

import io
import os
import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from workbench.core import process
from workbench.core.git import Git
from workbench.core.text import is_utf8
from workbench.files.walk import walk

MAX_BYTES_PER_READ = 32 * 1024 * 1024


def changed_paths(git: Git, base: str | None = None) -> list[Path]:
    """Every file that differs from HEAD: staged or not, untracked, or deleted.

    With the commit `base`, also those that differ between it and HEAD.
    """
    options = ("--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    status = git.output("status", "--porcelain", "-z", *options, if_slow=_refusing_endless(git))
    names = [entry[3:] for entry in status.split(b"\0")]
    if base:
        committed = git.output("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, "HEAD")
        names += committed.split(b"\0")
    return git.paths(names)


def _refusing_endless(git: Git) -> Callable[[], object]:
    """Refuse an ignore file that is a FIFO, on which git would wait for ever."""
    return partial(walk, git.top, cancel=git.cancel)


class Blob(NamedTuple):
    path: Path
    mode: int
    """git's: 0o100644, 0o100755, 0o120000 for a symlink, and others for what is no file."""
    content: bytes | None


def blobs_at(git: Git, commit: str, files: Sequence[Path], max_bytes: int) -> Iterator[Blob]:
    """Each file that the commit has. One over `max_bytes`, or that is no blob, has no content."""
    for batch in process.argument_batches([str(file.relative_to(git.top)) for file in files]):
        waiting: list[tuple[Blob, bytes]] = []
        waiting_bytes = 0
        for entry in git.output("ls-tree", "-z", "-l", commit, "--", *batch).split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, kind, object_name, size = facts.split()
            blob = Blob(git.path(name), int(mode, 8), None)
            if kind != b"blob" or not size.isdigit() or int(size) > max_bytes:
                yield blob
                continue
            waiting.append((blob, object_name))
            waiting_bytes += int(size)
            if waiting_bytes > MAX_BYTES_PER_READ:
                yield from _filled(git, waiting)
                waiting, waiting_bytes = [], 0
        yield from _filled(git, waiting)


def contents_at(
    git: Git, commit: str, files: Sequence[Path], max_bytes: int
) -> Iterator[tuple[Path, bytes | None]]:
    return ((blob.path, blob.content) for blob in blobs_at(git, commit, files, max_bytes))


def _filled(git: Git, blobs: list[tuple[Blob, bytes]]) -> Iterator[Blob]:
    if blobs:
        request = b"\n".join(object_name for _, object_name in blobs)
        stream = io.BytesIO(git.output("cat-file", "--batch=%(objectsize)", stdin=request))
        for blob, _ in blobs:
            size = int(stream.readline())
            yield blob._replace(content=stream.read(size + 1)[:size])


def ignored_by_git(git: Git, files: Sequence[Path]) -> set[Path]:
    """Those that an ignore rule matches and git does not track. They need not exist."""
    names = b"".join(os.fsencode(f"./{file.relative_to(git.top)}\0") for file in files)
    found = git.attempt(
        "--no-literal-pathspecs",
        "check-ignore",
        "-z",
        "--stdin",
        stdin=names,
        if_slow=_refusing_endless(git),
    )
    if found.exit_code > 1:
        return set(files)
    return {*git.paths(found.stdout.split(b"\0")), *(f for f in files if ".git" in f.parts)}


def submodules(git: Git) -> list[Path]:
    if not os.path.isfile(git.top / ".gitmodules"):
        return []
    entries = git.output("ls-files", "-z", "--stage").split(b"\0")
    return git.paths([e.partition(b"\t")[2] for e in entries if e.startswith(b"160000")])


def hidden_from_status(git: Git) -> list[Path]:
    """Files marked assume-unchanged or skip-worktree, unless a sparse checkout left them out."""
    listing = b"\0" + git.output("ls-files", "-z", "-v")
    names = re.findall(rb"\0[a-zS] ([^\0]+)", listing)
    top = os.fsencode(git.top) + b"/"
    return git.paths([name for name in names if os.path.lexists(top + name)])


def files_beside_walk(git: Git, root: Path, walked: Container[str]) -> dict[str, os.stat_result]:
    """The walk skips symlinks, committed files that a rule matches, and what `.ignore` hides."""
    scope = os.path.relpath(root, git.top)
    names = git.attempt("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", scope)
    top, found = os.path.join(git.top, ""), {}
    for name in os.fsdecode(names.stdout).split("\0"):
        if name and (path := top + name) not in walked and is_utf8(name):
            with suppress(OSError):
                found[path] = os.stat(path)
    return found
