"""Making, removing and chmodding the folders of an edit. None stands for no folder."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from workbench.files.file_state import own_status
from workbench.files.inventory import folder_mode

FolderModes = Mapping[Path, int | None]


def modes_now(folders: Iterable[Path]) -> dict[Path, int | None]:
    return {folder: folder_mode(own_status(folder)) for folder in folders}


def open_folders(wanted: FolderModes) -> None:
    """Ready folders for writing: a private one is private at once, and writable."""
    for folder, mode in sorted(wanted.items()):
        with suppress(OSError):
            if mode is not None and own_status(folder.parent) and not folder.parent.is_symlink():
                _set_mode(folder, mode | stat.S_IRWXU)


def settle_folders(wanted: FolderModes) -> None:
    """Give folders their final modes, or remove them. One that holds something stays."""
    open_folders({f: mode for f, mode in wanted.items() if not os.path.lexists(f)})
    for folder, mode in sorted(wanted.items(), reverse=True):
        with suppress(OSError):
            if folder_mode(own_status(folder)) is None:
                continue
            if mode is not None:
                _set_mode(folder, mode)
            elif all(map(is_bytecode, files_in(folder))):
                remove_hollow(folder)


def _set_mode(folder: Path, mode: int) -> None:
    if not os.path.lexists(folder):
        folder.mkdir(0o700)
    if folder_mode(own_status(folder)) not in (None, mode):
        folder.chmod(mode)


def files_in(folder: Path) -> Iterator[Path]:
    """All that is no folder, at any depth."""
    for entry in folder.iterdir():
        yield from files_in(entry) if entry.is_dir() and not entry.is_symlink() else [entry]


def is_bytecode(path: Path) -> bool:
    return path.parent.name == "__pycache__" and path.suffix == ".pyc"


def remove_hollow(folder: Path) -> None:
    """Remove a folder that holds only folders and Python's bytecode. Any other is an OSError."""
    for entry in list(folder.iterdir()):
        if is_bytecode(entry):
            entry.unlink()
        elif entry.is_dir() and not entry.is_symlink():
            remove_hollow(entry)
    folder.rmdir()
