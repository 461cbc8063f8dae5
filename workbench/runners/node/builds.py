"""Tests that import a build, such as `dist/`, say nothing of a source that has changed since."""

import os
import re
from collections.abc import Iterator, Set
from contextlib import suppress

import msgspec

from workbench.core.git import Git
from workbench.files import cache
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Harness
from workbench.runners.node.imports import Build, ImportGraph

_CACHE = "builds-1"
_NOT_BUILT = re.compile(r"\.(d|stories|config)\.\w+$|/(package|tsconfig|\.)[^/]*$")


class BuildSeen(msgspec.Struct, array_like=True):
    """A build at a time when it was newer than its sources."""

    written: int
    sources: dict[str, str]
    """The digest of each."""


def outdated_builds(harness: Harness, graph: ImportGraph, loaded: Set[str]) -> Iterator[Finding]:
    """One for each build that the run `loaded` a file of, and that is older than a source."""
    builds = sorted(set(filter(None, map(graph.build_around, loaded))))
    tree = harness.tree
    seen = cache.load(tree.root, _CACHE, BuildSeen) if builds else {}
    for build in builds:
        written = max(map(_modified, _files_in(build.folder)), default=0)
        sources = [path for path in graph.sources_in(build.sources) if not _NOT_BUILT.search(path)]
        sources = [path for path in sources if not path.startswith(f"{build.folder}/")]
        digests = {path: tree.digest_at(path) for path in sources}
        if (earlier := seen.get(build.folder)) and earlier.written == written:
            # Times mislead after a checkout, a move, or an edit that was taken back.
            changed = [p for p in earlier.sources if digests.get(p) != earlier.sources[p]]
        else:
            newer = [path for path in sources if _modified(path) > written]
            changed = _changed_since_commit(harness, build, newer)
            if not changed:
                seen[build.folder] = BuildSeen(written, digests)
                cache.save(tree.root, _CACHE, seen)
        if changed:
            message = (
                f"The tests import {harness.relative(build.folder)}, which was built before this "
                "file last changed, so the run says nothing about it. Build again, then rerun."
            )
            yield Finding(ProofCode.OUTDATED_BUILD_TESTED, "error", message, changed[0])


def rebuilt_files(harness: Harness, graph: ImportGraph, loaded: Set[str]) -> set[str]:
    """The files of the loaded builds that the command itself wrote, even where git holds them."""
    tree = harness.tree

    def is_rewritten(path: str) -> bool:
        before = tree.files.get(tree.key(path))
        return before is not None and before.stamp.modified_ns != _modified(path)

    rewritten = filter(is_rewritten, loaded if harness.own_command else ())
    builds = {graph.build_around(path, is_written=True) for path in rewritten}
    return {path for build in builds if build for path in _files_in(build.folder)}


def _changed_since_commit(harness: Harness, build: Build, newer: list[str]) -> list[str]:
    """A clone gives a build that is kept in git any time, so there the history decides."""
    tree = harness.tree
    git = Git.enclosing(tree.root, harness.context.cancel) if newer else None
    if git is None or not tree.below(build.folder):
        return newer
    last = git.attempt("log", "-1", "--format=%H", "--", build.folder).stdout.decode().strip()
    if not last:
        return newer
    names = git.output("diff-tree", "-r", "-z", "--name-only", last, "HEAD", "--", build.sources)
    changed = tree.uncommitted.union(map(str, git.paths(names.split(b"\0"))))
    return [path for path in newer if path in changed]


def _files_in(folder: str) -> Iterator[str]:
    return (os.path.join(at, name) for at, _, names in os.walk(folder) for name in names)


def _modified(path: str) -> int:
    with suppress(OSError):
        return os.stat(path).st_mtime_ns
    return 0
