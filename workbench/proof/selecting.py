"""Which of a project's tests a request calls for."""

import os
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from workbench.proof.census import GapReason
from workbench.proof.harness import Harness, TestSelection, everything
from workbench.proof.history import ProjectHistory
from workbench.proof.records import HarnessRecord
from workbench.proof.results import RunRequest

NO_TESTS = TestSelection("partial", frozenset())


class Plan(NamedTuple):
    selection: TestSelection | None
    """None where nothing has to run."""
    earlier: HarnessRecord = HarnessRecord()
    """The record that speaks for the tests that are left out."""


def plan_for(history: ProjectHistory, request: RunRequest, *, is_companion: bool = False) -> Plan:
    """Choose the tests for a request. A companion's command is started for another project."""
    harness, command = history.harness, history.harness.own_command
    scope = Path(request.path or harness.root)
    is_asked = harness.root.is_relative_to(scope) or scope.is_relative_to(harness.root)
    is_left_alone = is_companion and (request.files or not is_asked)
    plan = Plan(None) if is_left_alone else _wanted(history, request)
    if not (command and command.runs_whole) or (plan.selection is None and not is_companion):
        return plan
    is_whole = plan.selection and plan.selection.extent == "whole"
    return plan if is_whole else Plan(everything(command.runs_whole))


def _wanted(history: ProjectHistory, request: RunRequest) -> Plan:
    harness = history.harness
    if harness.has_features:
        last = (run.record.features for run in history.runs if request.failed)
        harness.features = sorted(request.features or next(last, []))
    if request.failed:
        failed = {i: p for i, p in history.last_failures().items() if os.path.exists(p)}
        return Plan(
            TestSelection("partial", set(failed.values()), ids=[*failed]) if failed else None
        )
    if request.variant is not None:
        return Plan(TestSelection("affected", units=request.units, variant=request.variant))
    if request.affected and not request.is_narrowed:
        return (
            _unproven_units(history, request.changed) if harness.has_units else _affected(history)
        )
    files = request.files or _files_at(harness, request.path)
    if files is None and not request.is_narrowed:
        return Plan(TestSelection())
    path = request.path if files else None
    return Plan(TestSelection("partial", files, path=path, ids=request.ids, filter=request.filter))


def _unproven_units(history: ProjectHistory, changed: Set[str]) -> Plan:
    response = history.verdict(changed)
    assert response.data
    units = set(response.data.unproven or response.data.required) or None
    return Plan(None if response.ok else TestSelection("affected", units=units, changed=changed))


def _affected(history: ProjectHistory) -> Plan:
    found = history.last_complete()
    if isinstance(found, str):
        return Plan(everything(found))
    record, complete = found
    if not (complete.changed or complete.failed):
        return Plan(None, record)
    if not record.is_observed:
        return Plan(TestSelection())
    selection = history.harness.affected(complete)
    if selection.files is None:
        return Plan(selection, record)
    files = set(selection.files)
    if record.failed:
        # A failure may have kept the runner from starting them.
        files.update(
            g.path
            for g in record.not_run
            if g.severity != "info" or g.reason == GapReason.UNREACHED
        )
    return Plan(selection._replace(files=files, skipped_files=complete.test_files - files), record)


def _files_at(harness: Harness, path: str | None) -> Set[str] | None:
    """The test files at a path. None, for the whole project, if that is all of them or none."""
    if path is None or harness.root.is_relative_to(path):
        return None
    inside = harness.test_files_at(path)
    return inside if inside and inside != harness.test_files_at(harness.root) else None
