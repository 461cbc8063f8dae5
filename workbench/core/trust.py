"""The trust list: for each project, the content of its config files when the user approved them.

The approved content stays in force after a file changes, so an edit cannot switch a check off.
"""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import exclusive_lock, read_config_text, write_atomically
from workbench.core.folders import data_folder, make_private
from workbench.core.roots import is_home
from workbench.core.text import is_utf8
from workbench.core.worktrees import repository_of, sibling_work_trees

FORMAT_VERSION = 1


class _Header(msgspec.Struct):
    version: int


class _TrustList(_Header):
    projects: dict[str, dict[str, str]]
    """Project folder, then the file's path within it, then its text."""
    changed_at: dict[str, float] = {}
    test_commands: dict[str, dict[str, list[str]]] = {}
    """Project folder, then each tested folder within it, then the task runners that were shown."""


class Version(msgspec.Struct, frozen=True):
    """The content of a project's config file that counts."""

    path: Path
    text: str | None
    """None when the file is absent, or was when the project was trusted."""
    trusted: bool
    """False in a project that was never trusted: `text` is then the disk's, and must not run."""
    changed: bool = False

    def change_notice(self) -> Diagnostic:
        return Diagnostic(
            "CONFIG_CHANGED",
            "warning",
            f"{self.path} changed since it was trusted, so its trusted content stays in force. "
            "Review it and run `workbench trust`.",
            str(self.path),
        )


def version_in_force(path: Path, *, trust_all: bool = False) -> Version:
    approval = None if trust_all else _approval_for(path)
    if approval is None:
        return Version(path, read_config_text(path), trusted=trust_all)
    text = approval.files.get(path)
    try:
        on_disk = read_config_text(path)
        # A worktree lacks the config files that were never committed.
        changed = on_disk != text and not (approval.inherited and on_disk is None)
    except ToolError:
        changed = True
    return Version(path, text, trusted=True, changed=changed)


class _Approval(NamedTuple):
    files: dict[Path, str]
    inherited: bool = False
    """It was given for another work tree of the same repository."""
    test_commands: dict[Path, list[str]] = {}


def _approval_for(path: Path) -> _Approval | None:
    """The approval of the nearest trusted project above a config file."""
    trusted = _read()
    for project in path.parents if trusted.projects else ():
        approval = _approval_of(project, trusted)
        if approval is None:
            continue
        # Trust in the home folder is no trust in every project below it.
        is_its_own = path in approval.files or path.parent in (project, project / ".pi")
        return approval if is_its_own or not is_home(project) else None
    return None


def _approval_of(project: Path, trust_list: _TrustList) -> _Approval | None:
    trees, projects = [project], trust_list.projects
    if str(project) not in projects and os.path.lexists(project / ".git"):
        trees = sibling_work_trees(project)
    trusted = next((tree for tree in trees if str(tree) in projects), None)
    if trusted is None:
        return None
    files = {project / name: text for name, text in projects[str(trusted)].items()}
    commands = trust_list.test_commands.get(str(trusted), {})
    return _Approval(files, trusted != project, {project / f: k for f, k in commands.items()})


def approved_commands(folder: Path) -> dict[Path, list[str]] | None:
    """The task runners that were shown for each tested folder. None in an untrusted project."""
    approval = _approval_for(folder / "any file")
    return approval.test_commands if approval else None


def is_trusted(folder: Path) -> bool:
    """Whether a folder lies in a trusted project. Nothing does while the list cannot be read."""
    try:
        return _approval_for(folder / "any file") is not None
    except ToolError:
        return False


def recorded_at(project: Path) -> float | None:
    """When `workbench trust` last changed what is trusted here, or in a sibling work tree."""
    times = _read().changed_at
    folders = (project, *project.parents, *sibling_work_trees(project))
    return max((times[str(folder)] for folder in folders if str(folder) in times), default=None)


def approved_within(project: Path) -> dict[Path, str]:
    """Every file at or below a folder whose trusted content is in force."""
    inner = [Path(key) for key in _read().projects if _replaces(project, Path(key))]
    approvals = filter(None, (_approval_for(folder / "any file") for folder in (project, *inner)))
    files = {path: text for approval in approvals for path, text in approval.files.items()}
    return {path: text for path, text in files.items() if path.is_relative_to(project)}


def _replaces(project: Path, other: Path) -> bool:
    """Whether trusting `project` speaks for a folder that was trusted by itself."""
    if other == project:
        return True
    return other.is_relative_to(project) and not (is_home(project) or repository_of(other))


def record(
    project: Path, files: Mapping[Path, str], test_commands: Mapping[Path, list[str]]
) -> None:
    """Trust exactly these files of a project, in place of what was trusted at or below it."""
    for odd in (path for path in (project, *files, *test_commands) if not is_utf8(str(path))):
        message = f"The name of {odd} is not UTF-8, so it cannot be trusted. Rename it."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    texts = {str(path.relative_to(project)): text for path, text in files.items()}
    commands = {str(path.relative_to(project)): kinds for path, kinds in test_commands.items()}
    try:
        with exclusive_lock(make_private(data_folder()) / "trust.lock"):
            old = _read()
            kept = {k: v for k, v in old.projects.items() if not _replaces(project, Path(k))}
            new = _TrustList(FORMAT_VERSION, kept | {str(project): texts}, old.changed_at)
            new.test_commands = {k: v for k, v in old.test_commands.items() if k in kept}
            new.test_commands[str(project)] = commands
            before = old.projects.get(str(project)), old.test_commands.get(str(project))
            if before != (texts, commands):
                new.changed_at[str(project)] = time.time()
            write_atomically(_path(), msgspec.json.encode(new))
    except OSError as error:
        message = f"The trust list could not be written: {error}. Make {data_folder()} writable."
        raise ToolError(Fault.STATE_UNAVAILABLE, message) from None


def _path() -> Path:
    return data_folder() / "trust.json"


def _read() -> _TrustList:
    try:
        content = _path().read_bytes()
        if msgspec.json.decode(content, type=_Header).version <= FORMAT_VERSION:
            return msgspec.json.decode(content, type=_TrustList)
        problem = "was written by a newer workbench. Upgrade this one."
    except (FileNotFoundError, NotADirectoryError):
        return _TrustList(FORMAT_VERSION, {})
    except (OSError, ValueError, msgspec.DecodeError) as error:
        problem = f"cannot be read ({error}). Restore it, or remove it and trust projects again."
    raise ToolError(Fault.STATE_UNAVAILABLE, f"{_path()} {problem}", path=str(_path()))
