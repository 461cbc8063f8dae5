"""Ending a job: what it comes to as a run of the harness."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from workbench.proof.census import GapReason
from workbench.proof.findings import GRAVITY, ProofCode, has_error
from workbench.proof.harness import HarnessRun, UnitsRun
from workbench.proof.shared_run import NOTHING_STARTED
from workbench.runners.cargo.census.uncompiled import member_build
from workbench.runners.cargo.record import CargoRecord, failed_tests, is_failed_test
from workbench.runners.cargo.results import MemberBuild
from workbench.runners.cargo.running.job import CargoJob

_LEFT_BY_FAILURE = re.compile(r"proptest-regressions|\.snap\.new$|\.pending-snap$|(^|/)wip/")


def harness_run(job: CargoJob) -> HarnessRun:
    report, seconds = job.report, time.time() - job.started
    job.findings.sort(key=lambda finding: GRAVITY[finding.severity])
    is_all = not job.left_out or job.is_affected_part
    is_partial = job.is_narrowed or not is_all or bool(job.extra.harness or job.extra.selectors)
    record = CargoRecord(
        extent="partial" if is_partial else "affected" if job.left_out else "whole",
        summary=job.summary,
        duration_ms=round(seconds * 1000),
        report=report,
        diagnostics=list(job.findings),
        variant=[*job.features, *job.extra.placing],
        crates=job.crates(),
        checks=list(job.checks),
        proofs={
            member: replace(
                proof, failed=sorted(set(proof.failed)), extras=sorted(set(proof.extras))
            )
            for member, proof in job.proofs.items()
        },
        builds=dict(_builds(job)),
    )
    counts = {"passed": report.passed, "failed": report.failed, "skipped": report.ignored}
    exit_code = 101 if has_error(job.findings) else 0
    return HarnessRun(
        "; ".join(job.commands),
        replace(NOTHING_STARTED, exit_code=exit_code, duration_ms=record.duration_ms),
        ended=True,
        results=job.tests,
        failures=failed_tests(job.findings, str(job.root)),
        gaps=job.gaps,
        problems=[each for each in job.findings if not is_failed_test(each)],
        products=set(map(job.before.absolute, _products(job))),
        units=UnitsRun(record, job.commands, counts, job.first_build_ns),
    )


def _builds(job: CargoJob) -> Iterator[tuple[str, MemberBuild]]:
    if any(finding.code == ProofCode.COMPILE_FAILED for finding in job.findings):
        return
    compiled, command = job.compiled(), job.history.harness.own_command
    for package in job.packages:
        if units := [unit for unit in job.units if unit.message.package_id == package.id]:
            active = job.active_cfgs(units, (name for u in units for name in u.message.features))
            yield package.name, member_build(job.before, package, active, compiled)
        elif command and not job.proofs[package.name].failed:
            cause = GapReason.UNKNOWN, f"`{command.line}` does not build its package"
            own = job.before.sources_in(package.folder)
            yield package.name, MemberBuild(uncompiled=dict.fromkeys(own, cause))


def _products(job: CargoJob) -> Iterator[str]:
    """The files that the run may change without voiding itself."""
    # What a failing test leaves behind, such as a new snapshot, must not hide the failure.
    yield from filter(_LEFT_BY_FAILURE.search, job.before.files if job.report.failed else ())
    # Without --locked, cargo updates the lockfile before it builds.
    if job.history.harness.own_command or job.programs.is_lockfile_ignored:
        with suppress(OSError):
            if (job.root / "Cargo.lock").stat().st_ctime_ns < (job.first_build_ns or 0):
                yield "Cargo.lock"
