"""How a change made the commands that run checks lenient."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workbench.audit.invocations import Invocation
from workbench.audit.model import Loosening, shortened
from workbench.languages.sides import is_test_side

_LENIENT_WITH_A_VALUE = frozenset(
    {"--deselect", "--ignore", "--ignore-glob", "--ignore-pattern", "--extend-ignore", "--exclude"}
    | {"--skip", "--disable", "--disable-error-code", "--issues-exit-code", "-A"}
    | {"--testPathIgnorePatterns", "--testNamePattern", "-k", "-m", "-t", "-run", "-skip"}
    | {"--reruns", "--retry", "--retries"}
    | {"--testPathPattern", "--testPathPatterns", "--testFailureExitCode", "--test-name-pattern"}
)
_LENIENT = frozenset(
    {"--exit-zero", "--passWithNoTests", "--collect-only", "--co", "--no-run", "--fix-only"}
    | {"--noCheck", "--ignore-missing-imports", "--no-strict-optional", "-vet=off"}
    | {"--updateSnapshot", "--update", "--snapshot-update", "-u"}
    | {"--lf", "--last-failed", "--changed", "--onlyChanged", "--lib", "-short"}
)
_STRICT = re.compile(
    r"(?<!\S)(?:--strict[\w-]*|-W ?error|-D ?warnings|--deny[= ]warnings|--max-warnings[= ]0"
    r"|--cov-fail-under|--workspace|-race|\./\.\.\.)"
)
_LIMIT = re.compile(r"(--(?:cov-)?fail-under|--max-warnings)[= ](\d{1,9})")
_SHARD = re.compile(r"--shard[= ](\d+)/(\d{1,9})\b")
_TAKES_NO_VALUE = re.compile(r"-[qvxs]+|--(?:verbose|quiet|run|all|workspace|release|locked)|.*=.*")
_VITEST_MODES = ("run", "watch", "dev", "related", "bench", "list", "typecheck")
_PLAINLY_HIDDEN = re.compile(r"-|(?:\|\||;) (?:true|:|exit 0|echo)")

Runs = Sequence[Invocation]


def checkers_in(runs: Runs) -> set[str]:
    return {run.checker for run in runs}


def loosened_commands(
    path: str, before: Runs, after: Runs, taken_up: set[str]
) -> Iterator[Loosening]:
    """Compare a file's commands. A dropped checker may give way to one of those `taken_up`."""
    holds_only_flags = path.endswith((".toml", ".ini", ".cfg")) and not path.endswith(
        ".workbench.toml"
    )
    for checker in sorted(checkers_in([*before, *after])):
        was, now = ([run for run in side if run.checker == checker] for side in (before, after))
        if now or (holds_only_flags and not taken_up):
            yield from _loosened_runs(checker, was, now)
        elif not taken_up:
            yield Loosening(checker, f"{checker} is no longer run", "")


def _loosened_runs(checker: str, was: Runs, now: Runs) -> Iterator[Loosening]:
    # A further command that runs a part of the tests takes nothing away.
    only_adds_runs = bool(was) and Counter(was) <= Counter(now)
    added = [run for run in now if run not in was]
    hidden_by = next((run.hidden_by for run in added if run.hidden_by), "")
    hides_more = sum(bool(run.hidden_by) for run in now) > sum(bool(run.hidden_by) for run in was)
    # A new command may pipe its output for some other purpose than to check.
    is_telling = _PLAINLY_HIDDEN.match(hidden_by) or (was and not only_adds_runs)
    if hidden_by and hides_more and is_telling:
        yield _run_with(checker, hidden_by)
    if not only_adds_runs:
        for option in _lenient_options(now) - _lenient_options(was):
            yield _run_with(checker, option)
    strict = _strict_options(now)
    for option in sorted(_strict_options(was) - strict):
        if not (option.startswith("--strict") and "--strict" in strict):
            yield Loosening(checker, f"{checker} is no longer run with `{option}`", checker)
    old, new = (
        dict(_LIMIT.findall(" ".join(w for run in side for w in run.arguments)))
        for side in (was, now)
    )
    for option in sorted(old.keys() & new.keys()):
        rise = int(new[option]) - int(old[option])
        # The loss of a limit of 0 is told above.
        if int(old[option]) and (rise > 0 if "max" in option else rise < 0):
            yield _run_with(checker, f"{option} {new[option]}")
    whole_before, whole_now = (sum(not _named_tests(run) for run in side) for side in (was, now))
    named = next(filter(None, map(_named_tests, added)), None)
    if named and whole_now < whole_before:
        yield Loosening(checker, f"{checker} now runs only {shortened(' '.join(named))}", named[0])


def _run_with(checker: str, words: str) -> Loosening:
    shown = "a leading `-`" if words == "-" else f"`{shortened(words)}`"
    return Loosening(checker, f"{checker} is now run with {shown}", words.split()[-1].strip("'"))


def _lenient_options(runs: Runs) -> Counter[str]:
    options = Counter[str]()
    for run in runs:
        for word, following in pairwise([*run.arguments, ""]):
            option, _, value = word.partition("=")
            if re.match(r"-[km][^=]* ", word):
                option, value = word[:2], word[2:]
            if word in _LENIENT:
                options[word] += 1
            elif option in _LENIENT_WITH_A_VALUE and (value or following):
                options[shlex.join([option, value or following])] += 1
    return options + Counter(_lone_shards(runs))


def _lone_shards(runs: Runs) -> list[str]:
    """The `--shard` options that are not run together with all the other shards."""
    shards = {each for run in runs for each in _SHARD.findall(" ".join(run.arguments))}
    totals = Counter(total for _, total in shards)
    return sorted(f"--shard {own}/{total}" for own, total in shards if totals[total] < int(total))


def _strict_options(runs: Runs) -> set[str]:
    return {option for run in runs for option in _STRICT.findall(" ".join(run.arguments))}


def _named_tests(run: Invocation) -> list[str]:
    """The arguments that pick tests: a file, a folder inside another, or a filter."""
    named = []
    for earlier, word in pairwise(["", *run.arguments]):
        is_a_value = earlier.startswith("-") and not _TAKES_NO_VALUE.fullmatch(earlier)
        if is_a_value or word.startswith("-") or "$" in word:
            continue
        is_folder = run.checker in ("pytest", "vitest", "jest") and re.search(r"\w/\w", word)
        takes_filter = run.checker in ("cargo test", "vitest", "jest") and word not in _VITEST_MODES
        is_filter = takes_filter and re.fullmatch(r"[\w:]+", word)
        path = word.partition("::")[0]
        if is_folder or is_filter or (os.path.splitext(path)[1] and is_test_side(path)):
            named.append(word)
    return named
