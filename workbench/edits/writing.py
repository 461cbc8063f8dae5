"""Putting files into given states: all of them or, as far as the disk allows, none."""

import os
import re
import stat
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_access import copy_access
from workbench.edits.folders import remove_hollow
from workbench.files.digests import digest_of
from workbench.files.file_state import FileState, own_status, read_state
from workbench.files.inventory import folder_mode
from workbench.journal.turn_files import FileVersions

FILE_CHANGED = "FILE_CHANGED"


class HalfWrittenError(ToolError):
    """Some files could not be put back. The journal has what they held."""


def write_all(files: Sequence[FileVersions], edit: int, kept: Container[Path]) -> None:
    """Write all the files or none. Each new content is on disk before any is replaced.

    `edit` is the journal's number for this, which names the drafts. A folder goes with its last
    file, as with git, unless it is `kept`.
    """
    replaced: list[FileVersions] = []
    current = files[0]
    try:
        drafts, origins = {}, _origins(files)
        for current in files:
            drafts[current.path] = _draft(
                current.path, current.after, edit, origins.get(current.path)
            )
        # A file has to go before a folder can take its name, and the other way round.
        for current in sorted(files, key=lambda file: not file.after.is_absent):
            if not read_state(current.path).same_as(current.before):
                raise changed_since_plan(current.path)
            replaced.append(current)
            _replace(current.path, drafts[current.path], kept)
    except BaseException as error:
        _roll_back(replaced, edit, kept)
        if not isinstance(error, OSError):
            raise
        message = f"{current.path} cannot be written: {error.strerror}. Nothing was changed."
        raise ToolError(Fault.STATE_UNAVAILABLE, message, path=str(current.path)) from None
    finally:
        remove_drafts([file.path for file in files], edit)


def changed_since_plan(path: Path) -> ToolError:
    message = f"{path} changed since the edit was planned. Nothing was changed. Plan it again."
    return ToolError(FILE_CHANGED, message, path=str(path))


def remove_drafts(paths: Sequence[Path], edit: int) -> None:
    for path in paths:
        for folder in path.parents:
            with suppress(OSError):
                os.unlink(folder / _draft_name(path, edit))
                break


def _draft_name(path: Path, edit: int) -> str:
    return f".workbench-edit-{edit}-{digest_of(os.fsencode(path))}"


def _origins(files: Sequence[FileVersions]) -> dict[Path, Path]:
    """Where each moved file comes from. A class that takes its file along changes only in name."""
    gone = {file.before.content: file.path for file in files if file.after.is_absent}
    made = {file.path: file.after.content for file in files if file.before.is_absent}
    if len(gone) == len(made) == 1:
        [(before, origin)], [(path, after)] = gone.items(), made.items()
        names = re.compile(os.fsencode(rf"\b(?:{re.escape(origin.stem)}|{re.escape(path.stem)})\b"))
        if before and after and names.split(before) == names.split(after):
            return {path: origin}
    return {path: gone[content] for path, content in made.items() if content and content in gone}


def _draft(path: Path, state: FileState, edit: int, origin: Path | None = None) -> Path | None:
    """Write a draft in the nearest folder that exists, so that a failure leaves no folder."""
    if state.is_absent:
        return None
    assert state.content is not None
    folder = next(each for each in path.parents if folder_mode(own_status(each)) is not None)
    draft = folder / _draft_name(path, edit)
    # Beyond a symlink that is to go lies another file, whose access is not this one's.
    origin = origin or (path if own_status(path) else None)
    draft.unlink(missing_ok=True)
    if state.is_symlink:
        os.symlink(os.fsdecode(state.content), draft)
        if origin:
            copy_access(origin, draft)
        return draft
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "wb") as file:
        file.write(state.content)
        file.flush()
        if origin:
            copy_access(origin, draft)
        os.fchmod(descriptor, stat.S_IMODE(state.mode or read_state(path).mode or 0o644))
        os.fsync(descriptor)
    return draft


def _replace(path: Path, draft: Path | None, kept: Container[Path]) -> None:
    if draft:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() and not path.is_symlink():
            remove_hollow(path)
        os.replace(draft, path)
        return
    path.unlink()
    with suppress(OSError):
        for folder in path.parents:
            if folder in kept:
                break
            folder.rmdir()


def _roll_back(replaced: Sequence[FileVersions], edit: int, kept: Container[Path]) -> None:
    stuck = []
    for file in reversed(replaced):
        try:
            if not read_state(file.path).same_as(file.before):
                _replace(file.path, _draft(file.path, file.before, edit), kept)
        except OSError:
            stuck.append(file.path)
    if stuck:
        message = (
            f"The edit failed, and {stuck[0]} could not be put back. "
            f"Mend the disk, then run `workbench undo {edit} --apply`."
        )
        raise HalfWrittenError(Fault.STATE_UNAVAILABLE, message, path=str(stuck[0]))
