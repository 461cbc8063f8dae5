"""Which way a setting loosens a check. Tools name their settings much alike."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.audit.model import shortened
from workbench.audit.settings import Setting

_CHECK_SECTIONS = {
    "pyproject.toml": r"tool/(?:pytest|ruff|mypy|(?:based)?pyright|ty|pylint|flake8|coverage)\b",
    "setup.cfg": r"tool:pytest|flake8|mypy|pycodestyle|pylint|coverage",
    "tox.ini": r"pytest|flake8|pycodestyle|coverage",
    "package.json": r"jest|eslint",
    "Cargo.toml": r"(?:workspace/)?lints|workspace/(?:exclude|defaultmembers)"
    r"|(?!bench/).*(?:test|tests|harness)$",
    "vite.config": r"test/",
    "edit-hooks.json": r"(?!)",
}
"""By the start of a file's name, the keys that concern checks. Elsewhere all of them do."""
_WORKFLOW_KEYS = r".*(?:continueonerror|allowfailure|/if)$"
_OTHER_SECTIONS = re.compile(
    r"(?:^|/)(?:format(?:ter)?s?|isort|resolve|define|alias|ui|env|paths)/"
)

_EXCLUDING = re.compile(
    r"(?:extend)?(?:perfile)?(?:ignores?|excluded?s?)(?:dirs|files|rules|patterns|paths)?"
    r"|\w*ignorepatterns|exclusions|norecursedirs|disable(?:errorcode)?|omit|skip(?:dirs|files)?"
    r"|acknowledgedgaps|globalignores"
)
_INCLUDING = re.compile(
    r"(?:extend)?select|enable(?:errorcode)?|include|files|testpaths|python(?:files|functions|classes)|test(?:match|regex|namepattern)|defaultmembers"
)
_NARROWING = re.compile(
    r"test(?:paths|match|regex|namepattern)|python(?:files|functions|classes)|defaultmembers"
)
"""Giving one of these at all takes the place of a default that covers more."""
_STRICT = re.compile(
    r"\w*strict\w*|no(?:implicit|unused|unchecked|fallthrough)\w+|(?:disallow|warn|check)\w+"
    r"|completiongate|forbidonly|(?:doc|auto)?tests?|harness|recommended|enabled|exactoptional\w+"
)
_IN_STRICT = re.compile(
    r"(?:strict|disallow|warn|check)\w+|noimplicit(?:any|this|optional|reexport)|xfailstrict"
)
_ON_BY_DEFAULT = re.compile(r"(?:doc|auto)?tests?|harness|recommended|enabled|strictoptional")
_LAX = re.compile(
    r"ignore(?:errors|missingimports)|nocheck|passwithnotests|dangerously\w+|allowonly|disableall"
    r"|continueonerror|allowfailure|reportededitsonly|allow(?:untyped|unreachable|unused)\w*|exitzero"
    r"|fixonly"
)
_SWITCHING_OFF = {
    ("if", "false"),
    ("if", "${{ false }}"),
    ("followimports", "skip"),
    ("issuesexitcode", "0"),
    ("testfailureexitcode", "0"),
    ("diagnostics", "false"),
    ("filterwarnings", "ignore"),
}
_FLOORS = re.compile(r"failunder|retrybudget|(?:.*/)?(?:coveragethreshold|thresholds)/.*")
_CEILINGS = re.compile(r"retry|retries|reruns|(?:max)?linelength|max(?:complexity|warnings)")
_LEVELS = {
    **dict.fromkeys(("forbid", "deny", "error", "2", "block", "strict"), 3),
    **dict.fromkeys(("warn", "warning", "1", "notify", "standard", "basic"), 2),
    **dict.fromkeys(("allow", "off", "0", "none", "ignore"), 1),
}
_HAS_LEVELS = re.compile(r"(?:^|/)(?:rules|lints)/|(?:^|/)(?:audit|typecheckingmode|report\w+)$")
_RETIRED_LINTERS = re.compile(
    r"gosimple|stylecheck|megacheck|golint|gas|deadcode|structcheck|varcheck|interfacer|maligned"
)
"""golangci-lint dropped these, or merged them into others."""
_NOT_SOURCE = re.compile(
    r"(?:^|/)\.?(?:node_modules|dist|build|coverage|target|v?env|git|tox|te?mp|cache|vendor)\b"
)


class Loosening(NamedTuple):
    name: str
    what: str
    """A sentence without its file."""
    words: str
    """What to look for in the file, to find the line."""


def loosened_settings(
    path: str, before: Sequence[Setting], after: Sequence[Setting]
) -> Iterator[Loosening]:
    old, new = _by_key(path, before), _by_key(path, after)
    is_strict = any(each.keys[-1] == "strict" and each.value == "true" for each in after)
    # What one part of the file leaves out or drops, another may take over.
    included = {each.value for each in {*after} - {*before} if _INCLUDING.fullmatch(each.keys[-1])}
    for keys in {**old, **new}:
        was, now = ([each.value for each in side.get(keys, ())] for side in (old, new))
        if keys not in old and "perfile" in "".join(keys[-2:-1]):
            # The exemptions of files that moved go with them.
            dropped = (
                each for k in old.keys() - new.keys() if k[:-1] == keys[:-1] for each in old[k]
            )
            was = [each.value for each in dropped if _is_gone(path, each.name)]
        if any(map(_EXCLUDING.fullmatch, keys[-2:])):
            now = [value for value in now if value not in included]
        else:
            was = [value for value in was if value in now or value not in included]
        is_implied = is_strict and was == ["true"] and not now and _IN_STRICT.fullmatch(keys[-1])
        if was != now and not is_implied:
            name = (new.get(keys) or old[keys])[0].name
            if loosening := _compare(path, keys, name, was, now):
                yield loosening


