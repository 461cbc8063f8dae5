"""Checks that a change loosened: in a config, in a script, or for a whole source file."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.audit import commands
from workbench.audit.config_rules import Loosening, loosened_settings
from workbench.audit.model import AuditCode, ChangedFile, decoded, shortened
from workbench.audit.pairing import SuiteVersion
from workbench.audit.settings import Setting, is_config, settings_in
from workbench.files.manifests import PROJECT_MANIFESTS
from workbench.journal.records import AuditFinding
from workbench.languages.suites import found_in, line_of

_GENERATED = re.compile(rb"(?i)\b(?:@generated|do not edit|auto-?generated)\b")
_TRUST_COMMAND = re.compile(
    r"(?:^|[;&|(]|\s-m|\b(?:run|exec|uvx|env))\s*[\"']?\S*workbench[\"']? trust\b", re.M
)


class _Checks(NamedTuple):
    settings: list[Setting]
    commands: list[str]


def sets_checks(relative: str) -> bool:
    return is_config(relative) or commands.is_script(relative)


def loosened_configs(
    files: Sequence[ChangedFile], unread: dict[str, str]
) -> Iterator[AuditFinding]:
    """Adds to `unread` the files that do not parse, with the reason."""
    versions = {}
    for file in files:
        if sets_checks(file.relative) and not _starts_a_project(file, files):
            try:
                versions[file] = (_read(file, file.before), _read(file, file.after))
            except (ValueError, RecursionError) as error:
                unread[file.path] = f"it does not parse: {shortened(str(error))}"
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
        added = [c for was, now in versions.values() for c in now.commands if c not in was.commands]
        earlier = [*old.commands, *(command for command in moved if command in new.commands)]
        found = list(loosened_settings(file.path, before, after))
        if file.before is not None or "addopts" in decoded(file.after):
            still_run = commands.checkers_in(added)
            found += commands.loosened_commands(file.path, earlier, new.commands, still_run)
        if file.after is None:
            is_replaced = any(key in ("select", "enable", "rules") for key, _ in taken_on)
            has_project = os.path.isdir(os.path.dirname(file.path))
            found = found[:1] if has_project and not is_replaced else []
        yield from (_finding(file, each) for each in found)


def new_suppressions(
    before: Sequence[SuiteVersion], after: Sequence[SuiteVersion]
) -> Iterator[AuditFinding]:
    """One that left another file has moved with its code."""
    earlier = Counter(words for source in before for words, _, _ in _suppressions(source))
    found = [(source, *each) for source in after for each in _suppressions(source)]
    # A file's own earlier suppressions are accounted for first.
    found.sort(key=lambda each: each[1].encode() not in (each[0].file.before or b""))
    for source, words, effect, line in found:
        earlier[words] -= 1
        if earlier[words] < 0 and not _GENERATED.search((source.file.after or b"")[:1000]):
            message = f"`{shortened(words)}` {effect}"
            yield AuditCode.CHECK_LOOSENED.at(source.file.path, line, shortened(words), message)


def runs_trust(command: str) -> bool:
    return bool(_TRUST_COMMAND.search(command))


def _suppressions(source: SuiteVersion) -> Iterator[tuple[str, str, int]]:
    for pattern, effect in source.reader.loosenings:
        for words, node in found_in(source.suite.root, pattern):
            yield " ".join(words.split()), effect, line_of(node)


def _read(file: ChangedFile, content: bytes | None) -> _Checks:
    if not is_config(file.relative):
        return _Checks([], commands.script_commands(content))
    settings = settings_in(file.path, content)
    return _Checks(settings, commands.configured_commands(settings))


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
