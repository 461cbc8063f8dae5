"""Noticing that cargo reused a binary although its sources changed.

cargo compares modification times, so it misses a source that arrives with an old one. For what we
saw being built we compare hashes. For the rest we use ctime, which no program can set back.
"""

import filecmp
import glob
import mmap
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.files import cache
from workbench.files.digests import combined
from workbench.proof.inert import is_inert
from workbench.runners.cargo.output.compiler import Message
from workbench.runners.cargo.workspace.inert_config import cargo_home
from workbench.runners.cargo.workspace.manifest import read_text
from workbench.runners.cargo.workspace.metadata import Metadata
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_RERUN = re.compile(r"^cargo::?rerun-if-(env-)?changed=(.*)$", re.M)


class BuiltUnit(NamedTuple):
    """Something that cargo built or reused, and the files that went into it."""

    message: Message
    folder: str
    """Its package's."""
    product: str
    made_ns: int
    reused: bool
    sources: frozenset[str]
    whole_package: bool = False
    """A build script that names no inputs, so that cargo watches every file."""


def units_of(
    messages: list[Message], metadata: Metadata, now: CargoSnapshot, started_ns: int
) -> Iterator[BuiltUnit]:
    folders = {m.package_id: os.path.dirname(m.manifest_path) for m in messages if m.manifest_path}
    generated = {message.out_dir for message in messages if message.out_dir}
    registries = (cargo_home() / "registry", cargo_home() / "git")
    foreign = tuple(f"{each}/" for each in (metadata.target_directory, *generated, *registries))
    for message in messages:
        folder, whole_package = folders.get(message.package_id, ""), False
        if message.out_dir:
            product = os.path.join(os.path.dirname(message.out_dir), "output")
            declared = _RERUN.findall(read_text(product))
            whole_package = not declared
            named = [path for is_variable, path in declared if not is_variable]
            paths = set(_script_inputs(["."] if whole_package else named, folder, now))
        elif message.filenames:
            product = message.filenames[0]
            paths = {now.absolute(path) for path in _compiled_sources(message)}
        else:
            continue
        with suppress(OSError):
            made = os.stat(product).st_mtime_ns
            sources = {os.path.relpath(p, now.root) for p in paths if not p.startswith(foreign)}
            reused = made < started_ns if message.out_dir else message.fresh
            yield BuiltUnit(
                message, folder, product, made, reused, frozenset(sources), whole_package
            )


def _script_inputs(named: list[str], folder: str, now: CargoSnapshot) -> Iterator[str]:
    for name in named:
        path = os.path.normpath(os.path.join(folder, name))
        if os.path.isdir(path):
            inside = (p for p in now.files if name != "." or not (is_inert(p) or p == "Cargo.lock"))
            yield from (p for p in map(now.absolute, inside) if p.startswith(f"{path}/"))
        elif "/.git/" not in path:
            yield path


def _compiled_sources(message: Message) -> Iterator[str]:
    """From rustc's dep-info, which lies beside the product under its hashed name."""
    folder, name = os.path.split(message.filenames[0])
    stem = os.path.splitext(name)[0] if message.executable is None else name
    exact = [f"{folder}/{each}.d" for each in (stem, stem.removeprefix("lib"))]
    found = [
        path for path in exact if re.search(r"-[0-9a-f]{16}\.d$", path) and os.path.isfile(path)
    ]
    if not found and message.target:
        # A product that cargo linked to a plain name. Its original has the same size and time.
        places = (f"{glob.escape(folder)}{inner}/{message.target.crate}" for inner in ("", "/deps"))
        found = [p for place in places for end in ("-*.d", ".d") for p in glob.glob(place + end)]
        product = message.filenames[0]
        originals = (p for p in found if p[:-2] != product and os.path.isfile(p[:-2]))
        with suppress(OSError):
            found = [path for path in originals if filecmp.cmp(path[:-2], product)] or found
    for path in found:
        for line in read_text(path).split("\n"):
            if line.endswith(":") and not line.startswith("#"):
                yield line[:-1].replace("\\ ", " ")


def find_stale(units: list[BuiltUnit], now: CargoSnapshot) -> list[BuiltUnit]:
    """Find the reused builds of other sources, and note what the sound ones were built from."""
    known = cache.load(now.root, "units", str)
    noted, stale = dict(known), []
    for unit in units:
        content = combined(f"{path} {now.digest(path)}" for path in sorted(unit.sources))
        made, _, built_from = known.get(unit.product, "").partition(" ")
        if not unit.reused:
            outdated = False
            if not unit.message.out_dir and any(map(now.has_moved_on, unit.sources)):
                content = "unknown"
        elif unit.whole_package:
            # cargo leaves some of the package's files unwatched, so a differing hash says little.
            stamps = (seen.stamp for path in unit.sources if (seen := now.seen(path)))
            outdated = any(modified <= unit.made_ns < changed for _, modified, changed in stamps)
        elif made == str(unit.made_ns):
            outdated = built_from != content
        else:
            outdated = _arrived_later(unit, now) or _built_elsewhere(unit, now.root)
        if outdated:
            stale.append(unit)
        else:
            noted[unit.product] = f"{unit.made_ns} {content}"
    if noted != known:
        cache.save(now.root, "units", {p: note for p, note in noted.items() if os.path.exists(p)})
    return stale


def _arrived_later(unit: BuiltUnit, now: CargoSnapshot) -> bool:
    if any((seen := now.seen(path)) and seen.stamp[2] > unit.made_ns for path in unit.sources):
        return True
    for name in {step for path in unit.sources for step in (Path(path), *Path(path).parents[:-1])}:
        with suppress(OSError):
            status = os.lstat(now.root / name)
            # Moving a folder changes only its own ctime; a new entry in it changes both times.
            moved = status.st_ctime_ns != status.st_mtime_ns or os.path.islink(now.root / name)
            if moved and status.st_ctime_ns > unit.made_ns:
                return True
    return False


def _built_elsewhere(unit: BuiltUnit, root: Path) -> bool:
    """Whether a binary names another checkout, which shares this target folder."""
    if unit.message.out_dir or Path(os.path.realpath(unit.product)).is_relative_to(root):
        return False
    home = root if Path(unit.folder).is_relative_to(root) else unit.folder
    own = re.compile(re.escape(os.fsencode(home)) + rb"(?![\w./-])")
    try:
        with (
            open(unit.product, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return own.search(content) is None
    except (OSError, ValueError):
        return False
