"""Planning, showing and making the changes to a host's files. One bad file stops them all."""

import difflib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path
from tomllib import TOMLDecodeError
from typing import NamedTuple

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import MAX_CONFIG_BYTES, read_regular, write_atomically
from workbench.core.rendering import Line, Role, Span
from workbench.core.roots import is_home
from workbench.hosts.host import Files, Host
from workbench.hosts.table import HOSTS

BOM = "\ufeff"
_ROLES: dict[str, Role] = {"+": "good", "-": "error", "@": "dim"}


class SettingsChange(NamedTuple):
    """An absent file is ""."""

    path: Path
    before: str
    after: str


def refuse_home(project: Path, more: str = "") -> None:
    if is_home(project):
        message = f"{project} is your home folder. Run this inside one project.{more}"
        raise ToolError(Fault.INVALID_ARGUMENT, message)


def plan(host: Host, project: Path, *, remove: bool = False) -> list[SettingsChange]:
    changes = []
    for name, parts in (_own_files(host, project) if remove else host.files).items():
        with _reading(path := project / name):
            before = _read(path)
            text = before.removeprefix(BOM)
            for part in parts:
                text = part.remove(text) if remove else part.add(text)
            if before and not text and path.is_symlink() and path.suffix == ".json":
                text = "{}\n"
            text.encode()
        if text != before.removeprefix(BOM):
            changes.append(
                SettingsChange(path, before, BOM + text if text and before[:1] == BOM else text)
            )
    return changes


def launchers_in_use(host: Host, project: Path) -> list[list[str]]:
    return _launchers(_own_files(host, project), project)


def _own_files(host: Host, project: Path) -> Files:
    """A host's files, but for those that it shares with another host that is connected."""
    own = dict(host.files)
    for other in HOSTS:
        apart = {name: parts for name, parts in other.files.items() if name not in host.files}
        with suppress(ToolError):
            if apart != other.files and _launchers(apart, project):
                own = {name: parts for name, parts in own.items() if name not in other.files}
    return own


def _launchers(files: Files, project: Path) -> list[list[str]]:
    found = []
    for name, parts in files.items():
        with _reading(project / name):
            text = _read(project / name).removeprefix(BOM)
            found += [words for part in parts for words in part.launchers(text)]
    return found


def _read(path: Path) -> str:
    try:
        return read_regular(path, MAX_CONFIG_BYTES).decode()
    except FileNotFoundError:
        return ""


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
        return
    except OSError as error:
        problem = error.strerror
    except UnicodeDecodeError:
        problem = "it is not saved as UTF-8"
    except RecursionError:
        problem = "it is nested too deeply"
    except (JSONDecodeError, TOMLDecodeError) as error:
        problem = f"it does not parse ({error})"
    except ValueError as error:
        problem = str(error)
    message = f"{path} cannot be used: {problem}. Nothing was changed. Mend it, then try again."
    raise ToolError(Fault.INVALID_CONFIG, message, path=str(path))


def describe(change: SettingsChange) -> Iterator[Line]:
    verb = "Change" if change.before and change.after else "Create" if change.after else "Delete"
    target = os.path.realpath(change.path)
    link = f" (a link to {target})" if target != str(change.path) else ""
    yield [Span(verb, "name"), " ", Span(str(change.path), "path"), link]
    if change.after:
        old, new = (text.removeprefix(BOM).splitlines() for text in (change.before, change.after))
        for line in list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]:
            yield [Span(line, _ROLES[line[0]])] if line[0] in _ROLES else line
    yield ""


def apply(changes: Sequence[SettingsChange], project: Path) -> None:
    """All of them or, as far as the disk allows, none."""
    for count, change in enumerate(changes):
        try:
            _store(change.path, change.after, project)
        except OSError as error:
            for made in changes[:count]:
                with suppress(OSError):
                    _store(made.path, made.before, project)
            message = f"{change.path} cannot be written: {error.strerror}. Mend that and try again."
            raise ToolError(Fault.STATE_UNAVAILABLE, message, path=str(change.path)) from None


def _store(path: Path, text: str, project: Path) -> None:
    if text or (path.is_symlink() and path.suffix == ".toml"):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text.encode())
        return
    path.unlink()
    with suppress(OSError):
        for folder in path.relative_to(project).parents[:-1]:
            (project / folder).rmdir()
