"""Bringing a mirror's files up to date, by writing only what differs."""

import glob
import os
import re
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from workbench.files.file_state import FileState
from workbench.proof.mirror.listing import Entry, MirrorListing

MAX_REWRITTEN_BYTES = 1024 * 1024
_NAMES_ITS_PLACE = re.compile(
    r"(?:/\.?bin/[^/]+|\.pth|\.egg-link|/_+editable[^/]*\.py|/direct_url\.json"
    r"|/\.modules\.yaml|/\.pnpm-workspace-state[^/]*)$"
)
"""The installed files that hold the path of the project or of their environment."""
_CLIMBS_OUT = re.compile(
    r'(?<="packageLocation": ")(?:(\./\.yarn/__virtual__/[^/]+/)([2-9]|\d\d)/|(?=\.\./))([^"]*)'
)

Written = dict[str, tuple[str, str]]
"""For each file of the mirror: the version that it was written from, and its own stamp then."""


class Copier:
    def __init__(self, top: Path, record: Path, listing: MirrorListing) -> None:
        self._top, self._record, self._listing = str(top), record, listing
        try:
            self._written = msgspec.msgpack.decode(record.read_bytes(), type=Written)
        except (OSError, msgspec.DecodeError):
            self._written = {}
            remove(self._top)
        top.mkdir(parents=True, exist_ok=True)
        places = {str(listing.root): str(top)} | {p: f"{top}/{n}" for p, n in listing.moved.items()}
        self._places = {os.fsencode(old): os.fsencode(new) for old, new in places.items()}
        longest_first = sorted(self._places, key=len, reverse=True)
        # A project at /app is not what "./app" or "src/app" names.
        whole = rb"(?<![\w.@])(?:%b)(?![\w.-])"
        self._place = re.compile(whole % b"|".join(map(re.escape, longest_first)))

    def copy_packages(self) -> None:
        entries = self._listing.entries
        self._remove_files(self._written.keys() - entries.keys())
        self._written = {name: each for name, each in self._written.items() if name in entries}
        self._remove_strays("", entries)
        self._copy({name: each for name, each in entries.items() if each.kind == "package"}, {})

    def copy_sources(self, other: Mapping[str, FileState]) -> None:
        """`other` are the files that are to differ from the user's."""
        entries = self._listing.entries.items()
        wanted = {name: each for name, each in entries if each.kind != "package"}
        for name, state in other.items():
            wanted.pop(name, None)
            if not state.is_absent:
                wanted[name] = Entry("source", "", f"{state.digest} {state.mode}")
        self._remove_strays("", wanted)
        self._remove_files(other.keys() - wanted.keys())
        # A build goes last, to be newer than its sources as it is in the project.
        self._copy(dict(sorted(wanted.items(), key=lambda each: each[1].kind == "build")), other)

    def finish(self, other: Iterable[str], bytecode: Path) -> None:
        """Remove the ignored and `other` files, which may hold secrets, with their bytecode."""
        names = {*other, *(name for name, _ in self._listing.ignored_files())}
        self._remove_files(names)
        for path in (Path(self._top, name) for name in names if name.endswith(".py")):
            for folder in (path.parent / "__pycache__", Path(f"{bytecode}{path.parent}")):
                compiled = folder.glob(f"{glob.escape(path.stem)}.*.pyc")
                self._remove_files(os.path.relpath(each, self._top) for each in list(compiled))
        self._record.write_bytes(msgspec.msgpack.encode(self._written))

    def _remove_files(self, names: Iterable[str]) -> None:
        for path in (os.path.normpath(f"{self._top}/{name}") for name in names):
            # A run may have put a link in a folder's place.
            if os.path.realpath(folder := os.path.dirname(path)) == folder:
                remove(path)

    def moved(self, text: bytes) -> bytes:
        """With the mirror's paths in place of the user's."""
        return self._place.sub(lambda found: self._places[found[0]], text)

    def _remove_strays(self, name: str, wanted: Mapping[str, Entry]) -> None:
        """Remove what earlier runs left among the sources, and the folders that it leaves empty."""
        folder = os.path.join(self._top, name)
        for entry in list(os.scandir(folder)) if os.path.isdir(folder) else ():
            inner = os.path.join(name, entry.name)
            if inner in self._listing.package_folders or entry.name == "__pycache__":
                continue
            if entry.is_dir(follow_symlinks=False):
                self._remove_strays(inner, wanted)
                if set(os.listdir(entry.path)) <= {"__pycache__"}:
                    remove(entry.path)
            elif inner not in wanted:
                remove(entry.path)

    def _copy(self, entries: Mapping[str, Entry], other: Mapping[str, FileState]) -> None:
        ready = {""}
        for name, entry in entries.items():
            path = f"{self._top}/{name}"
            if self._written.get(name) == (entry.version, _stamp(path)):
                continue
            self._listing.cancel.check()
            self._make_folder(os.path.dirname(name), ready)
            remove(path)
            with suppress(FileNotFoundError):  # The user has just deleted it.
                self._write(path, entry, other.get(name), is_first=name not in self._written)
            self._written[name] = entry.version, _stamp(path)

    def _make_folder(self, name: str, ready: set[str]) -> None:
        if name in ready:
            return
        self._make_folder(os.path.dirname(name), ready)
        path = f"{self._top}/{name}"
        if os.path.islink(path) or not os.path.isdir(path):
            remove(path)
            os.mkdir(path)
        ready.add(name)

    def _write(self, path: str, entry: Entry, state: FileState | None, *, is_first: bool) -> None:
        if state and state.content is not None and not state.is_symlink:
            Path(path).write_bytes(self.moved(state.content))
            os.chmod(path, stat.S_IMODE(state.mode or 0o644))
        elif entry.link:
            os.symlink(entry.link, path)
        else:
            may_name_it = entry.kind != "package" or _NAMES_ITS_PLACE.search(path)
            is_small = may_name_it and os.path.getsize(entry.path) < MAX_REWRITTEN_BYTES
            is_pnp = path.endswith((".pnp.cjs", ".pnp.data.json"))
            content = Path(entry.path).read_bytes() if is_small or is_pnp else b"\0"
            if is_pnp:
                content = _with_same_packages(content, entry.path, path)
            if b"\0" in content:
                shutil.copyfile(entry.path, path)
            else:
                Path(path).write_bytes(self.moved(content))
            # Build tools go by times: a source that replaces another version must look new.
            is_as_old = is_first if entry.kind == "source" else entry.kind != "build"
            (shutil.copystat if is_as_old else shutil.copymode)(entry.path, path)


def _with_same_packages(pnp: bytes, original: str, copy: str) -> bytes:
    """Yarn's Plug'n'Play finds its archives, which it only reads, by paths that climb out."""

    def moved(found: re.Match[str]) -> str:
        virtual, climbs, rest = found.groups("")
        old, new = (Path(each).parent / (virtual and ".yarn") for each in (original, copy))
        path = os.path.relpath(old / ("../" * int(climbs or 0)) / rest, new) + "/"
        return f"{virtual}{path.count('../')}/{path.replace('../', '')}" if virtual else path

    return os.fsencode(_CLIMBS_OUT.sub(moved, os.fsdecode(pnp)))


def _stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_ctime_ns}"


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
