"""Comparing a work tree with its commits: the one finder of changes and the one reader of blobs."""

import io
import os
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.core import process
from workbench.core.git import Git
from workbench.core.text import is_utf8

MAX_BYTES_PER_READ = 32 * 1024 * 1024


def changed_paths(git: Git, base: str | None = None) -> list[Path]:
    """Every file that differs from HEAD: staged or not, untracked, or deleted.

    With the commit `base`, also those that differ between it and HEAD.
    """
    options = ("--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    status = git.output("status", "--porcelain", "-z", *options)
    names = [entry[3:] for entry in status.split(b"\0")]
    if base:
        committed = git.output("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, "HEAD")
        names += committed.split(b"\0")
    return git.paths(names)


def contents_at(
    git: Git, commit: str, files: Sequence[Path], max_bytes: int
) -> Iterator[tuple[Path, bytes | None]]:
    """Each file that the commit has. None for one over `max_bytes`, or that is no blob."""
    for batch in process.argument_batches([str(file.relative_to(git.top)) for file in files]):
        blobs: dict[Path, bytes] = {}
        waiting_bytes = 0
        for entry in git.output("ls-tree", "-z", "-l", commit, "--", *batch).split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            _, kind, blob, size = facts.split()
            path = git.top / os.fsdecode(name)
            if kind != b"blob" or not size.isdigit() or int(size) > max_bytes:
                yield path, None
                continue
            blobs[path] = blob
            waiting_bytes += int(size)
            if waiting_bytes > MAX_BYTES_PER_READ:
                yield from _read_blobs(git, blobs)
                blobs, waiting_bytes = {}, 0
        yield from _read_blobs(git, blobs)


def content_at(git: Git, commit: str, file: Path, max_bytes: int) -> bytes | None:
    """None also where the commit lacks the file."""
    return dict(contents_at(git, commit, [file], max_bytes)).get(file)


def _read_blobs(git: Git, blobs: dict[Path, bytes]) -> Iterator[tuple[Path, bytes]]:
    if blobs:
        request = b"\n".join(blobs.values())
        stream = io.BytesIO(git.output("cat-file", "--batch=%(objectsize)", stdin=request))
        for path in blobs:
            size = int(stream.readline())
            yield path, stream.read(size + 1)[:size]


def submodules(git: Git) -> list[Path]:
    if not os.path.isfile(git.top / ".gitmodules"):
        return []
    entries = git.output("ls-files", "-z", "--stage").split(b"\0")
    return git.paths([e.partition(b"\t")[2] for e in entries if e.startswith(b"160000")])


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
