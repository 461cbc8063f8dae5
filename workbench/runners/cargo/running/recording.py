"""Ending a job: its response, and its record in the journal, bound to the files it saw."""

import os
import re
import time
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from workbench.core import process
from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.text import some
from workbench.proof.findings import GRAVITY, Finding, ProofCode, has_error
from workbench.proof.latest import keep_latest
from workbench.runners.cargo.census.sources import Sources
from workbench.runners.cargo.census.uncompiled import member_build
from workbench.runners.cargo.evidence.inputs import crates_with_inputs
from workbench.runners.cargo.evidence.record import RunRecord, newest_record, store
from workbench.runners.cargo.results import BuildReport, MemberBuild
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.proofs import proofs_of
from workbench.runners.cargo.running.test_step import count_summary
from workbench.runners.cargo.verdict import changed_code_findings
from workbench.runners.cargo.workspace.gates import declared_gates
from workbench.runners.cargo.workspace.layout import CrateGraph, is_shared
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_LEFT_BY_FAILURE = re.compile(r"proptest-regressions|\.snap\.new$|\.pending-snap$|(^|/)wip/")

R = TypeVar("R", bound=BuildReport)


def preview(job: CargoJob, commands: list[list[str]], result: type[R]) -> Response[R]:
    message = "Nothing was executed, so this is not evidence. Pass execute: true to run it."
    shown = [process.shown(argv) for argv in commands]
    finding = Finding(ProofCode.PREVIEW_ONLY, "error", message)
    return Response(_data(job, result), f"Would run: {'; '.join(shown)}", [finding], commands=shown)


def conclude(job: CargoJob, tool: str, summary: str, result: type[R]) -> Response[R]:
    try:
        record = _record(job)
        if record.edited_during:
            message = (
                f"{some(record.edited_during)} changed during the run, so it is no evidence. Run "
                "it again, and if the tests write those files, list them in .gitignore."
            )
            files = tuple(map(job.before.absolute, record.edited_during[:50]))
            job.findings.append(Finding(ProofCode.EVIDENCE_STALE, "warning", message, files=files))
        job.findings.sort(key=lambda finding: GRAVITY[finding.severity])
        record.ok, record.summary = not has_error(job.findings), summary
        store(job.context, job.root, tool, job.started, record)
        if job.tests:
            # Doctests and test binaries share files, so only a whole run replaces the old results.
            is_whole = job.is_whole_workspace and not (job.extra.harness or job.extra.selectors)
            keep_latest(
                job.root, "cargo", job.tests, (), job.report.not_run, None if is_whole else set()
            )
        if "test" in job.plan and record.ok:
            job.findings += changed_code_findings(job.context, job.root)
    except ToolError as error:
        message = f"The run was not recorded, so it is no evidence. {error}"
        job.findings.append(Finding(error.diagnostic.code, "warning", message))
    if any(
        each.code == ProofCode.CODE_NOT_COMPILED and each.severity == "error"
        for each in job.findings
    ):
        summary = f"Changed code was not compiled: {count_summary(job)}"
    return Response(
        _data(job, result),
        summary,
        list(job.findings),
        commands=job.commands,
        truncated=job.report.not_run_total > len(job.report.not_run),
    )


def _data(job: CargoJob, result: type[R]) -> R:
    return msgspec.convert(msgspec.to_builtins(job.report), result)


def _record(job: CargoJob) -> RunRecord:
    before, after = job.before, CargoSnapshot(job.context, job.root)
    earlier = newest_record(job.context, job.root)
    crates = crates_with_inputs(job.metadata, before, _compiled(job, earlier))
    layout = CrateGraph(crates)
    paths = {p for p in (*before.files, *after.files) if layout.matters(p)}.union(layout.inputs())
    edited, rewritten = [], []
    for path in sorted(paths):
        old, new = before.files.get(path), after.seen(path)
        if old is None and path not in after.files:
            # Hidden from the walk, and perhaps written by a build script: it counts from the build.
            if new and new.stamp[2] > (job.first_build_ns or time.time_ns()):
                edited.append(path)
        elif old is None or new is None or old.digest != new.digest:
            if old or path != "Cargo.lock":
                edited.append(path)
        elif old.stamp != new.stamp and (path.endswith(".rs") or is_shared(path)):
            rewritten.append(path)
    if job.report.failed:
        # What a failing test leaves behind, such as a new snapshot, must not hide the failure.
        edited = [
            p
            for p in edited
            if not _LEFT_BY_FAILURE.search(p) and (p in before.files or p.endswith(".rs"))
        ]
    after.remember()
    return RunRecord(
        duration_ms=round((time.time() - job.started) * 1000),
        report=job.report,
        diagnostics=job.findings,
        compiler=job.programs.choice.identity(),
        variant=[*job.features, *job.extra.placing],
        crates=crates,
        gates=list(declared_gates(job.root, (p.folder for p in job.metadata.members))),
        proofs=proofs_of(job.report.packages, job.results),
        builds=dict(_builds(job)),
        files={path: after.digest(path) for path in sorted(paths)},
        # An edit that was undone may have been compiled. What every run rewrites is the build's.
        edited_during=sorted({*edited, *set(rewritten).difference(earlier.rewritten)}),
        rewritten=rewritten,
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


def _compiled(job: CargoJob, earlier: RunRecord) -> Iterator[tuple[str, str]]:
    """What this run read, and for crates that it did not build, what the last one did."""
    built = set()
    for unit in job.units:
        built.add(folder := os.path.relpath(unit.folder, job.root))
        yield from ((folder, path) for path in unit.sources if not unit.whole_package)
    for crate in earlier.crates:
        if crate.folder not in built:
            yield from ((crate.folder, path) for path in crate.inputs)
