"""Judging one project's part of a run, and recording it."""

import os
import time
from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.diagnostics import ToolError
from workbench.core.text import some
from workbench.files.digests import combined
from workbench.proof.assessment import assess
from workbench.proof.binding import signatures
from workbench.proof.census import NotRun, acknowledge, blocking, gap_findings
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.proof.harness import Harness, HarnessRun, TestSelection, everything
from workbench.proof.history import ProjectHistory
from workbench.proof.latest import keep_latest
from workbench.proof.lines import lines_to_record
from workbench.proof.recording import bind, conclude, written_snapshots
from workbench.proof.records import HarnessRecord, store
from workbench.proof.results import ProjectRun
from workbench.proof.selecting import Plan
from workbench.proof.shared_run import SharedRun
from workbench.proof.shrinking import lost_tests


class Start(NamedTuple):
    """What all the parts of a run have in common."""

    time: float
    timeout: float
    shared: SharedRun
    changed: Set[str]
    tool: str = "test"


def settle(history: ProjectHistory, run: HarnessRun, plan: Plan, start: Start) -> ProjectRun:
    """Judge a run and record it, which outdates `history`."""
    harness, shared, earlier = history.harness, start.shared, plan.earlier
    selection = _selection_followed(run, plan, shared)
    if harness.own_command and not run.failures and shared.has_failed_test:
        if not (run.is_observed and run.ended):
            reason = f"`{run.command}` failed in another project, and may have ended there."
            return ProjectRun(commands=[run.command], not_reached=reason)
        run = run._replace(finished=replace(run.finished, exit_code=0))
    if run.cannot_run:
        program, watched, _ = harness.toolchain()
        toolchain = signatures(watched)
        stub = HarnessRecord(cannot_run=run.cannot_run, program=program, toolchain=toolchain)
        _store(harness, stub, start)
        return ProjectRun(cannot_run=run.cannot_run)
    is_delegated = harness.stands_for_command and bool(shared.reporting) and not run.is_observed
    if not (run.is_observed or is_delegated):
        run = run._replace(reads_unseen=True)

    passed_by_file, not_run = _add_earlier(history, run, selection, earlier)
    outcomes = Counter[str](result.outcome for result in run.results)
    spared = sum(passed_by_file.values()) - outcomes["passed"]
    outcomes = Counter(run.units.counts) if run.units else outcomes
    problems = assess(run, harness, spared, start.timeout)

    tree_before = harness.tree
    complete = earlier if selection.extent == "affected" else None
    lines = lines_to_record(harness, run, complete) if run.is_observed else {}
    record = bind(harness, history, run, complete, start.time)
    record.lines = lines
    record.extent, record.not_run, record.timeout = selection.extent, not_run, start.timeout
    record.is_observed = run.is_observed or is_delegated
    record.passed_by_file = {harness.relative(path): n for path, n in passed_by_file.items()}
    _note_counts(record, harness, run, earlier)
    command = harness.own_command
    record.command = command.key if command else ""
    record.definition = combined([command.text]) if command else ""
    record.ended, record.exit_code = time.time(), shared.exit_code
    record.is_unwatched = shared.is_unwatched
    record.reporting = sorted({each.family for each in shared.reporting})

    if not any(each.code == ProofCode.SNAPSHOT_WRITTEN for each in problems):
        problems += written_snapshots(tree_before, harness.tree, record, harness.root)
    is_green = run.is_observed and not (run.failures or has_error(problems))
    if is_green and selection.extent != "partial" and not run.units:
        problems += lost_tests(history, record, start.changed)
    conclude(harness, record, run, problems)

    gaps, findings = (not_run, []) if run.units else weigh(history, not_run, start.changed)
    findings += _store(harness, record, start)
    is_by_name = selection.ids or selection.filter or (run.units and selection.extent != "whole")
    replaced = set() if is_by_name else selection.files
    results = [*run.spared, *run.results]
    keep_latest(harness.root, harness.runner, results, run.failures, run.gaps, replaced)
    return ProjectRun(
        commands=run.units.commands if run.units else [run.command] if run.command else [],
        passed=outcomes["passed"],
        failed=outcomes["failed"],
        skipped=outcomes["skipped"],
        spared=spared,
        failures=run.failures,
        not_run=gaps,
        findings=[*problems, *findings],
        seconds=run.finished.duration_ms / 1000,
        widened=() if is_delegated else selection.widened,
        restored=record.edited_during if {*record.edited_during} <= {*record.rewritten} else (),
    )


def weigh(
    history: ProjectHistory, gaps: list[NotRun], changed: Set[str]
) -> tuple[list[NotRun], list[Finding]]:
    """Each gap with the severity that it has for these changes, and what is to be said of them."""
    gaps = acknowledge(gaps, history.policy)
    if any(gap.severity != "info" for gap in gaps):
        gaps = blocking(gaps, history.harness.tree.uncommitted | changed)
    return gaps, list(gap_findings(gaps, history.policy))


def _selection_followed(run: HarnessRun, plan: Plan, shared: SharedRun) -> TestSelection:
    assert plan.selection
    if run.units:
        return TestSelection(run.units.record.extent, widened=plan.selection.widened)
    if run.widened:
        return everything(*run.widened)
    # Where no watcher was reached, none has left a test out.
    return plan.selection if shared.reporting else TestSelection()


def _add_earlier(
    history: ProjectHistory, run: HarnessRun, selection: TestSelection, earlier: HarnessRecord
) -> tuple[dict[str, int], list[NotRun]]:
    """The passes and the gaps, with those of the files that the changes cannot affect."""
    passes: dict[str, int] = {}
    for result in (*run.results, *run.spared):
        passes[result.path] = passes.get(result.path, 0) + (result.outcome == "passed")
    if selection.extent != "affected" or selection.files is None:
        return passes, list(run.gaps)
    fresh = {*selection.files, *passes, *(gap.path for gap in run.gaps)}
    for relative, number in earlier.passed_by_file.items():
        if (path := history.absolute(relative)) not in fresh and os.path.exists(path):
            passes[path] = number
    kept = (gap for gap in earlier.not_run if gap.path not in fresh and os.path.exists(gap.path))
    return passes, [*run.gaps, *kept]


def _note_counts(
    record: HarnessRecord, harness: Harness, run: HarnessRun, earlier: HarnessRecord
) -> None:
    tests = {(each.path, each.id) for each in (*run.results, *run.spared)}
    counts = Counter(harness.relative(path) for path, _ in tests)
    record.count_by_file = {
        path: counts[path] or earlier.count_by_file.get(path, 0) for path in record.passed_by_file
    }


def _store(harness: Harness, record: HarnessRecord, start: Start) -> list[Finding]:
    try:
        store(harness.context, harness.root, harness.runner, start.time, start.tool, record)
    except ToolError as error:
        message = f"The run was not recorded, so it is no evidence. {error}"
        return [Finding(error.diagnostic.code, "warning", message)]
    if record.is_complete and record.passed_by_file:
        harness.keep(start.time)
    findings = []
    if record.edited_during:
        message = (
            f"{some(record.edited_during)} changed during the run, so it is no evidence. Run "
            "it again, and if the tests write those files, list them in .gitignore."
        )
        files = tuple(os.path.normpath(harness.root / each) for each in record.edited_during[:50])
        findings.append(Finding(ProofCode.EVIDENCE_STALE, "warning", message, files=files))
    return findings
