"""Hashes of a workspace's files, by their paths relative to its root."""

import hashlib
import os
import re
import stat
import threading
import time
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from workbench.core.file_io import read_regular
from workbench.core.folders import state_prefixes
from workbench.core.git import Git
from workbench.core.text import is_utf8
from workbench.core.tool import Context
from workbench.files.walk import walk
from workbench.runners.cargo import cache
from workbench.runners.cargo.workspace.discovery import build_folders
from workbench.runners.cargo.workspace.inert_config import config_files
from workbench.runners.cargo.workspace.layout import PROSE_SUFFIXES
from workbench.runners.cargo.workspace.rustup import TOOLCHAIN_FILES

LARGEST_HASHED = 32 * 1024 * 1024
ABSENT = ""
# A second write within one tick of the file system's clock leaves the same times.
SETTLED_NS = 2_000_000_000

_MENTION = re.compile(
    rb'["=](/?\.\./[\w./*-]{1,200}|[\w./*-]{1,200}\.(?:%b))"' % "|".join(PROSE_SUFFIXES).encode()
)
_FOLDER_MENTION = re.compile(rb'(?:_dir!?|WalkDir::new|join)\(\s*"(?:\./)?(\w[\w./-]{0,200})"')

Stamp = tuple[int, int, int]


class Seen(msgspec.Struct, frozen=True, array_like=True):
    stamp: Stamp
    digest: str
    mentions: tuple[str, ...] = ()
    """A Rust file's string literals that look like prose, a file further up, or a folder/."""


class Hashes:
    """What was hashed before, kept while the service lives and on disk between processes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[Path, dict[str, Seen]] = {}

    def of(self, root: Path) -> dict[str, Seen]:
        with self._lock:
            if root not in self._known:
                self._known[root] = cache.load(root, "hashes", Seen)
            return self._known[root]

    def close(self) -> None:
        self._known.clear()


class Snapshot:
    """The files that git or the walk lists. `digest` takes any other file in when asked for it."""

    def __init__(self, context: Context, root: Path) -> None:
        self.root = root
        self._known = context.resources.get(Hashes).of(root)
        self._learned = False
        self._seen: dict[str, Seen | None] = {}
        listing = walk(root, cancel=context.cancel)
        listing.files |= _known_to_git(context, root, listing.files)
        inside = os.path.join(root, "")
        skipped = (f"{inside}target/", *build_folders(listing), *state_prefixes())
        skipped = tuple(folder for folder in skipped if not inside.startswith(folder))
        for path, status in listing.files.items():
            if not path.startswith(skipped):
                context.cancel.check()
                self._seen[path[len(inside) :]] = self._look(path[len(inside) :], status)
        for setting in _settings(root):
            self.seen(os.path.relpath(setting, root))
        self.files = {path: seen for path, seen in self._seen.items() if seen}
        self.hashes = {path: seen.digest for path, seen in self.files.items()}

    def seen(self, path: str) -> Seen | None:
        if path not in self._seen:
            try:
                self._seen[path] = self._look(path, os.stat(self.root / path))
            except (OSError, ValueError):
                self._seen[path] = None
        return self._seen[path]

    def digest(self, path: str) -> str:
        seen = self.seen(path)
        return seen.digest if seen else ABSENT

    def has_moved_on(self, path: str) -> bool:
        """Whether a file was written since it was hashed."""
        seen = self.seen(path)
        try:
            return seen is None or seen.stamp != _stamp(os.stat(self.root / path))
        except OSError:
            return True

    def saw(self, path: str, content: bytes) -> bool:
        return self.digest(path) == _hash(content)

    def digests(self) -> set[str]:
        return {seen.digest for seen in self._seen.values() if seen}

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    @cached_property
    def sources_by_package(self) -> dict[str, list[str]]:
        """Each Rust file under the folder of the nearest manifest, which may be no member's."""
        manifests = (path for path in self.files if os.path.basename(path) == "Cargo.toml")
        folders = set(map(os.path.dirname, manifests))
        owned: dict[str, list[str]] = {}
        for path in sorted(path for path in self.files if path.endswith(".rs")):
            folder = os.path.dirname(path)
            while folder and folder not in folders:
                folder = os.path.dirname(folder)
            owned.setdefault(folder or ".", []).append(path)
        return owned

    def remember(self) -> None:
        if self._learned:
            known = dict(self._known)
            cache.save(self.root, "hashes", {p: known[p] for p in self._seen if p in known})

    def _look(self, path: str, status: os.stat_result) -> Seen | None:
        stamp = _stamp(status)
        if (known := self._known.get(path)) and known.stamp == stamp:
            return known
        if not stat.S_ISREG(status.st_mode):
            return None
        try:
            content = read_regular(self.root / path, LARGEST_HASHED)
        except OSError:
            # Too large or unreadable: any write still changes its size or times.
            return Seen(stamp, combined(map(str, stamp)))
        seen = Seen(stamp, _hash(content), _mentions(content) if path.endswith(".rs") else ())
        if time.time_ns() - status.st_ctime_ns > SETTLED_NS:
            self._known[path] = seen
            self._learned = True
        return seen


def combined(parts: Iterable[str]) -> str:
    return _hash(os.fsencode("\0".join(parts)))


def _mentions(source: bytes) -> tuple[str, ...]:
    folders = (name + b"/" for name in _FOLDER_MENTION.findall(source))
    return tuple(sorted(each.decode() for each in {*_MENTION.findall(source), *folders}))


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _known_to_git(
    context: Context, root: Path, listed: Container[str]
) -> dict[str, os.stat_result]:
    """The walk skips symlinks, committed files that a rule matches, and what `.ignore` hides."""
    if (git := Git.enclosing(root, context.cancel)) is None:
        return {}
    scope = os.path.relpath(root, git.top)
    names = git.attempt("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", scope)
    top, found = os.path.join(git.top, ""), {}
    for name in os.fsdecode(names.stdout).split("\0"):
        if name and (path := top + name) not in listed and is_utf8(name):
            with suppress(OSError):
                found[path] = os.stat(path)
    return found


def _settings(root: Path) -> list[Path]:
    """What steers every build, though it may be ignored or lie above the root."""
    toolchain = [folder / name for folder in (root, *root.parents) for name in TOOLCHAIN_FILES]
    return [root / "Cargo.toml", root / "Cargo.lock", *toolchain, *config_files(root)]
