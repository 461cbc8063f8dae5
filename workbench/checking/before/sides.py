"""A change's two sides, the source and the tests, and the files that put either one back."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from workbench.audit.check_files import sets_checks
from workbench.audit.model import ChangedFile
from workbench.checking.before.environment import SHAPES_THE_ENVIRONMENT
from workbench.checking.before.touched import TouchedTest, touched_tests
from workbench.checking.change import Change
from workbench.files.file_state import FileState, state_of
from workbench.languages.sides import is_test_side, split_inline_tests
from workbench.languages.table import language_of
from workbench.proof.census import NotRun
from workbench.proof.inert import is_inert
from workbench.proof.results import TestResult
from workbench.proof.source_tree import SourceTree

States = dict[Path, FileState]

_MAY_BE_A_HELPER = re.compile(r"(?i)help|util|check|assert|support|expect|match|mock|fake")


class Sides:
    def __init__(self, change: Change, tree: SourceTree) -> None:
        self._tree = tree
        self.files = [file for file in change.files if file.is_changed]
        self.added = {str(file.path) for file in self.files if file.before.is_absent}
        self.before: States = {}
        """The files that put the whole change back."""
        self.old_source: States = {}
        """Those that leave the new tests with the old source. Empty if no source changed."""
        self.old_tests: States = {}
        """Those that leave the old tests with the new source."""
        for path, before, after, _ in self.files:
            relative = tree.key(str(path))
            # Prose whose earlier bytes are not known stands in no test's way.
            if before.content is not None or before.is_absent or not is_inert(relative):
                self.before[path] = before
            if not is_inert(relative):
                self._place(path, relative, before, after)

    def _place(self, path: Path, relative: str, before: FileState, after: FileState) -> None:
        is_setting = sets_checks(relative) or SHAPES_THE_ENVIRONMENT.search(relative)
        if is_test_side(relative, lambda: after.content or before.content or b""):
            self.old_tests[path] = before
        elif is_setting or not (self._tree.lists(path) or after.is_absent):
            return  # Both sides need today's settings and packages.
        elif self._only_tests_name(path):
            self.old_tests[path] = before
        elif before.content is None or after.content is None:
            self.old_source[path] = before
        else:
            old, new = (
                split_inline_tests(relative, side.content or b"") for side in (before, after)
            )
            if old[1] != new[1]:
                self.old_tests[path] = state_of(new[0] + old[1], after.mode)
            if old[0].strip() != new[0].strip():
                source = old[0] + new[1] if old[1] != new[1] else before.content
                self.old_source[path] = state_of(source, before.mode)

    def _only_tests_name(self, path: Path) -> bool:
        """Whether it is data or a helper of the tests, though its path does not say so."""
        if language_of(path.name):
            asserts = re.search(rb"assert|expect\(", self._tree.read(path))
            if not (asserts and _MAY_BE_A_HELPER.search(path.stem)):
                return False
        elif os.access(path, os.X_OK):
            return False
        namers = self.namers(path)
        return bool(namers) and all(is_test_side(self._tree.key(each)) for each in namers)

    def namers(self, path: Path) -> list[str]:
        """The sources whose text holds a file's name, or for a source its module's."""
        name = os.fsencode(path.stem if language_of(path.name) else path.name)
        sources = (p for p in self._tree.paths if p != str(path) and language_of(p))
        return [source for source in sources if name in self._tree.read(source)]

    @cached_property
    def touched(self) -> list[TouchedTest]:
        known = (file for file in self.files if file.is_known)
        key = self._tree.key
        return touched_tests(
            [
                ChangedFile(str(path), key(str(path)), old.content, new.content)
                for path, old, new, _ in known
            ]
        )

    def results_of(self, state: str, results: Sequence[TestResult]) -> list[TestResult]:
        """The results of the touched tests that are in a state, with the rows of their tables."""
        by_path: dict[str, list[TouchedTest]] = {}
        for test in (each for each in self.touched if each.state == state):
            by_path.setdefault(test.path, []).append(test)
        return [r for r in results if any(t.gave(r.name, r.line) for t in by_path.get(r.path, ()))]

    def origin_of(self, gap: NotRun) -> str | None:
        """Where a test stood before, if neither it nor any source beside it has changed."""
        if Path(gap.path) not in self.before:
            return gap.path
        kept = (t for t in self.touched if t.state == "kept" and t.path == gap.path)
        origin = next((t.old_path for t in kept if t.gave(gap.name, gap.line)), None)
        return None if Path(gap.path) in self.old_source else origin

    def only_new_tests_fail(self, results: Sequence[TestResult]) -> bool:
        """Whether the change only adds tests, and nothing fails but they or their files."""
        hosts = {test.path for test in self.touched if test.state == "new"}
        if self.old_source or not hosts or any(test.state == "changed" for test in self.touched):
            return False
        failed = [each for each in results if each.outcome == "failed"]
        return not self.results_of("kept", failed) and all(each.path in hosts for each in failed)
