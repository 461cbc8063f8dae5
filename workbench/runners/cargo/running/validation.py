"""Tests and their scope, as `rust_test` and the bundle both run them."""

from workbench.core.text import count
from workbench.proof.census import NotRun, blocking, gap_findings
from workbench.proof.evidence import UnitStatus
from workbench.proof.findings import GRAVITY
from workbench.runners.cargo.census.cut_off import changed_versions, with_cut_off
from workbench.runners.cargo.census.policy import gap_policy
from workbench.runners.cargo.census.sources import Sources
from workbench.runners.cargo.results import Counts, MemberTests
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.scope_step import Coverage
from workbench.runners.cargo.running.test_step import TestCommand, test_step

MAX_NOT_RUN = 200


def run_tests(job: CargoJob, commands: list[TestCommand]) -> bool:
    """The test and scope steps. False when the build failed or the run was cut short."""
    sources = Sources(job.before, job.context.cancel.check)
    run = test_step(job, commands, sources)
    report = job.report
    gaps: list[NotRun] = []
    skipped_docs: list[str] = []
    if run.completed:
        job.begin("scope")
        coverage = Coverage(job, run, sources)
        job.results += coverage.results
        gaps, skipped_docs = _weigh(job, coverage.gaps), coverage.skipped_docs
        missed = sum(gap.severity != "info" for gap in gaps)
        findings = [
            *coverage.findings(),
            *gap_findings(gaps, gap_policy(job.context, job.root)),
        ]
        job.end("scope", findings, f"{count(missed, 'test')} not run")
    sources.remember()
    report.not_run = sorted(gaps, key=lambda gap: GRAVITY[gap.severity])[:MAX_NOT_RUN]
    job.gaps, report.not_run_total = gaps, len(gaps)
    tested = {t.package for t in report.ran_targets if t.kind != "doc" or t.passed + t.failed}
    report.tested_packages = sorted(tested)
    report.uncovered_members = [p.name for p in job.metadata.members if p.name not in tested]
    report.members = _table(job, gaps, skipped_docs)
    return run.completed


def _weigh(job: CargoJob, gaps: list[NotRun]) -> list[NotRun]:
    """Excuse the gaps that an earlier run closed, and make errors of those in changed files."""
    if all(gap.severity == "info" for gap in gaps):
        return gaps
    history = job.history.aged()
    has_run = {name: UnitStatus(name, history).has_run() for name in {g.package for g in gaps}}
    gaps = [
        gap.excused("an earlier run on these files ran it")
        if gap.severity != "info" and has_run[gap.package](gap)
        else gap
        for gap in gaps
    ]
    changes = set(map(job.before.key, job.before.uncommitted))
    changed = with_cut_off(job.before, changes, changed_versions(job.context, job.before, changes))
    return blocking(gaps, set(map(job.before.absolute, changed)))


def _table(job: CargoJob, gaps: list[NotRun], skipped_docs: list[str]) -> list[MemberTests]:
    rows = {p.name: MemberTests(p.name, p in job.packages) for p in job.metadata.members}

    def cell(package: str, kind: str) -> Counts:
        column = {"lib": "unit", "bin": "unit", "doc": "doc"}.get(kind, "integration")
        counts: Counts = getattr(rows[package], column) or Counts()
        setattr(rows[package], column, counts)
        return counts

    for target in job.report.ran_targets:
        counts = cell(target.package, target.kind)
        counts.passed += target.passed
        counts.failed += target.failed
        counts.ignored += target.ignored
        counts.not_run += target.filtered_out
    for gap in gaps:
        if gap.severity != "info" and gap.package in rows:
            by_folder = "lib" if "/src/" in gap.path.removeprefix(str(job.root)) else "test"
            cell(gap.package, gap.target.split()[0] if gap.target else by_folder).not_run += 1
    for package in skipped_docs:
        counts = cell(package, "doc")
        counts.not_run = counts.not_run or 1
    return list(rows.values())
