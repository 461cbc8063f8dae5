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
from workbench.runners.gotest.sources import GoModule, is_for_another_platform


class GoCensus:
    def __init__(self, harness: Harness, module: GoModule, transcript: GoTranscript) -> None:
        self._harness, self._module, self._is_broken = harness, module, transcript.is_broken
        self._outcomes = {
            (module.folder_of(package), name): case.outcome
            for (package, name), case in transcript.cases.items()
        }

    def gaps(self, results: Sequence[TestResult], scope: Set[str] | None) -> Iterator[NotRun]:
        """The tests that were skipped, and those in the files of `scope` that gave no result."""
        gap, files = self._harness.gap, self._module.files
        for each in (each for each in results if each.outcome == "skipped"):
            detail = f"skipped: {each.detail}".rstrip(": ")
            yield gap(each.name, each.path, each.line, GapReason.SKIPPED, detail)
        for path in sorted(files.keys() if scope is None else files.keys() & scope):
            for test in files[path].tests:
                has_run = (os.path.dirname(path), test.name) in self._outcomes
                is_missed = _runs_by_itself(path, test) and not has_run
                if is_missed and (why := self._why_not(path, test)):
                    yield gap(test.name, path, test.line, *why)
            for name, line in files[path].lower_case.items():
                if is_test_file(path) and not self._is_used(path, name):
                    detail = "its name starts with a small letter, and nothing calls it"
                    yield gap(name, path, line, GapReason.UNCOLLECTED, detail)

    def _why_not(self, path: str, test: SourceTest) -> tuple[GapReason, str] | None:
        tags, package = self._module.files[path].constraint, (os.path.dirname(path), "")
        if not is_test_file(path):
            misnamed = GapReason.FILE_NOT_COLLECTED, "its file's name does not end in _test.go"
            return None if self._is_used(path, test.name) else misnamed
        if re.search(r"(^|/)[_.]", self._harness.relative(path)):
            return GapReason.FILE_NOT_COLLECTED, "go ignores names that start with `_` or `.`"
        if is_for_another_platform(path, tags):
            return GapReason.PLATFORM, f"{tags or 'its file'} is for another platform or build"
        outcome = self._outcomes.get(package, "failed" if self._is_broken else "passed")
        if outcome not in ("passed", "skipped"):
            return GapReason.UNREACHED, "its package did not build, or ended before it"
        if tags:
            return GapReason.BUILD_TAG, f"its file needs the build tags `{tags}`"
        if test.uncollected:
            return GapReason.UNCOLLECTED, f"it {test.uncollected}"
        if package not in self._outcomes:
            detail = "the command, or `ignore` in go.mod, leaves out its package"
            return GapReason.FILE_NOT_COLLECTED, detail
        detail = "its package ran without it, as with -run, or a TestMain that skips m.Run"
        return GapReason.DESELECTED, detail

    def _is_used(self, path: str, name: str) -> bool:
        word, read = re.compile(rb"\b%b\b" % name.encode()), self._harness.tree.read
        return any(word.search(read(other)) for other in self._module.files if other != path)


def _runs_by_itself(path: str, test: SourceTest) -> bool:
    """A method runs through its suite, and an example without output is only compiled."""
    if test.parents:
        return False
    is_example = test.name.startswith("Example")
    return not is_example or (is_test_file(path) and not test.uncollected)
