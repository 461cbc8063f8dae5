"""The commands that stand for one `cargo nextest run`, be it ours or the project's."""

import re

from workbench.runners.cargo.running.request import OUTPUT_FLAGS

_ONLY_RUN = "--(no-)?fail-fast|--n?ff|--no-?capture|--hide-progress-bar"
_ONLY_RUN_VALUES = (
    "-j|--(jobs|test-threads|retries|max-fail|no-tests|flaky-result|show-progress"
    "|(final-)?status-level|(failure|success)-output)"
)
_ONLY_NEXTEST_VALUES = "-[PE]|--(profile|filterset|filter-expr|run-ignored|partition|config-file)"
_WHEN_TO_STOP = "--(no-)?fail-fast|--n?ff|--max-fail(=.*)?"


def without(words: list[str], flags: str, valued: str = "") -> list[str]:
    """The words without some flags, and without others along with their values."""
    kept, rest = [], iter(words)
    for word in rest:
        if valued and re.fullmatch(valued, word):
            next(rest, None)
        elif not (re.fullmatch(flags, word) or (valued and re.match(f"({valued})(=|\\d)", word))):
            kept.append(word)
    return kept


def building_flags(flags: list[str]) -> list[str]:
    """Those of nextest's flags that cargo knows too."""
    kept = without(flags, _ONLY_RUN, _ONLY_RUN_VALUES)
    kept = without(kept, "--ignore-default-filter", _ONLY_NEXTEST_VALUES)
    return [word.replace("--cargo-profile", "--profile") for word in kept]


def nextest_commands(start: list[str], flags: list[str], tail: list[str]) -> dict[str, list[str]]:
    """Have cargo build, so that stale binaries are found, and nextest list and run."""
    listing = [*without(flags, _ONLY_RUN, _ONLY_RUN_VALUES), "--message-format=json"]
    running = [*flags, "--message-format=libtest-json"]
    if not any(re.fullmatch(_WHEN_TO_STOP, word) for word in flags):
        running.append("--no-fail-fast")
    return {
        "cargo": [*start, "test", *building_flags(flags), "--no-run", *OUTPUT_FLAGS],
        "list": [*start, "nextest", "list", *listing, "--color=never", *tail],
        "nextest": [*start, "nextest", "run", *running, "--color=never", *tail],
    }
