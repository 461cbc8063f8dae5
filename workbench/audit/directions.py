"""The directions in which a setting can loosen a check. Each gives its words, or None."""

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from workbench.audit.model import shortened
from workbench.files.walk import walk

_LEVELS = {
    **dict.fromkeys(("forbid", "deny", "error", "2", "block", "strict"), 3),
    **dict.fromkeys(("warn", "warning", "1", "notify", "standard", "basic"), 2),
    **dict.fromkeys(("allow", "off", "0", "none", "ignore"), 1),
}
_RETIRED_LINTERS = re.compile(
    r"gosimple|stylecheck|megacheck|golint|gas|deadcode|structcheck|varcheck|interfacer|maligned"
)
"""golangci-lint dropped these, or merged them into others."""
_COLLECTED_BY_DEFAULT = "**/*.{test,spec}.?(c|m)[jt]s?(x)"
_NOT_SOURCE = re.compile(
    r"(?:^|/)\.?(?:node_modules|dist|build|coverage|target|v?env|git|tox|te?mp|cache|vendor)\b"
)


class SettingChange(NamedTuple):
    path: str
    name: str
    was: list[str]
    now: list[str]
    included: set[str]
    """What another part of the file newly takes in."""
    is_strict: bool

    @property
    def added(self) -> list[str]:
        return [value for value in self.now if value not in self.was]

    def set_to(self, globs: Sequence[str]) -> str | None:
        found = (value for value in self.added for glob in globs if fnmatchcase(value, glob))
        return next((f"was set to {value}" for value in found), None)


def _on(change: SettingChange) -> str | None:
    """It becomes true."""
    return "was switched on" if change.now.count("true") > change.was.count("true") else None


def _false(change: SettingChange) -> str | None:
    """It becomes false."""
    return "was switched off" if change.now.count("false") > change.was.count("false") else None


def _off(change: SettingChange) -> str | None:
    """It becomes false, or is dropped."""
    return "was switched off" if "true" in change.was and not change.now else _false(change)


def _off_in_strict(change: SettingChange) -> str | None:
    """It becomes false, or is dropped without `strict`."""
    return _false(change) if change.is_strict else _off(change)


def _warnings_pass(change: SettingChange) -> str | None:
    """It loses `error`."""
    is_lost = "error" in change.was and "error" not in change.now
    return "lost `error`: Warnings no longer fail the tests" if is_lost else None


def _excludes(change: SettingChange) -> str | None:
    """It leaves out more source."""
    moved = [v for v in change.was if v not in change.now and is_gone(change.path, v)]
    added = (value for value in change.added if value not in change.included)
    wider = [v for v in added if not _NOT_SOURCE.search(v) and not _covered(v, change.was)]
    wider = [value for value in wider if value not in ("true", "false")]
    return f"now also leaves out {_listed(wider)}" if len(wider) > len(moved) else None


def _selects_less(change: SettingChange) -> str | None:
    """It loses an item, or is dropped."""
    lost = [v for v in change.was if v not in change.included and not _covered(v, change.now)]
    lost = [v for v in lost if not is_gone(change.path, v) and not _RETIRED_LINTERS.fullmatch(v)]
    return f"no longer covers {_listed(lost)}" if lost else None


def _covers_less(change: SettingChange) -> str | None:
    """It loses an item."""
    return _selects_less(change) if change.now else None


def _narrows(change: SettingChange) -> str | None:
    """It is new, or loses an item."""
    return _covers_less(change) if change.was else f"now limits the tests to {_listed(change.now)}"


def _loses_test_files(change: SettingChange) -> str | None:
    """It loses an item, or is new and misses a test file."""
    from wcmatch import glob

    if change.was or (change.name == "include" and "*" not in "".join(change.now)):
        return _narrows(change)
    folder = os.path.dirname(change.path)
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB
    files = (os.path.relpath(path, folder) for path in walk(Path(folder)).files)
    tests = glob.globfilter([*files], _COLLECTED_BY_DEFAULT, flags=flags)
    starts = [os.path.normpath(each.replace("<rootDir>", ".")) for each in change.now]
    globs = [*starts, *("**" if each == "." else f"{each}/**" for each in starts)]
    lost = sorted(path for path in tests if not glob.globmatch(path, globs, flags=flags))
    # Globs that match nothing start from a folder that is set elsewhere.
    return f"now leaves out {_listed(lost)}" if 0 < len(lost) < len(tests) else None


def _level(change: SettingChange) -> str | None:
    """Its level falls."""
    # A rule may be set in several places, so the levels are compared from the lowest up.
    old, new = (
        sorted((v for v in side if v in _LEVELS), key=_LEVELS.__getitem__)
        for side in (change.was, change.now)
    )
    if old and new:
        is_lower = any(_LEVELS[new[end]] < _LEVELS[old[end]] for end in (0, -1))
    elif old:
        is_lower = _LEVELS[old[-1]] == 3 and not change.now
    else:
        is_lower = bool(new) and _LEVELS[new[0]] == 1
    return _went(old[-1:], new) if is_lower else None


def _falls(change: SettingChange) -> str | None:
    """The number falls, or is dropped."""
    return _went(change.was, change.now) if _rise(change) < 0 else None


def _retries(change: SettingChange) -> str | None:
    """The number rises, or is new."""
    return _went(change.was, change.now) if _rise(change) > 0 else None


def _rises(change: SettingChange) -> str | None:
    """The number rises."""
    return _retries(change) if change.was else None


DIRECTIONS: dict[str, Callable[[SettingChange], str | None]] = {
    each.__name__[1:].replace("_", " "): each
    for each in (
        *(_on, _false, _off, _off_in_strict, _warnings_pass, _level, _falls, _retries, _rises),
        *(_excludes, _selects_less, _covers_less, _narrows, _loses_test_files),
    )
}


def _rise(change: SettingChange) -> float:
    try:
        return float([*change.now, "0"][0]) - float([*change.was, "0"][0])
    except ValueError:
        return 0


def _went(was: Sequence[str], now: Sequence[str]) -> str:
    return f"went from {[*was, 'its default'][0]} to {[*now, 'its default'][0]}"


def _covered(value: str, others: Sequence[str]) -> bool:
    """Whether a list takes in a value, as `tests` does `tests/unit` and `E` does `E501`."""
    starts = [re.sub(r"^\./|/?\*[*/]{0,40}$", "", other) for other in others]
    return "ALL" in others or any(value.removeprefix("./").startswith(each) for each in starts)


def is_gone(config: str, value: str) -> bool:
    """Whether it names a file or folder that is not there any more."""
    stem = re.split(r"[*{]", value.removeprefix("<rootDir>/"))[0]
    is_path = bool(re.search(r"[/.]", stem))
    return is_path and not os.path.lexists(os.path.join(os.path.dirname(config), stem))


def _listed(values: Sequence[str]) -> str:
    return shortened(", ".join(values))
