"""The scope step: did the run reach everything that it should have?"""

from collections.abc import Iterator

from msgspec.structs import replace

from workbench.core.diagnostics import Severity
from workbench.core.text import count, some
from workbench.proof.census import GapReason, NotRun, acknowledge
from workbench.proof.findings import Finding, ProofCode
from workbench.runners.cargo.census.match_results import Build, Execution, PackageCensus
from workbench.runners.cargo.census.orphans import ownerless_tests
from workbench.runners.cargo.census.policy import gap_policy
from workbench.runners.cargo.census.sources import Sources
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.results import CargoCheck
from workbench.runners.cargo.running.failures import JudgedSuite
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.proofs import ScopeResult
from workbench.runners.cargo.running.test_step import TestRun
from workbench.runners.cargo.workspace.manifest import has_harness
from workbench.runners.cargo.workspace.metadata import Package, Target

_DOCS_LEFT_OUT = "this run left doctests out"


class Coverage:
    """How much of each member the run reached, with the gaps and what else was left out."""

    def __init__(self, job: CargoJob, run: TestRun, sources: Sources) -> None:
        self._job, self._run = job, run
        self._narrowed = bool(
            job.extra.selectors
            or "--no-run" in job.extra.other
            or (job.report.filtered_out and job.extra.harness)
        )
        command = job.history.harness.own_command
        self._command = command if not job.extra.harness else None
        """The project's own, if we did not narrow it. What it leaves out is then a gap."""
        self._policy = gap_policy(job.context, job.root)
        self.results: list[ScopeResult] = []
        self.gaps: list[NotRun] = []
        self.skipped_docs: list[str] = []
        self._without_binary: dict[Severity, list[str]] = {}
        self._undocumented: dict[tuple[Severity, str], list[tuple[str, str, int]]] = {}
        self._filtered: list[str] = []
        files = {job.before.absolute(f): own for f, own in job.before.sources_by_package.items()}
        calls = [
            (each, PackageCensus(sources, each, files.get(each.folder, []), self._build(each)))
            for each in job.packages
        ]
        compiled = {path for unit in job.units if not unit.message.out_dir for path in unit.sources}
        compiled.update(m.path for _, call in calls for each in call.modules.values() for m in each)
        for _, call in calls:
            call.take(compiled)
        ran = {place for _, call in calls for place in call.ran}
        # Tests that belong to no member are missing from the run of each.
        ownerless = []
        if all(package.folder != str(job.root) for package in job.metadata.members):
            loose = files.get(str(job.root), [])
            ownerless = list(ownerless_tests(sources, job.metadata.members, loose, compiled))
        for package, call in calls:
            gaps = [gap for gap in call.gaps if (gap.path, gap.line) not in ran]
            self.results.append(self._assess(package, call, gaps, ownerless))
        self.gaps += acknowledge(ownerless, self._policy)

    def _suites(self, package: Package) -> list[JudgedSuite]:
        return [judged for judged in self._run.suites if judged.suite.package is package]

    def _build(self, package: Package) -> Build:
        units = [unit for run in self._run.invocations for unit in run.units]
        units = [unit for unit in units if unit.message.package_id == package.id]
        executions: dict[tuple[str, str], Execution] = {}
        for suite, outcome, status, _ in self._suites(package):
            if not suite.is_doc:
                own = (
                    u for u in units if u.message.target == suite.target and u.message.profile.test
                )
                named = len(suite.section.results) >= (outcome.announced or 0)
                whole = named and status != "unfinished" and not outcome.tally.filtered_out
                whole |= bool(self._command and named and status != "unfinished")
                compiled = frozenset(path for unit in own for path in unit.sources)
                earlier = executions.get(suite.target.key)
                ran = {
                    n: r for n, r in ((earlier and earlier.results) or {}).items() if r != "ignored"
                }
                executions[suite.target.key] = Execution(
                    suite.section.results | ran, whole, compiled
                )
        # A package that is also a build dependency is compiled a second time, with other features.
        tested = [unit for unit in units if unit.message.profile.test] or units
        features = frozenset(name for unit in tested for name in unit.message.features)
        cfgs = self._job.platform.union(cfg for unit in units for cfg in unit.message.cfgs)
        for target in package.targets if self._command else ():
            if target.test and features.issuperset(target.required_features):
                executions.setdefault(target.key, Execution({}, True, frozenset()))
        return Build(features, cfgs, executions)

    def _assess(
        self, package: Package, call: PackageCensus, gaps: list[NotRun], ownerless: list[NotRun]
    ) -> ScopeResult:
        suites = self._suites(package)
        binaries = {judged.suite.target.key: judged for judged in suites if not judged.suite.is_doc}
        features = call.build.features
        expected = [
            t for t in package.targets if t.test and features.issuperset(t.required_features)
        ]
        whole = all(
            target.key in binaries and _is_whole(binaries[target.key]) for target in expected
        )
        if self._command:
            detail = f"`{self._command.line}` leaves it out"
            gaps = [replace(g, detail=detail) if g.reason == GapReason.UNKNOWN else g for g in gaps]
            gaps += (
                NotRun(t.name, package.name, t.src_path, 1, GapReason.NO_HARNESS, detail, "warning")
                for t in expected
                if t.key not in binaries and not has_harness(package.manifest_path, t.kind, t.name)
            )
            whole = all(judged.status != "unfinished" for judged in suites)
        shown = acknowledge(gaps, self._policy)
        self.gaps += shown
        missed = any(gap.severity != "info" for gap in shown)
        if not (binaries or self._narrowed or self._command):
            self._without_binary.setdefault("error" if missed else "info", []).append(package.name)
            whole = whole and not missed
        if not self._command and any(each.outcome.tally.filtered_out for each in binaries.values()):
            self._filtered.append(package.name)
        has_defaults = "default" in features or not package.features.get("default") or not expected
        has_defaults = has_defaults or bool(self._command)
        covered = [CargoCheck.TESTS] if whole and self._run.has_tests else []
        has_docs = self._assess_docs(package, call, [each for each in suites if each.suite.is_doc])
        if has_docs or (self._command and whole):
            covered.append(CargoCheck.DOCTESTS)
        all_gaps = (*gaps, *ownerless) if whole else None
        return ScopeResult(package.name, tuple(covered), has_defaults, all_gaps, tuple(call.ran))

    def _assess_docs(
        self, package: Package, call: PackageCensus, suites: list[JudgedSuite]
    ) -> bool:
        library = package.library
        if suites and all(map(_is_whole, suites)):
            return True
        target = library or next((each for each in package.targets if each.kind == "bin"), None)
        example = call.doc_example(target) if target else None
        if target is None or example is None:
            # Only rustdoc knows every example, so a library that it did not see is not proven.
            return not (target and target.doctest)
        severity, cause = self._why_no_docs(target, ran=bool(suites))
        if not (self._narrowed and severity == "warning"):
            self._undocumented.setdefault((severity, cause), []).append((package.name, *example))
        if severity == "warning":
            self.skipped_docs.append(package.name)
        return severity == "info"

    def _why_no_docs(self, target: Target, *, ran: bool) -> tuple[Severity, str]:
        if self._command and target.doctest:
            return "warning", f"`{self._command.line}` leaves them out"
        if ran:
            return "warning", "some were filtered out or broke off; check RUSTDOCFLAGS"
        if target.doctest:
            return "warning", _DOCS_LEFT_OUT
        if {"lib", "rlib", "proc-macro"}.isdisjoint(target.kinds):
            return "info", f"cargo runs no doctests for a {target.kinds[0]}"
        return "info", "the library has doctest = false"

    def findings(self) -> Iterator[Finding]:
        job = self._job
        manifest = str(job.root / "Cargo.toml")
        left_out = [p.name for p in job.metadata.members if p not in job.packages]
        if job.by_default and left_out:
            message = (
                f"The run covered only {some(job.report.packages)}, as a bare `cargo test` does. "
                f"Not tested: {some(left_out, 20)}."
            )
            finding = Finding(Code.DEFAULT_MEMBERS_ONLY, "error", message, manifest)
            yield finding.advising("Pass workspace: true.")
        for severity, names in self._without_binary.items():
            cause = "Remove `test = false`, or turn on the required features."
            cause = cause if severity == "error" else "Its sources hold no test that should run."
            message = f"No test binary ran for {some(names, 20)}. {cause}"
            yield Finding(Code.SCOPE_INCOMPLETE, severity, message, manifest)
        for (severity, cause), places in self._undocumented.items():
            message = (
                f"The doc examples of {some(name for name, _, _ in places)} did not run: {cause}."
            )
            finding = Finding(Code.DOCTESTS_SKIPPED, severity, message, *places[0][1:])
            yield finding.advising("Pass docTests: true." if cause == _DOCS_LEFT_OUT else None)
        filtered = count(job.report.filtered_out, "test")
        if self._narrowed and job.report.passed + job.report.failed:
            message = f"The run was narrowed ({filtered} filtered out), so it is partial evidence."
            yield Finding(ProofCode.TESTS_NOT_RUN, "info", message)
        elif self._filtered and not self._narrowed:
            message = (
                f"{filtered} of {some(self._filtered)} were filtered out, though no filter was "
                "passed. Check the `runner` in cargo's config."
            )
            yield Finding(ProofCode.TESTS_NOT_RUN, "warning", message)


def _is_whole(judged: JudgedSuite) -> bool:
    return judged.status != "unfinished" and not judged.outcome.tally.filtered_out
