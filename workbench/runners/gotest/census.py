"""The tests in a Go module's sources, held against those that ran."""

import os
import re
from collections.abc import Iterator, Sequence, Set

from workbench.languages.go.suites import is_test_file
from workbench.proof.census import GapReason, NotRun
from workbench.proof.declared import SourceTest
from workbench.proof.harness import Harness
from workbench.proof.results import TestResult
from workbench.runners.gotest.events import GoTranscript
from workbench.runners.gotest.sources import GoFile, GoModule, is_for_another_platform


def gaps_in(
    harness: Harness,
    module: GoModule,
    transcript: GoTranscript,
    results: Sequence[TestResult],
    scope: Set[str] | None,
) -> Iterator[NotRun]:
    for each in results:
        if each.outcome == "skipped":
            yield harness.gap(
                each.name,
                each.path,
                each.line,
                GapReason.SKIPPED,
                f"skipped: {each.detail}".rstrip(": "),
            )
    ran = {(module.folder_of(package), name) for package, name in transcript.cases}
    packages = {
        module.folder_of(case.package): case.outcome
        for case in transcript.cases.values()
        if not case.name
    }
    for path in sorted(module.files.keys() if scope is None else module.files.keys() & scope):
        file, folder = module.files[path], os.path.dirname(path)
        outcome = packages.get(folder, "failed" if transcript.is_broken else "passed")
        is_broken, has_run = outcome not in ("passed", "skipped"), folder in packages
        for test in file.tests:
            if not _runs_by_itself(path, test) or (folder, test.name) in ran:
                continue
            if cause := _why_not(harness, module, path, file, test, is_broken, has_run):
                yield harness.gap(test.name, path, test.line, *cause)
        for name, line in file.lower_case.items():
            if is_test_file(path) and not _is_used(harness, module, path, name):
                yield harness.gap(
                    name,
                    path,
                    line,
                    GapReason.UNCOLLECTED,
                    "its name starts with a small letter, and nothing calls it",
                )


def _runs_by_itself(path: str, test: SourceTest) -> bool:
    """A method runs through its suite, and an example without output is only compiled."""
    if test.parents:
        return False
    is_example = test.name.startswith("Example")
    return not is_example or (is_test_file(path) and not test.uncollected)


def _why_not(
    harness: Harness,
    module: GoModule,
    path: str,
    file: GoFile,
    test: SourceTest,
    is_broken: bool,
    has_run: bool,
) -> tuple[GapReason, str] | None:
    if not is_test_file(path):
        if _is_used(harness, module, path, test.name):
            return None
        return GapReason.FILE_NOT_COLLECTED, "its file's name does not end in _test.go"
    if re.search(r"(^|/)[_.]", harness.relative(path)):
        return GapReason.FILE_NOT_COLLECTED, "go ignores names that start with `_` or `.`"
    if is_for_another_platform(path, file.constraint):
        return (
            GapReason.PLATFORM,
            f"{file.constraint or 'its file'} is for another platform or build",
        )
    if is_broken:
        return GapReason.UNREACHED, "its package did not build, or ended before it"
    if file.constraint:
        return GapReason.BUILD_TAG, f"its file needs the build tags `{file.constraint}`"
    if test.uncollected:
        return GapReason.UNCOLLECTED, f"it {test.uncollected}"
    if not has_run:
        return (
            GapReason.FILE_NOT_COLLECTED,
            "the command, or `ignore` in go.mod, leaves out its package",
        )
    return (
        GapReason.DESELECTED,
        "its package ran without it, as with -run, or a TestMain that skips m.Run",
    )


def _is_used(harness: Harness, module: GoModule, path: str, name: str) -> bool:
    word = re.compile(rb"\b%b\b" % name.encode())
    return any(word.search(harness.tree.read(other)) for other in module.files if other != path)
