"""The trust list: for each project, the content of its config files when the user approved them.

The approved content stays in force after a file changes, so an edit cannot switch a check off.
"""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import exclusive_lock, read_config_text, write_atomically
from workbench.core.folders import data_folder, make_private
from workbench.core.text import is_utf8

FORMAT_VERSION = 1


class _Header(msgspec.Struct):
    version: int


class _TrustList(_Header):
    projects: dict[str, dict[str, str]]
    """Project folder, then the file's path within it, then its text."""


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
    approved = None if trust_all else approved_files(path.parent)
    if approved is None:
        return Version(path, read_config_text(path), trusted=trust_all)
    text = approved.get(path)
    try:
        changed = read_config_text(path) != text
    except ToolError:
        changed = True
    return Version(path, text, trusted=True, changed=changed)


def approved_files(folder: Path) -> dict[Path, str] | None:
    """The files of the nearest trusted project at or above a folder; None if there is none."""
    projects = _read().projects
    for project in (folder, *folder.parents):
        if (files := projects.get(str(project))) is not None:
            return {project / name: text for name, text in files.items()}
    return None


def approved_within(project: Path) -> dict[Path, str]:
    """Every file at or below a folder whose trusted content is in force."""
    inner = (Path(key) for key in _read().projects if Path(key).is_relative_to(project))
    files = {
        path: text for f in (project, *inner) for path, text in (approved_files(f) or {}).items()
    }
    return {path: text for path, text in files.items() if path.is_relative_to(project)}


def record(project: Path, files: Mapping[Path, str]) -> None:
    """Trust exactly these files of a project, in place of what was trusted at or below it."""
    if odd := next((path for path in (project, *files) if not is_utf8(str(path))), None):
        message = f"The name of {odd} is not UTF-8, so it cannot be trusted. Rename it."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    try:
        with exclusive_lock(make_private(data_folder()) / "trust.lock"):
            kept = {
                k: v for k, v in _read().projects.items() if not Path(k).is_relative_to(project)
            }
            kept[str(project)] = {str(p.relative_to(project)): text for p, text in files.items()}
            write_atomically(_path(), msgspec.json.encode(_TrustList(FORMAT_VERSION, kept)))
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
