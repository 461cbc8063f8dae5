"""Checks that a change loosened in a config or a script."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.audit import commands, scripts
from workbench.audit.check_files import is_config, sets_checks
from workbench.audit.config_rules import loosened_settings
from workbench.audit.invocations import Invocation, configured_invocations, invocations_in
from workbench.audit.model import AuditCode, ChangedFile, Loosening, decoded, shortened
from workbench.audit.settings import Setting, settings_in
from workbench.core.file_io import MAX_CONFIG_BYTES, read_regular
from workbench.files.manifests import PROJECT_MANIFESTS
from workbench.journal.records import AuditFinding

_OWN_CONFIG = re.compile(r"\.?(ruff|mypy|pytest)\.(?:toml|ini)")


class _Checks(NamedTuple):
    settings: list[Setting]
    commands: list[Invocation]


def loosened_configs(
    files: Sequence[ChangedFile], unread: dict[str, str]
) -> Iterator[AuditFinding]:
    """Find the loosened checks. A file that does not parse goes into `unread`, with the reason."""
    versions = {}
    for file in files:
        if sets_checks(file.relative) and not _starts_a_project(file, files):
            try:
                versions[file] = (_in_force_before(file, files), _read(file, file.after))
            except (ValueError, RecursionError) as error:
                unread[file.path] = f"it does not parse: {shortened(str(error))}"
    taken_up = {
        checker
        for was, now in versions.values()
        for checker in commands.checkers_in(now.commands) - commands.checkers_in(was.commands)
    }
    for file, (old, new) in versions.items():
        # What one file gives up and another takes on has only moved.
        others = [pair for other, pair in versions.items() if other != file]
        given_up = {
            _gist(each) for was, now in others for each in {*was.settings} - {*now.settings}
        }
        taken_on = {
            _gist(each) for was, now in others for each in {*now.settings} - {*was.settings}
        }
        before = [s for s in old.settings if s in new.settings or _gist(s) not in taken_on]
        after = [s for s in new.settings if s in old.settings or _gist(s) not in given_up]
        moved = [c for was, now in others for c in was.commands if c not in now.commands]
        earlier = [*old.commands, *(command for command in moved if command in new.commands)]
        found = list(loosened_settings(file.path, before, after))
        if file.before is not None or "addopts" in decoded(file.after):
            found += commands.loosened_commands(file.path, earlier, new.commands, taken_up)
        if file.before and new.commands and not is_config(file.relative):
            found += scripts.loosened_script(decoded(file.before), decoded(file.after))
        found = found or list(scripts.emptied_scripts(old.settings, new.settings))
        if file.before and not found and file.path.endswith("edit-hooks.json"):
            found += scripts.loosened_stop_hooks(old.settings, new.settings)
        if file.after is None:
            is_replaced = any(key in ("select", "enable", "rules") for key, _ in taken_on)
            has_project = os.path.isdir(os.path.dirname(file.path))
            found = found[:1] if has_project and not is_replaced else []
        yield from (_finding(file, each) for each in found)


def _read(file: ChangedFile, content: bytes | None) -> _Checks:
    if not is_config(file.relative):
        return _Checks([], invocations_in(decoded(content)))
    settings = settings_in(file.path, content)
    return _Checks(settings, configured_invocations(file.path, settings))


def _in_force_before(file: ChangedFile, files: Sequence[ChangedFile]) -> _Checks:
    """A tool that gets a config of its own stops reading its table in pyproject.toml."""
    folder, name = os.path.split(file.path)
    own, shared = _OWN_CONFIG.fullmatch(name), os.path.join(folder, "pyproject.toml")
    if file.before is not None or not own or any(other.path == shared for other in files):
        return _read(file, file.before)
    try:
        every = settings_in(shared, read_regular(shared, MAX_CONFIG_BYTES))
    except (OSError, ValueError):
        every = []
    table = [each for each in every if each.keys[:2] == ("tool", own[1]) and each.keys[2:]]
    # ruff.toml has its settings at the top, and the others under the tool's name.
    start = 2 if own[1] == "ruff" else 1
    settings = [each._replace(keys=each.keys[start:]) for each in table]
    return _Checks(settings, configured_invocations(file.path, settings))


def _gist(setting: Setting) -> tuple[str, str]:
    return setting.keys[-1].removeprefix("extend"), setting.value


def _starts_a_project(file: ChangedFile, files: Sequence[ChangedFile]) -> bool:
    """A new project had no checks to loosen."""
    return file.before is None and any(
        other.before is None
        and os.path.basename(other.path) in PROJECT_MANIFESTS
        and file.path.startswith(os.path.join(os.path.dirname(other.path), ""))
        for other in files
    )


def _finding(file: ChangedFile, loosening: Loosening) -> AuditFinding:
    old_lines = set(decoded(file.before).split("\n"))
    lines = list(enumerate(decoded(file.after).split("\n"), 1))
    holding = [(text in old_lines, number) for number, text in lines if loosening.words in text]
    _, line = min(holding, default=(False, 1))
    message = f"{loosening.what} in {file.relative}"
    if file.after is None:
        message = f"{file.relative} was deleted: {loosening.what}"
    return AuditCode.CHECK_LOOSENED.at(file.path, line, loosening.name, message)
