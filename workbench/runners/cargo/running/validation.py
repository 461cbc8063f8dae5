"""Tests and their scope, as `rust_test` and the bundle both run them."""

import os
from collections.abc import Callable, Iterator
from functools import cache

from msgspec.structs import replace

from workbench.core.text import count
from workbench.runners.cargo.census.facts import Sources
from workbench.runners.cargo.census.non_members import outsiders_of
from workbench.runners.cargo.census.report import blocking, gap_findings
from workbench.runners.cargo.evidence.changes import uncommitted
from workbench.runners.cargo.evidence.member_status import Standing, age
from workbench.runners.cargo.evidence.record import latest_runs, test_key
from workbench.runners.cargo.evidence.verdict import outsider_findings
from workbench.runners.cargo.findings import GRAVITY, Finding
from workbench.runners.cargo.results import Counts, MemberTests, NotRun
from workbench.runners.cargo.running.job import Job
from workbench.runners.cargo.running.scope import Coverage
from workbench.runners.cargo.running.testing import TestCommand, test_step

MOST_NOT_RUN = 200

Changes = Callable[[], set[str]]
"""The uncommitted files. Most runs never need them, so git is asked on demand."""


def run_tests(job: Job, commands: list[TestCommand]) -> bool:
    """The test and scope steps. False when the build failed or the run was cut short."""
    sources = Sources(job.before, job.context.cancel.check)
    run = test_step(job, commands, sources)
    report = job.report
    gaps: list[NotRun] = []
    skipped_docs: list[str] = []
    if run.completed:
        job.begin("scope")
        coverage = Coverage(job, run, sources)
        changes = cache(lambda: uncommitted(job.context, job.root) or set())
        gaps, skipped_docs = _weigh(job, coverage.gaps, changes), coverage.skipped_docs
        missed = sum(gap.severity != "info" for gap in gaps)
        findings = [*coverage.findings(), *gap_findings(gaps, job.root), *_outsiders(job, changes)]
        job.end("scope", findings, f"{count(missed, 'test')} not run")
    sources.remember()
    report.not_run = sorted(gaps, key=lambda gap: GRAVITY[gap.severity])[:MOST_NOT_RUN]
    report.not_run_total = len(gaps)
    tested = {t.package for t in report.ran_targets if t.kind != "doc" or t.passed + t.failed}
    report.tested_packages = sorted(tested)
    report.uncovered_members = [p.name for p in job.metadata.members if p.name not in tested]
    report.members = _table(job, gaps, skipped_docs)
    return run.completed


def _weigh(job: Job, gaps: list[NotRun], changes: Changes) -> list[NotRun]:
    """A gap that an earlier run on these files closed is none. One in a changed file blocks."""
    if all(gap.severity == "info" for gap in gaps):
        return gaps
    compiler = job.programs.choice.identity()
    history = [age(run, job.before, compiler) for run in latest_runs(job.context, job.root)]
    standings = {name: Standing(name, history) for name in {gap.package for gap in gaps}}
    reached = {name: standing.reached() for name, standing in standings.items()}
    gaps = [
        replace(gap, severity="info", detail=f"an earlier run on these files ran it; {gap.detail}")
        if gap.severity != "info" and reached[gap.package](test_key(gap.path, gap.line))
        else gap
        for gap in gaps
    ]
    return blocking(gaps, {job.before.absolute(path) for path in changes()})


def _outsiders(job: Job, changes: Changes) -> Iterator[Finding]:
    """Only a warning here, since no run of this workspace could mend it."""
    members = {os.path.relpath(package.folder, job.root) for package in job.metadata.members}
    if outsiders := outsiders_of(job.before, members):
        for finding in outsider_findings(job.context, outsiders, job.root, changes()):
            yield replace(finding, severity="warning")


def _table(job: Job, gaps: list[NotRun], skipped_docs: list[str]) -> list[MemberTests]:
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
