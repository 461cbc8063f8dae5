"""A plan: for each file, what it must hold now and what it is to hold afterwards."""

import re
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import NamedTuple

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.edits.folders import FolderModes
from workbench.files.file_state import MAX_FILE_BYTES, read_state, state_of
from workbench.journal.notes import Recipient
from workbench.journal.turn_files import FileVersions


class Splice(NamedTuple):
    """Replaces the bytes from `start` up to `end`. A BOM counts among a file's bytes."""

    start: int
    end: int
    replacement: bytes


class Plan(NamedTuple):
    title: str
    """What the journal calls it, such as "Rename total to sum_of"."""
    files: list[FileVersions]
    notes: tuple[Diagnostic, ...] = ()
    """What whoever applies it should know. An error among them refuses it."""
    restores: bool = False
    """It puts earlier bytes back, which need not parse."""
    folders: FolderModes = {}
    """What these are to be afterwards. Any other folder comes and goes with its files."""
    authors: Mapping[Recipient, Set[Path]] = {}
    """The agents whose work it undoes, each of which is told of its own files."""
    remarks: Mapping[Path, str] = {}
    """What the preview says beside a file."""


def source_of(path: Path) -> bytes:
    """A file's bytes, to make a plan from."""
    state = read_state(path)
    if state.content is None or state.is_symlink:
        message = (
            f"{path} cannot be edited: it is unreadable, or over {MAX_FILE_BYTES >> 20} MiB. "
            "Leave it out, or edit it by hand."
        )
        raise ToolError(Fault.INVALID_ARGUMENT, message, path=str(path))
    return state.content


def with_splices(source: bytes, splices: Iterable[Splice]) -> bytes:
    """Replace ranges of a source. A replacement's line ends become those of the file."""
    uses_crlf = source.count(b"\r\n") * 2 > source.count(b"\n")
    pieces, position = [], 0
    for start, end, replacement in sorted(set(splices)):
        if not position <= start <= end <= len(source):
            raise ValueError("the ranges to replace overlap")
        if uses_crlf:
            replacement = re.sub(rb"\r?\n", b"\r\n", replacement)
        pieces += [source[position:start], replacement]
        position = end
    return b"".join([*pieces, source[position:]])


def spliced(path: Path, source: bytes, splices: Iterable[Splice]) -> FileVersions:
    mode = read_state(path).mode
    return FileVersions(path, state_of(source, mode), state_of(with_splices(source, splices), mode))
