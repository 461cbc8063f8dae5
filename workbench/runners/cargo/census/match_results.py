"""Holding the tests in the sources against those that ran, and finding why one did not."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from workbench.languages.rust.crate_files import CrateFile
from workbench.languages.rust.declarations import Declarations, TestItem
from workbench.proof.census import GapReason, NotRun
from workbench.runners.cargo.census.cfg import BuildSetting, Obstacle, feature_atom, obstacle
from workbench.runners.cargo.census.orphans import orphans
from workbench.runners.cargo.workspace.metadata import Package, Target
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_BEST_REASON = (
    GapReason.IGNORED,
    GapReason.FEATURE,
    GapReason.REQUIRED_FEATURES,
    GapReason.PLATFORM,
)
_IGNORED = Obstacle(GapReason.IGNORED, "marked #[ignore]")
_NEVER_COMPILED = Obstacle(
    GapReason.NEVER_COMPILED, "never compiled: no target or `mod` declaration leads to the file"
)


class Execution(NamedTuple):
    """What a run showed of one target."""

    results: Mapping[str, str] | None
    """None when it was not started."""
    whole: bool
    """It ran to its end, unfiltered, and named its tests."""
    compiled: frozenset[str]


class CensusEntry(NamedTuple):
    name: str
    test: TestItem
    module: CrateFile
    target: Target


class PackageCensus:
    """One package's tests, each of which ran or has a reason why it did not."""

    def __init__(
        self,
        files: CargoSnapshot,
        package: Package,
        active: frozenset[str],
        executions: Mapping[tuple[str, str], Execution],
    ) -> None:
        """`active` are the cfgs and features of its build, and `executions` go by target."""
        self._files, self._package, self._executions = files, package, executions
        self.features = {name for name in package.features if feature_atom(name) in active}
        declared = files.cfg_declarations(package)
        self._setting = BuildSetting(active | {"test"}, package.features, declared)
        self.modules = {t: self._modules(t) for t in package.targets}
        self.ran: list[tuple[str, int]] = []
        self.gaps: list[NotRun] = []

    def take(self, compiled: set[str]) -> None:
        """`compiled` are the files that any target reaches. A test needs to run in only one."""
        places: dict[tuple[str, int, str], list[CensusEntry]] = {}
        for entry in self._entries():
            place = entry.module.path, entry.test.line, entry.test.name
            places.setdefault(place, []).append(entry)
        for (path, line, _), entries in sorted(places.items()):
            results = [self._result(entry) for entry in entries]
            if any(result not in (None, "ignored") for result in results):
                self.ran.append((self._files.absolute(path), line))
                continue
            causes = [
                _IGNORED if result else self._why_not(entry)
                for entry, result in zip(entries, results, strict=True)
            ]
            known = [(cause, e) for cause, e in zip(causes, entries, strict=True) if cause]
            if len(known) == len(entries):
                cause, entry = min(known, key=lambda each: _rank(each[0].reason))
                self._miss(entry.name, path, line, cause, entry.target)
        for path in orphans(self._files, self._package.folder, self.modules, compiled):
            facts = self._files.declarations(path)
            for test in self._tests(facts) if facts else ():
                self._miss(test.name, path, test.line, _NEVER_COMPILED, None)

    def doc_example(self, target: Target) -> tuple[str, int] | None:
        found = ((m.path, m.facts.doc_example) for m in self.modules.get(target, ()))
        return next(((self._files.absolute(p), line) for p, line in found if line), None)

    def _miss(
        self, name: str, path: str, line: int, cause: Obstacle, target: Target | None
    ) -> None:
        (reason, detail, features), place = cause, (self._files.absolute(path), line)
        gap = NotRun(name, self._package.name, *place, reason, detail, reason.severity)
        gap.target = f"{target.kind} {target.name}" if target else None
        gap.features = dict(features)
        self.gaps.append(gap)

    def _execution(self, target: Target) -> Execution:
        return self._executions.get(target.key, Execution(None, False, frozenset()))

    def _modules(self, target: Target) -> list[CrateFile]:
        modules = self._files.modules(self._package, target.src_path)
        reached = {module.path for module in modules}
        own = self._files.sources_in(self._package.folder)
        for path in sorted(self._execution(target).compiled.intersection(own)):
            # rustc lists what include_str! reads too, so these may be mere text.
            if path not in reached:
                more = self._files.modules(self._package, path, guessed=True)
                modules += [module for module in more if module.path not in reached]
                reached.update(module.path for module in more)
        return modules

    @cached_property
    def _test_macros(self) -> set[str]:
        modules = (module for each in self.modules.values() for module in each)
        return {name for module in modules for name in module.facts.test_macros}

    def _tests(self, facts: Declarations) -> list[TestItem]:
        macros = self._test_macros.union(facts.test_macros)
        return facts.tests + [test for macro, test in facts.invocations if macro in macros]

    def _entries(self) -> Iterator[CensusEntry]:
        for target, modules in self.modules.items():
            for module in modules:
                for test in self._tests(module.facts):
                    yield CensusEntry("::".join((*module.names, test.name)), test, module, target)

    @cached_property
    def _by_segment(self) -> dict[tuple[str, str], dict[str, list[str]]]:
        index: dict[tuple[str, str], dict[str, list[str]]] = {}
        for key, execution in self._executions.items():
            for name in execution.results or ():
                for segment in name.split("::"):
                    index.setdefault(key, {}).setdefault(segment, []).append(name)
        return index

    def _result(self, entry: CensusEntry) -> str | None:
        """A macro may put modules in front of a test's name, or cases behind it."""
        execution = self._execution(entry.target)
        results = execution.results or {}
        if self._is_shadowed(entry, execution):
            return None
        for name in (entry.name, entry.name.replace("r#", "")):
            if name in results:
                return results[name]
        if entry.test.plain and not entry.module.guessed:
            return None
        wanted = f"::{entry.test.name if entry.module.guessed else entry.name}::"
        near = self._by_segment.get(entry.target.key, {}).get(entry.name.split("::")[-1], ())
        found = (results[name] for name in near if wanted in f"::{name}::")
        return min(found, key=lambda result: result == "ignored", default=None)

    def _is_shadowed(self, entry: CensusEntry, execution: Execution) -> bool:
        """Whether a result under this name would be that of a namesake behind another cfg."""
        if entry.module.guessed:
            return bool(execution.compiled) and entry.module.path not in execution.compiled
        conditions = entry.module.conditions + entry.test.conditions
        twins = self._namesakes[entry.target.key, entry.name]
        return len(twins) > 1 and not self._holds(conditions) and any(map(self._holds, twins))

    def _holds(self, conditions: tuple[str, ...]) -> bool:
        return obstacle(conditions, self._setting) is None

    @cached_property
    def _namesakes(self) -> dict[tuple[tuple[str, str], str], list[tuple[str, ...]]]:
        found: dict[tuple[tuple[str, str], str], list[tuple[str, ...]]] = {}
        for name, test, module, target in self._entries():
            found.setdefault((target.key, name), []).append(module.conditions + test.conditions)
        return found

    def _why_not(self, entry: CensusEntry) -> Obstacle | None:
        """None where the run's own report explains it: a filter, or a binary that broke off."""
        target, execution = entry.target, self._execution(entry.target)
        blocked = obstacle(entry.module.conditions + entry.test.conditions, self._setting)
        if blocked and blocked.reason != GapReason.FEATURE:
            return blocked
        if entry.test.nested:
            return Obstacle(
                GapReason.NESTED, "declared inside a function, where the harness cannot reach it"
            )
        if not self._package.has_harness(target):
            own = entry.test.plain and not entry.module.guessed
            detail = f"{target.kind} `{target.name}` has harness = false"
            return Obstacle(GapReason.NO_HARNESS, detail) if own else None
        if execution.results is None:
            if not target.test:
                return Obstacle(GapReason.TEST_FALSE, _untested(target))
            off = [name for name in target.required_features if name not in self.features]
            if off:
                names = ", ".join(f"`{name}`" for name in off)
                return Obstacle(
                    GapReason.REQUIRED_FEATURES, f"its target has required-features {names}"
                )
        if blocked or not execution.whole:
            return blocked
        if entry.module.guessed and entry.module.path not in execution.compiled:
            return Obstacle(
                GapReason.PLATFORM, "a macro declares its module, and left it out of this build"
            )
        if entry.test.plain and not entry.module.guessed:
            return Obstacle(
                GapReason.UNKNOWN, "its binary did not list it, or a default filter left it out"
            )
        return None


def _rank(reason: GapReason) -> int:
    return _BEST_REASON.index(reason) if reason in _BEST_REASON else len(_BEST_REASON)


def _untested(target: Target) -> str:
    if target.kind == "custom-build":
        return "cargo never tests a build script"
    if target.kind in ("example", "bench"):
        return f"cargo tests {target.kind} targets only with test = true or allTargets"
    return f"{target.kind} `{target.name}` has test = false"