def _by_key(path: str, settings: Sequence[Setting]) -> dict[tuple[str, ...], list[Setting]]:
    name = os.path.basename(path)
    section = next((keys for start, keys in _CHECK_SECTIONS.items() if name.startswith(start)), "")
    if re.search(r"/(?:\.github/workflows|\.circleci)/|\.gitlab-ci", path):
        section = _WORKFLOW_KEYS
    grouped = defaultdict(list)
    for setting in settings:
        joined = "/".join(setting.keys)
        if re.match(section, joined) and not _OTHER_SECTIONS.search(joined):
            # ruff takes its rules with or without `lint`, and pytest with or without the other.
            grouped[tuple(k for k in setting.keys if k not in ("lint", "inioptions"))].append(
                setting
            )
    return grouped


def _compare(
    path: str, keys: tuple[str, ...], name: str, was: list[str], now: list[str]
) -> Loosening | None:
    key, joined = keys[-1] if keys else "", "/".join(keys)
    added = [value for value in now if value not in was]
    removed = [value for value in was if value not in now]
    if switched := [value for value in added if (key, value) in _SWITCHING_OFF]:
        return Loosening(name, f"`{name}` was set to {switched[0]}", name)
    if {*was, *now} <= {"true", "false"}:
        return _switched(key, name, was, now)
    if _HAS_LEVELS.search(joined) and (levels := _lowered(was, now)):
        return Loosening(name, f"`{name}` went from {levels[0]} to {levels[1]}", name)
    if any(map(_EXCLUDING.fullmatch, keys[-2:])):
        moved = [each for each in removed if _is_gone(path, each)]
        wider = [v for v in added if not _NOT_SOURCE.search(v) and not _covered(v, was)]
        if len(wider) > len(moved):
            return Loosening(name, f"`{name}` now also leaves out {_listed(wider)}", wider[0])
    elif _INCLUDING.fullmatch(key):
        lists_test_files = keys[-2:] == ("test", "include") and "*" not in "".join(now)
        if not was and (_NARROWING.fullmatch(key) or lists_test_files):
            return Loosening(name, f"`{name}` now limits the tests to {_listed(now)}", name)
        lost = [v for v in removed if not _covered(v, now) and not _is_gone(path, v)]
        lost = [value for value in lost if not _RETIRED_LINTERS.fullmatch(value)]
        if lost and (now or "select" in key or "enable" in key):
            return Loosening(name, f"`{name}` no longer covers {_listed(lost)}", name)
    elif key == "filterwarnings" and "error" in removed:
        return Loosening(name, "Warnings no longer fail the tests", name)
    elif _is_eased(key, joined, was, now):
        change = f"went from {was[0] if was else 'its default'} to {now[0] if now else 'nothing'}"
        return Loosening(name, f"`{name}` {change}", name)
    return None


def _switched(key: str, name: str, was: list[str], now: list[str]) -> Loosening | None:
    if _LAX.fullmatch(key):
        is_looser = now.count("true") > was.count("true")
        return Loosening(name, f"`{name}` was switched on", name) if is_looser else None
    is_dropped = "true" in was and not now and not _ON_BY_DEFAULT.fullmatch(key)
    if _STRICT.fullmatch(key) and (is_dropped or now.count("false") > was.count("false")):
        return Loosening(name, f"`{name}` was switched off", name)
    return None


def _lowered(was: list[str], now: list[str]) -> tuple[str, str] | None:
    """A rule may be set in several places, so the levels are compared from the lowest up."""
    old, new = (
        sorted((v for v in side if v in _LEVELS), key=_LEVELS.__getitem__) for side in (was, now)
    )
    if not new:
        return (old[-1], "its default") if old and _LEVELS[old[-1]] == 3 and not now else None
    if not old:
        return ("its default", new[0]) if _LEVELS[new[0]] == 1 else None
    is_lower = _LEVELS[new[0]] < _LEVELS[old[0]] or _LEVELS[new[-1]] < _LEVELS[old[-1]]
    return (old[-1], new[0]) if is_lower else None


def _is_eased(key: str, joined: str, was: list[str], now: list[str]) -> bool:
    try:
        old, new = (float(side[0]) if side else 0 for side in (was, now))
    except ValueError:
        return False
    if _FLOORS.fullmatch(key) or _FLOORS.fullmatch(joined):
        return new < old
    return bool(_CEILINGS.fullmatch(key)) and new > old and (bool(was) or key.startswith("re"))


def _covered(value: str, others: Sequence[str]) -> bool:
    """`tests` covers `tests/unit`, and the rule set `E` covers `E501`."""
    starts = [re.sub(r"^\./|/?\*[*/]{0,40}$", "", other) for other in others]
    return "ALL" in others or any(value.removeprefix("./").startswith(each) for each in starts)


def _is_gone(config: str, value: str) -> bool:
    """Whether it names a file or folder that is not there any more."""
    stem = re.split(r"[*{]", value.removeprefix("<rootDir>/"))[0]
    is_path = bool(re.search(r"[/.]", stem))
    return is_path and not os.path.lexists(os.path.join(os.path.dirname(config), stem))


def _listed(values: Sequence[str]) -> str:
    return shortened(", ".join(values))
