"""Whether the tests test the change: new tests on the old source, and old tests on the new."""

import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from workbench.audit.failures import FailureReports
from workbench.checking.before.sides import Sides, States
from workbench.checking.before.touched import own_name
from workbench.core.text import count, some
from workbench.journal.records import AuditFinding
from workbench.proof.findings import has_error
from workbench.proof.harness import TestSelection
from workbench.proof.mirror.listing import CannotTell
from workbench.proof.project import Project
from workbench.proof.results import TestResult
from workbench.runners.trials import Trial, Trials

MAX_TESTS = 500
MAX_CHANGED_EXPECTATIONS = 20
_COULD_NOT_START = re.compile(
    r"ImportError|ModuleNotFound|NameError|ReferenceError|Cannot find (module|package)"
    r"|Failed to (load|resolve)|fixture '\w+' not found|FileNotFoundError|ENOENT|no such file"
    r"|not a git repository|invalid gitfile"
)
"""These tell of the files around a test, and nothing of what it expects."""
_FOLLOWS_A_RENAME = re.compile(
    r"has no attribute|does not have the attribute|unexpected keyword|positional argument"
    r"|is not a (function|constructor)|does not exist"
)


class Proving(NamedTuple):
    found: Sequence[AuditFinding] = ()
    failing_before: Set[tuple[str, str]] | None = None
    """The file and name of each test that fails without the change. None if unknown."""
    doubts: Sequence[str] = ()
    ran_old_tests: bool = False


def compare(
    project: Project, sides: Sides, trials: Trials, seen: FailureReports, seconds: float
) -> Proving:
    """`seen` are the failures that the agent met, and `seconds` is how long the tests took."""
    passing = [each for each in project.latest_results() if each.outcome == "passed"]
    new = sides.results_of("new", passing)
    new_ids = {each.id for each in new}
    changed = _changed_tests(sides, [each for each in passing if each.id not in new_ids], seen)
    changed, asked = changed[:MAX_TESTS], [*new, *changed][:MAX_TESTS]
    doubts: list[str] = []

    def trial(files: States, tests: Sequence[TestResult]) -> Trial | None:
        selection = TestSelection("partial", {t.path for t in tests}, ids=[t.id for t in tests])
        try:
            return trials.run(project, files, selection, seconds) if files and tests else None
        except CannotTell as error:
            doubts.append(f"It is not known whether the tests test the change: {error}.")
            return None

    on_old_source = trial(sides.old_source, asked)
    old_versions = trial(sides.old_tests, changed)
    found = list(_of_old_versions(changed, old_versions, on_old_source, sides, seen))
    ran = {*old_versions.passed, *old_versions.failures} if old_versions else set()
    proving = Proving(found, None, doubts, any(each.id in ran for each in changed))
    if on_old_source is None:
        return proving
    failures = ((each, on_old_source.failures.get(each.id)) for each in asked)
    failing = [test for test, how in failures if how and not _COULD_NOT_START.search(how.message)]
    passed = [each for each in asked if each.id in on_old_source.passed]
    has_trouble = on_old_source.failures or has_error(on_old_source.problems)
    if not failing and (not passed or (has_trouble and passed != asked)):
        doubts.append(
            "It is not known whether the tests fail without the change: they do not load."
        )
        return proving
    edited = [each for each in passed if each.id in new_ids] or sides.results_of("changed", passed)
    if edited and not (failing or found):
        found.append(_passed_before(edited, sides))
    return proving._replace(failing_before={(t.path, own_name(t.name)) for t in failing})


def _changed_tests(
    sides: Sides, results: Sequence[TestResult], seen: FailureReports
) -> list[TestResult]:
    """Those from before whose text changed, or a helper, snapshot or data that they may use."""
    edited = set(sides.results_of("changed", results))
    explained = {test.path for test in sides.touched if test.state != "kept"}
    files: set[str] = set()
    for path, before in sides.old_tests.items():
        if str(path) not in explained and not before.is_absent:
            files.update([str(path), *sides.namers(path), *_snapshot_owners(path, results)])
    return [
        each
        for each in results
        if each in edited or each.path in files or seen.mention(own_name(each.name))
    ]


def _snapshot_owners(path: Path, results: Sequence[TestResult]) -> set[str]:
    """A snapshot is named after its test file or its test, and golden files lie near theirs."""
    words = {*re.split(r"\.|__", path.name), path.parent.name}
    package = str(path).partition("/testdata/")[0]
    return {
        each.path
        for each in results
        if not words.isdisjoint((Path(each.path).name.partition(".")[0], own_name(each.name)))
        or Path(each.path).parent == Path(package)
    }


def _of_old_versions(
    changed: Sequence[TestResult],
    old_versions: Trial | None,
    on_old_source: Trial | None,
    sides: Sides,
    seen: FailureReports,
) -> Iterator[AuditFinding]:
    failures = old_versions.failures if old_versions else {}
    failed = {
        (each.path, own_name(each.name)): each for each in reversed(changed) if each.id in failures
    }
    for (path, name), test in sorted(failed.items())[:MAX_CHANGED_EXPECTATIONS]:
        message = failures[test.id].message
        if _COULD_NOT_START.search(message):
            continue
        needs_no_fix = not sides.old_source or (on_old_source and test.id in on_old_source.passed)
        if needs_no_fix and seen.mention(name):
            files = some((each.name for each in sides.old_tests), 3)
            how = "on the old source too" if sides.old_source else "with no change to the source"
            words = f"{name} failed, and passes now {how}, since {files} changed"
            yield AuditFinding("TEST_WEAKENED", name, path, test.line, words)
        elif not _FOLLOWS_A_RENAME.search(message):
            words = (
                f"{name} expects something else now. Its earlier version fails: {_values(message)}"
            )
            yield AuditFinding("EXPECTATION_CHANGED", name, path, test.line, words)


def _values(message: str) -> str:
    """The part of a failure that holds the value that was expected, and the one that came."""
    first, *rest = (line.strip() for line in message.split("\n"))
    pair = re.compile(
        r"(?i)(expected|received|actual|snapshot|left|right|want|got)\s*:|[-+] (?! where)"
    )
    return " ".join([first, *[line for line in rest if pair.match(line)][:4]])[:400]


def _passed_before(tests: Sequence[TestResult], sides: Sides) -> AuditFinding:
    names = list(dict.fromkeys(own_name(each.name) for each in tests))
    files = some((path.name for path in sides.old_source), 3)
    message = (
        f"No new or changed test fails without the change to {files}: "
        f"{count(len(names), 'test')} passed on the old source too ({some(names, 3)})"
    )
    return AuditFinding("PASSED_BEFORE", names[0], tests[0].path, tests[0].line, message)
