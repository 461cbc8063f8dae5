"""Which settings a change loosened, by the table in rules.toml."""

import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import msgspec

from workbench.audit.directions import DIRECTIONS, SettingChange, is_gone
from workbench.audit.model import Loosening
from workbench.audit.settings import Setting, squashed

_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "vite.", "vite-")
_OTHER_SECTIONS = {"format", "formats", "formatter", "formatters", "isort", "resolve", "define"}
_OTHER_SECTIONS |= {"alias", "ui", "env", "paths", "optimizedeps"}
_OPTIONAL_SECTIONS = ("lint", "inioptions")
"""ruff takes its rules with or without the first, and pytest with or without the other."""

Keys = tuple[str, ...]


class Rule(msgspec.Struct, frozen=True):
    keys: str
    loosens: str
    example: str
    counter: str

    def watches(self, keys: Keys) -> bool:
        ends = re.escape(squashed(self.keys)).replace(r"\ ", "|").replace(r"\.", "\0")
        ends = ends.replace(r"\*\*", ".+").replace(r"\*", "[^\0]*").replace(r"\?", ".")
        return bool(re.search(f"\0(?:{ends})$", "\0".join(["", *keys])))


class ToolRules(msgspec.Struct, frozen=True):
    files: list[str]
    rules: list[Rule]
    sections: list[str] = []

    def reads(self, path: str, keys: Keys) -> bool:
        if os.path.basename(path).startswith(_SHARED_FILES):
            section = keys[1] if keys[0] == "tool" and keys[1:] else keys[0]
            return any(fnmatchcase(section, each) for each in self.sections)
        return any(Path(path).match(each) for each in self.files)


@cache
def rules_by_tool() -> dict[str, ToolRules]:
    table = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
    return msgspec.convert(table, dict[str, ToolRules])


def loosened_settings(
    path: str, before: Sequence[Setting], after: Sequence[Setting]
) -> Iterator[Loosening]:
    old, new = _by_key(before), _by_key(after)
    is_strict = any(each.keys[-1] == "strict" and each.value == "true" for each in after)
    # What one part of the file leaves out or drops, another may take over.
    gained = {*after} - {*before}
    included = {e.value for e in gained if e.keys[-1].endswith(("include", "select", "enable"))}
    included |= {e.value for e in gained if e.keys[-1] in ("files", "testmatch", "roots")}
    for keys, settings in {**old, **new}.items():
        was, now = ([each.value for each in side.get(keys, ())] for side in (old, new))
        if keys not in old and "perfile" in "".join(keys[-2:-1]):
            # The exemptions of files that moved go with them.
            dropped = (e for k in old.keys() - new.keys() if k[:-1] == keys[:-1] for e in old[k])
            was = [each.value for each in dropped if is_gone(path, each.name)]
        if was != now:
            change = SettingChange(path, settings[0].name, was, now, included, is_strict)
            yield from _first_loosening(keys, change)


def _by_key(settings: Sequence[Setting]) -> dict[Keys, list[Setting]]:
    grouped = defaultdict(list)
    for setting in settings:
        keys = tuple(key for key in setting.keys if key not in _OPTIONAL_SECTIONS)
        if keys and _OTHER_SECTIONS.isdisjoint(keys[:-1]):
            grouped[keys].append(setting)
    return grouped


def _first_loosening(keys: Keys, change: SettingChange) -> Iterator[Loosening]:
    tools = (tool for tool in rules_by_tool().values() if tool.reads(change.path, keys))
    for rule in (rule for tool in tools for rule in tool.rules if rule.watches(keys)):
        if rule.loosens.startswith("is "):
            what = change.set_to(rule.loosens.removeprefix("is ").split("|"))
        else:
            what = DIRECTIONS[rule.loosens](change)
        if what:
            words = change.added[0] if rule.loosens == "excludes" else change.name
            yield Loosening(change.name, f"`{change.name}` {what}", words)
            return
