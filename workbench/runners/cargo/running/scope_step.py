"""The scope step: did the run reach everything that it should have?"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from workbench.core.diagnostics import Severity
from workbench.core.text import count, some
from workbench.proof.census import GapReason, NotRun, acknowledge, blocking, gap_findings
from workbench.proof.evidence import TESTS, UnitStatus, place_key
from workbench.proof.findings import GRAVITY, Finding, ProofCode
from workbench.runners.cargo.census.cut_off import changed_versions, with_cut_off
from workbench.runners.cargo.census.match_results import Execution, PackageCensus
from workbench.runners.cargo.census.orphans import ownerless_tests, paths_of
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.results import DOCTESTS, Counts, MemberTests
from workbench.runners.cargo.running.failures import JudgedSuite
from workbench.runners.cargo.running.freshness import BuiltUnit
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.workspace.metadata import Package, Target

MAX_NOT_RUN = 200
_DOCS_LEFT_OUT = "this run left doctests out"


def scope_step(
    job: CargoJob, suites: list[JudgedSuite], units: list[BuiltUnit], *, has_tests: bool
) -> None:
    """Note what is proven of each member. `has_tests` is false where no test passed anywhere."""
    job.begin("scope")
    coverage = Coverage(job, suites, units, has_tests)
    job.gaps = gaps = _weigh(job, coverage.gaps)
    missed = sum(gap.severity != "info" for gap in gaps)
    findings = [*coverage.findings(), *gap_findings(gaps, job.history.policy)]
    job.end(findings, f"{count(missed, 'test')} not run")
    job.report.not_run = sorted(gaps, key=lambda gap: GRAVITY[gap.severity])[:MAX_NOT_RUN]
    job.report.not_run_total = len(gaps)
    tabulate(job, coverage.skipped_docs)


class Coverage:
    """How much of each member the run reached, with the gaps and what else was left out."""

    def __init__(
        self, job: CargoJob, suites: list[JudgedSuite], units: list[BuiltUnit], has_tests: bool
    ) -> None:
        self._job, self._judged, self._units, self._has_tests = job, suites, units, has_tests
        self._narrowed = bool(
            job.extra.selectors
            or "--no-run" in job.extra.other
            or (job.report.filtered_out and job.extra.harness)
        )
        command = job.history.harness.own_command
        self._command = command if not job.extra.harness else None
        """The project's own, if we did not narrow it. What it leaves out is then a gap."""
        self.gaps: list[NotRun] = []
        self.skipped_docs: list[str] = []
        self._without_binary: dict[Severity, list[str]] = {}
        self._undocumented: dict[tuple[Severity, str], list[tuple[str, str, int]]] = {}
        self._filtered: list[str] = []
        censuses = [(each, self._census(each)) for each in job.packages]
        compiled = job.compiled().union(*(paths_of(census.modules) for _, census in censuses))
        for _, census in censuses:
            census.take(compiled)
        ran = {place for _, census in censuses for place in census.ran}
        # Tests that belong to no member are missing from the run of each.
        ownerless = list(ownerless_tests(job.before, job.metadata.members, compiled))
        for package, census in censuses:
            gaps = [gap for gap in census.gaps if (gap.path, gap.line) not in ran]
            self._assess(package, census, gaps, ownerless)
        self.gaps += acknowledge(ownerless, job.history.policy)

    def _suites(self, package: Package) -> list[JudgedSuite]:
        return [judged for judged in self._judged if judged.suite.package is package]

    def _census(self, package: Package) -> PackageCensus:
        units = [unit for unit in self._units if unit.message.package_id == package.id]
        tested = [unit for unit in units if unit.message.profile.test]
        executions: dict[tuple[str, str], Execution] = {}
        for suite, outcome, status, _ in self._suites(package):
            if suite.is_doc:
                continue
            is_named = len(suite.section.results) >= (outcome.announced or 0)
            is_filtered = outcome.tally.filtered_out and not self._command
            whole = is_named and status != "unfinished" and not is_filtered
            own = (unit.sources for unit in tested if unit.message.target == suite.target)
            earlier = executions.get(suite.target.key)
            ran = {n: r for n, r in ((earlier and earlier.results) or {}).items() if r != "ignored"}
            results = suite.section.results | ran
            executions[suite.target.key] = Execution(results, whole, frozenset().union(*own))
        # A package that is also a build dependency is compiled a second time, with other features.
        features = frozenset(name for unit in tested or units for name in unit.message.features)
        for target in package.targets if self._command else ():
            if target.test and features.issuperset(target.required_features):
                executions.setdefault(target.key, Execution({}, True, frozenset()))
        active = self._job.active_cfgs(units, features)
        return PackageCensus(self._job.before, package, active, executions)

    def _assess(
        self, package: Package, census: PackageCensus, gaps: list[NotRun], ownerless: list[NotRun]
    ) -> None:
        suites = self._suites(package)
        binaries = {judged.suite.target.key: judged for judged in suites if not judged.suite.is_doc}
        features = census.features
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
                if t.key not in binaries and not package.has_harness(t)
            )
            whole = all(judged.status != "unfinished" for judged in suites)
        shown = acknowledge(gaps, self._job.history.policy)
        self.gaps += shown
        missed = any(gap.severity != "info" for gap in shown)
        if not (binaries or self._narrowed or self._command):
            self._without_binary.setdefault("error" if missed else "info", []).append(package.name)
            whole = whole and not missed
        if not self._command and any(each.outcome.tally.filtered_out for each in binaries.values()):
            self._filtered.append(package.name)
        has_defaults = "default" in features or not package.features.get("default") or not expected
        has_defaults = has_defaults or bool(self._command)
        covered = [TESTS] if whole and self._has_tests else []
        has_docs = self._assess_docs(
            package, census, [each for each in suites if each.suite.is_doc]
        )
        if has_docs or (self._command and whole):
            covered.append(DOCTESTS)
        proof = self._job.proofs[package.name]
        for check in (each for each in covered if each not in proof.failed):
            proof.passed.append(check if has_defaults else f"{check}-without-defaults")
        if whole:
            foreign = (gap for gap in gaps if gap.reason == GapReason.PLATFORM)
            proof.left_out.extend(place_key(gap.path, gap.line) for gap in foreign)
            missing = [gap for gap in (*gaps, *ownerless) if gap.severity != "info"]
            self._job.proofs[package.name] = replace(proof, gaps=missing)
        else:
            proof.ran.extend(place_key(*place) for place in census.ran)

    def _assess_docs(
        self, package: Package, census: PackageCensus, suites: list[JudgedSuite]
    ) -> bool:
        library = package.library
        if suites and all(map(_is_whole, suites)):
            return True
        target = library or next((each for each in package.targets if each.kind == "bin"), None)
        example = census.doc_example(target) if target else None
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
        if job.by_default and job.left_out:
            message = (
                f"The run covered only {some(job.report.packages)}, as a bare `cargo test` does. "
                f"Not tested: {some(job.left_out, 20)}."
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


def _weigh(job: CargoJob, gaps: list[NotRun]) -> list[NotRun]:
    """Excuse the gaps that an earlier run closed, and make errors of those in changed files."""
    if all(gap.severity == "info" for gap in gaps):
        return gaps
    history, files = job.history.aged(), job.before
    has_run = {name: UnitStatus(name, history).has_run() for name in {g.package for g in gaps}}
    gaps = [
        gap.excused("an earlier run on these files ran it")
        if gap.severity != "info" and has_run[gap.package](gap)
        else gap
        for gap in gaps
    ]
    changes = set(map(files.key, files.uncommitted))
    changed = with_cut_off(files, changes, changed_versions(files, changes))
    return blocking(gaps, set(map(files.absolute, changed)))


def tabulate(job: CargoJob, skipped_docs: Sequence[str]) -> None:
    """Put each member's counts in the report."""
    report = job.report
    tested = {t.package for t in report.ran_targets if t.kind != "doc" or t.passed + t.failed}
    rows = {p.name: MemberTests(p.name, p in job.packages) for p in job.metadata.members}
    report.tested_packages, report.members = sorted(tested), list(rows.values())
    report.uncovered_members = [name for name in rows if name not in tested]

    def cell(package: str, kind: str) -> Counts:
        column = {"lib": "unit", "bin": "unit", "doc": "doc"}.get(kind, "integration")
        counts: Counts = getattr(rows[package], column) or Counts()
        setattr(rows[package], column, counts)
        return counts

    for target in report.ran_targets:
        counts = cell(target.package, target.kind)
        counts.passed += target.passed
        counts.failed += target.failed
        counts.ignored += target.ignored
        counts.not_run += target.filtered_out
    for gap in job.gaps:
        if gap.severity != "info" and gap.package in rows:
            by_folder = "lib" if "/src/" in gap.path.removeprefix(str(job.root)) else "test"
            cell(gap.package, gap.target.split()[0] if gap.target else by_folder).not_run += 1
    for package in skipped_docs:
        counts = cell(package, "doc")
        counts.not_run = counts.not_run or 1
