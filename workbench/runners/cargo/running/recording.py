"""Ending a job: what it comes to as a run of the harness, and as a Rust tool's response."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from workbench.core import process
from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.proof.findings import GRAVITY, PREVIEW, Finding, ProofCode, has_error
from workbench.proof.harness import HarnessRun, TestSelection, UnitsRun
from workbench.proof.history import ProjectHistory
from workbench.proof.results import TestOutcome
from workbench.proof.selecting import Plan
from workbench.proof.settling import Start, settle
from workbench.proof.shared_run import NOTHING_STARTED, SharedRun
from workbench.runners.cargo.census.sources import Sources
from workbench.runners.cargo.census.uncompiled import member_build
from workbench.runners.cargo.evidence.inputs import crates_with_inputs
from workbench.runners.cargo.evidence.record import (
    CargoRecord,
    failed_tests,
    is_failed_test,
    newest_record,
)
from workbench.runners.cargo.results import BuildReport, MemberBuild
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.proofs import proofs_of
from workbench.runners.cargo.running.test_step import count_summary
from workbench.runners.cargo.workspace.checks import declared_checks

_LEFT_BY_FAILURE = re.compile(r"proptest-regressions|\.snap\.new$|\.pending-snap$|(^|/)wip/")

R = TypeVar("R", bound=BuildReport)


def preview(job: CargoJob, commands: list[list[str]], result: type[R]) -> Response[R]:
    shown = [process.shown(argv) for argv in commands]
    return Response(_data(job, result), f"Would run: {'; '.join(shown)}", [PREVIEW], commands=shown)


def conclude(job: CargoJob, tool: str, result: type[R]) -> Response[R]:
    """Record a job as any other run, and answer for the tool that started it."""
    run, harness, summary = harness_run(job), job.history.harness, job.summary
    shared = SharedRun([run], run.finished.exit_code, [harness])
    start = Start(job.started, job.timeout, shared, set(), tool)
    settled = settle(job.history, run, Plan(TestSelection()), start)
    findings = [*job.findings, *(each for each in settled.findings if each not in job.findings)]
    if "test" in job.plan or job.report.ran_targets:
        findings += _objections(job, is_green=not has_error(findings))
    if any(d.code == ProofCode.CODE_NOT_COMPILED and d.severity == "error" for d in findings):
        summary = f"Changed code was not compiled: {count_summary(job)}"
    return Response(
        _data(job, result),
        summary,
        sorted(findings, key=lambda finding: GRAVITY[finding.severity]),
        commands=job.commands,
        truncated=job.report.not_run_total > len(job.report.not_run),
    )


def _objections(job: CargoJob, *, is_green: bool) -> Iterator[Finding]:
    """What keeps the workspace unproven though the tests passed."""
    with suppress(ToolError):  # The run has said that it was not recorded.
        history = ProjectHistory(job.history.harness, takes_any_command=True)
        for each in history.state(set()).objections if history.runs else ():
            if each.code == ProofCode.TESTS_NOT_RUN:
                # No run of this workspace could mend it.
                yield replace(each, severity="warning")
            elif is_green and "test" in job.plan:
                yield each


def _data(job: CargoJob, result: type[R]) -> R:
    return msgspec.convert(msgspec.to_builtins(job.report), result)


def harness_run(job: CargoJob) -> HarnessRun:
    report, seconds = job.report, time.time() - job.started
    job.findings.sort(key=lambda finding: GRAVITY[finding.severity])
    is_all = job.is_whole_workspace or job.is_affected_part
    is_partial = job.is_narrowed or not is_all or bool(job.extra.harness or job.extra.selectors)
    record = CargoRecord(
        extent="partial" if is_partial else "whole" if job.is_whole_workspace else "affected",
        summary=job.summary,
        duration_ms=round(seconds * 1000),
        report=report,
        diagnostics=list(job.findings),
        variant=[*job.features, *job.extra.placing],
        crates=crates_with_inputs(job.metadata, job.before, _compiled(job)),
        checks=list(declared_checks(job.root, (each.folder for each in job.metadata.members))),
        proofs=proofs_of(report.packages, job.results),
        builds=dict(_builds(job)),
    )
    counts: dict[TestOutcome, int] = {
        "passed": report.passed,
        "failed": report.failed,
        "skipped": report.ignored,
    }
    # What a failing test leaves behind, such as a new snapshot, must not hide the failure.
    left = filter(_LEFT_BY_FAILURE.search, job.before.files if report.failed else ())
    exit_code = 101 if has_error(job.findings) else 0
    return HarnessRun(
        "; ".join(job.commands),
        replace(NOTHING_STARTED, exit_code=exit_code, duration_ms=record.duration_ms),
        ended=True,
        results=job.tests,
        failures=failed_tests(job.findings, str(job.root)),
        gaps=job.gaps,
        problems=[each for each in job.findings if not is_failed_test(each)],
        products=set(map(job.before.absolute, left)),
        units=UnitsRun(record, job.commands, counts, job.first_build_ns),
    )


def _builds(job: CargoJob) -> Iterator[tuple[str, MemberBuild]]:
    if any(finding.code == ProofCode.COMPILE_FAILED for finding in job.findings):
        return
    sources = Sources(job.before, job.context.cancel.check)
    compiled = {path for unit in job.units if not unit.message.out_dir for path in unit.sources}
    for package in job.packages:
        if messages := [u.message for u in job.units if u.message.package_id == package.id]:
            cfgs = job.platform.union(cfg for message in messages for cfg in message.cfgs)
            features = {name for message in messages for name in message.features}
            yield package.name, member_build(sources, package, cfgs, features, compiled)
    sources.remember()


def _compiled(job: CargoJob) -> Iterator[tuple[str, str]]:
    """What this run read, and for crates that it did not build, what the last one did."""
    built = set()
    for unit in job.units:
        built.add(folder := os.path.relpath(unit.folder, job.root))
        yield from ((folder, path) for path in unit.sources if not unit.whole_package)
    if command := job.history.harness.own_command:
        file = os.path.relpath(command.file, job.root)
        yield from ((os.path.relpath(each.folder, job.root), file) for each in job.metadata.members)
    for crate in newest_record(job.history).crates:
        if crate.folder not in built:
            yield from ((crate.folder, path) for path in crate.inputs)
