"""A Python project's sources, tests and recorded reach, whichever runner it uses."""

from collections.abc import Sequence, Set
from functools import cached_property

from msgspec.structs import replace

from workbench.files import cache
from workbench.files.digests import combined
from workbench.languages.python.fingerprint import ModulePrint, fingerprint
from workbench.languages.python.manifests import PYTEST_SETTINGS
from workbench.languages.python.suites import declares_tests, is_only_named_like_tests
from workbench.proof.harness import (
    CompleteRun,
    Environment,
    Harness,
    TestSelection,
    Toolchain,
    everything,
)
from workbench.runners.python.affected import ReachOfChanges
from workbench.runners.python.census import PythonTests, read_tests
from workbench.runners.python.environment import activated, environment_of, python_toolchain
from workbench.runners.python.reach import ReachRecord


class PythonSources(Harness):
    family = "python"
    sees_lines = True
    program_words = ("pytest", "py.test", "unittest", "manage.py", "tox", "nox")
    suffixes = (".py",)
    shared_files = (
        *PYTEST_SETTINGS,
        "conftest.py",
        "uv.lock",
        "poetry.lock",
        "pdm.lock",
        ".python-version",
    )
    new_reach: ReachRecord | None = None
    _toolchain: Toolchain | None = None

    def toolchain(self) -> Toolchain:
        if self._toolchain is None:
            found = python_toolchain(self.tree, self.root, for_pytest=type(self).runner == "pytest")
            if self.suite.command:
                found = Toolchain(combined([found.program, self.suite.command]), found.watched)
            self._toolchain = found
        return self._toolchain

    def environment(self) -> Environment:
        return activated(environment_of(self.tree, self.root))

    @cached_property
    def reach(self) -> ReachRecord:
        known = cache.load(self.root, f"reach-{combined([self.runner])}", ReachRecord)
        return known.get(self.runner) or ReachRecord()

    @cached_property
    def sources(self) -> list[str]:
        """Its own Python files, and those elsewhere that its tests are known to import."""
        known = (path for path in self.reach.imported if self.tree.digest_at(path))
        return sorted(
            {*known, *(path for path in self.tree.below(self.root) if path.endswith(".py"))}
        )

    def fingerprints(self, paths: Sequence[str]) -> dict[str, ModulePrint]:
        return self.tree.facts(
            self.root, "python-prints-4", ModulePrint, paths, lambda _, text: fingerprint(text)
        )

    @cached_property
    def prints(self) -> dict[str, ModulePrint]:
        return self.fingerprints(self.sources)

    def declared(self, patterns: Sequence[str] = ()) -> dict[str, PythonTests]:
        functions = tuple(sorted({"test", *patterns}))
        paths = (path for path in self.tree.own_files(self.root) if path.endswith(".py"))
        kind = f"python-tests-{combined(functions)}"
        return self.tree.facts(
            self.root, kind, PythonTests, paths, lambda _, text: read_tests(text, functions)
        )

    def test_files(self) -> Set[str]:
        declaring = (path for path, declared in self.declared().items() if declared.tests)
        return set(filter(self._may_hold_tests, declaring))

    def is_test_file(self, path: str) -> bool:
        return self._may_hold_tests(path) and declares_tests(self.tree.read(path))

    def _may_hold_tests(self, path: str) -> bool:
        """Whether the runner's settings may take in a file, which they can under any name."""
        is_product = is_only_named_like_tests(self.relative(path), lambda: self.tree.read(path))
        return path.endswith(".py") and not is_product

    def affected(self, complete: CompleteRun) -> TestSelection:
        if self.reach.started != complete.started:
            return everything("there is no record of what each test ran")
        selection = ReachOfChanges(self, self.reach, self.prints, complete).selection()
        if selection.files == set():  # No runner will report, and only lines have moved.
            self.new_reach = replace(self.reach, modules=self.prints)
        return selection

    def unreached_lines(self, path: str) -> Set[int]:
        idle = self.new_reach.never_run(path) if self.new_reach else ()
        return {line for each in idle for line in range(each.line + 1, each.end_line + 1)}

    def keep(self, started: float) -> None:
        assert self.new_reach
        self.new_reach.started = started
        self.reach = self.new_reach
        cache.save(self.root, f"reach-{combined([self.runner])}", {self.runner: self.reach})
