"""The modes of tracked files. git keeps no more of one than whether the file is executable."""

import os
import stat
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from workbench.core.git import Git
from workbench.journal.sessions import TrackedModes


def tracked_modes(git: Git, tracked: list[bytes]) -> TrackedModes:
    names = defaultdict(list)
    top = os.open(git.top, os.O_RDONLY)
    try:
        for name in tracked:
            try:
                names[os.lstat(name, dir_fd=top).st_mode].append(name)
            except OSError:
                continue
    finally:
        os.close(top)
    modes = sorted(filter(stat.S_ISREG, names), key=lambda mode: len(names[mode]))
    usual = modes.pop() if modes else stat.S_IFREG | 0o644
    return TrackedModes(usual, {mode: b"\0".join(names[mode]) for mode in modes})


def mode_of(modes: TrackedModes, name: Path) -> int:
    """The noted mode of the file whose path within its work tree is `name`."""
    wanted = os.fsencode(name)
    unusual = (mode for mode, names in modes.unusual.items() if wanted in _split(names))
    return next(unusual, modes.usual)


def perhaps_changed(then: TrackedModes, now: TrackedModes) -> set[Path]:
    old, new = (
        {(name, mode) for mode, names in side.unusual.items() for name in _split(names)}
        for side in (then, now)
    )
    return {Path(os.fsdecode(name)) for name, _ in old ^ new}


@lru_cache(maxsize=16)
def _split(names: bytes) -> frozenset[bytes]:
    return frozenset(names.split(b"\0"))
