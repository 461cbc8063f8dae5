"""Reading the config: the project's beats the user's, and only the user's adds roots."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from workbench.core import trust
from workbench.core.config import Config, Section
from workbench.core.diagnostics import Diagnostic, Fault, ToolError, unknown_name
from workbench.core.file_io import read_config_text
from workbench.core.folders import config_folder, pi_folder
from workbench.core.toml import parse_toml
from workbench.core.untrusted_settings import without_weakening

PROJECT_CONFIG = ".workbench.toml"

Table = dict[str, Any]


def user_config_path() -> Path:
    return config_folder() / "config.toml"


def load_config(
    project: Path | None, *, trust_all: bool = False, lenient: bool = False
) -> tuple[Config, list[Diagnostic]]:
    """The config in force and what the user should hear about it. Read anew for each request.

    With `lenient`, a broken config of a project that was never trusted is only a warning.
    """
    table, user_notes = parse_settings(user_config_path(), read_config_text(user_config_path()))
    notes = list(user_notes)
    if project:
        try:
            table = _merge(table, _project_settings(project, table, trust_all, notes))
        except ToolError as error:
            if not lenient or trust_all or trust.is_trusted(project):
                raise
            notes.append(msgspec.structs.replace(error.diagnostic, severity="warning"))
    return msgspec.convert(table, Config), notes


def _project_settings(
    project: Path, user: Table, trust_all: bool, notes: list[Diagnostic]
) -> Table:
    path = project / PROJECT_CONFIG
    try:
        version = trust.version_in_force(path, trust_all=trust_all)
    except ToolError as error:
        if error.diagnostic.code != Fault.STATE_UNAVAILABLE:
            raise
        # Only what needs trust is refused for want of the trust list.
        version = trust.Version(path, read_config_text(path), trusted=False)
        if version.text is not None:
            notes.append(msgspec.structs.replace(error.diagnostic, severity="warning"))
    settings, own_notes = parse_settings(path, version.text)
    notes += own_notes
    if version.changed:
        notes.append(version.change_notice())
    if "roots" in settings:
        message = f"`roots` in {path} has no effect. Move it to {user_config_path()}."
        notes.append(Diagnostic(Fault.INVALID_CONFIG.value, "warning", message, str(path)))
    settings = {key: value for key, value in settings.items() if key != "roots"}
    if version.trusted:
        return settings
    harmless, withheld = without_weakening(settings, user)
    if withheld:
        message = f"{path} is not trusted, so {', '.join(withheld)} has no effect until it is."
        notes.append(Diagnostic(Fault.UNTRUSTED.value, "info", message, str(path)))
    return harmless


def configured_roots(config: Config) -> list[str]:
    """The user's roots as written: TRACE_PATH, else config.toml's and trace.json's."""
    if listed := os.environ.get("TRACE_PATH"):
        return [entry for entry in listed.split(os.pathsep) if entry]
    own = [os.path.expanduser(entry) for entry in config.roots]
    return own + [entry for entry in _trace_roots() if entry not in own]


def usable_roots(config: Config) -> tuple[list[str], list[Diagnostic]]:
    """The user's roots that are folders, and a warning for each other."""
    entries = configured_roots(config)
    usable = [entry for entry in entries if os.path.isabs(entry) and os.path.isdir(entry)]
    wording = "The configured root {} is not an existing absolute folder. Mend it."
    faults = (wording.format(entry) for entry in entries if entry not in usable)
    return usable, [Diagnostic(Fault.INVALID_CONFIG.value, "warning", each) for each in faults]


class _TraceFile(msgspec.Struct):
    roots: list[str]


def _trace_roots() -> list[str]:
    path = pi_folder() / "trace.json"
    text = read_config_text(path)
    try:
        return [] if text is None else msgspec.json.decode(text, type=_TraceFile).roots
    except (msgspec.DecodeError, RecursionError) as error:
        message = f'{path}: {error}. It should read {{"roots": ["/absolute/folder"]}}.'
        raise ToolError(Fault.INVALID_CONFIG, message, path=str(path)) from None


@lru_cache(maxsize=8)
def parse_settings(path: Path, text: str | None) -> tuple[Table, tuple[Diagnostic, ...]]:
    if text is None:
        return {}, ()
    try:
        table = parse_toml(text)
        msgspec.convert(table, Config)
    except (ValueError, msgspec.ValidationError) as error:
        message = f"{path}: {str(error).replace('`$.', '`')}. Correct it there."
        raise ToolError(Fault.INVALID_CONFIG, message, path=str(path)) from None
    return table, tuple(
        Diagnostic(Fault.INVALID_CONFIG.value, "warning", f"{path}: {problem}", str(path))
        for problem in _unknown_keys(table, Config(), "")
    )


def _unknown_keys(table: Table, section: Section, prefix: str) -> Iterator[str]:
    for key, value in table.items():
        if key not in section.__struct_fields__:
            yield unknown_name("key", prefix + key, list(_key_names(Config(), "")))
        elif isinstance(inner := getattr(section, key), Section):
            yield from _unknown_keys(value, inner, f"{prefix}{key}.")


def _key_names(section: Section, prefix: str) -> Iterator[str]:
    for key in section.__struct_fields__:
        yield prefix + key
        if isinstance(inner := getattr(section, key), Section):
            yield from _key_names(inner, f"{prefix}{key}.")


def _merge(base: Table, overrides: Table) -> Table:
    merged = dict(base)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged
