"""The verdict: what recorded runs prove about a project's files as they are now.

`judge` reads no file and starts no program. `history.py` gathers the `ProjectState` for it.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.journal.records import Basis, State
from workbench.proof.census import GapPolicy, acknowledge, blocking, gap_findings
from workbench.proof.evidence import TESTS, AgedRun, UnitStatus
from workbench.proof.findings import Finding, ProofCode, has_error

MAX_STALE_FILES = 200
MAX_FAILURES = 20


class Verdict(Record):
    workspace: str
    state: State
    reason: str
    stale_files: list[str] = []
    required: list[str] = []
    """The units that need evidence. Empty before the first run, when all do."""
    unproven: list[str] = []
    runs: list[int] = []
    """The recorded runs that still count."""
    latest_run: int | None = None
    """Changes whenever a run is recorded, by any process."""
    basis: Basis = "whole"
    """With `affected`, an earlier run speaks for the tests that the changes cannot reach."""


class Terms(NamedTuple):
    """A runner's own words."""

    unit: str
    remedy: str
    """How to get evidence."""
    check_names: Mapping[str, str] = {}


class ProjectState(NamedTuple):
    """All that `judge` needs to know of a project. Paths are relative to `root`."""

    root: Path
    history: Sequence[AgedRun]
    """Newest first, and never empty."""
    units: Set[str]
    checks: Sequence[str]
    """What each unit must pass."""
    changes: Set[str]
    """The files being worked on."""
    affected: Callable[[Iterable[str]], Set[str]]
    """The units that a change to these files can affect."""
    policy: GapPolicy
    terms: Terms
    objections: Sequence[Finding] = ()
    """What else stands in the way, such as tests outside every unit."""

    def statuses(self) -> dict[str, UnitStatus]:
        return {unit: UnitStatus(unit, self.history) for unit in sorted(self.units)}

    def absolute(self, path: str) -> str:
        return os.path.normpath(self.root / path)


class _Problem(NamedTuple):
    state: State
    reason: str
    finding: Finding


def judge(project: ProjectState) -> Response[Verdict]:
    """The diagnostics hold the blockers, so `ok` means proven."""
    every = project.statuses()
    statuses = {unit: every[unit] for unit in _required(project, every)}
    lacking = {
        u: checks for u, each in statuses.items() if (checks := each.missing(project.checks))
    }
    failed = {unit: each for unit, each in statuses.items() if each.failures}
    stale = {unit: statuses[unit] for unit in lacking if statuses[unit].stale}
    partial = {u: checks for u, checks in lacking.items() if u not in stale and u not in failed}
    edited = _voiding_edits(project, stale)

    problems = []
    if failed:
        problems.append(_failure(failed))
    if stale:
        problems.append(_staleness(project, list(stale), edited))
    if partial:
        problems.append(_incompleteness(project.terms, partial))
    findings = [problem.finding for problem in problems]
    findings += [*_recorded_errors(failed), *_gaps(project, statuses), *project.objections]

    state: State = "proven"
    reason = f"{count(len(statuses), project.terms.unit)} passed on these files: {some(statuses)}."
    if problems:
        state, reason, _ = problems[0]
    elif has_error(findings):
        state, reason = "not run", "Some of the changed code or its tests did not run."
    verdict = Verdict(
        workspace=str(project.root),
        state=state,
        reason=reason,
        stale_files=[project.absolute(path) for path in edited[:MAX_STALE_FILES]],
        required=list(statuses),
        unproven=sorted({*lacking, *failed}),
        runs=sorted({run.id for status in every.values() for run in status.current}),
        latest_run=project.history[0].id,
    )
    summary = f"{state.capitalize()}: {reason}"
    return Response(verdict, summary, list(findings), truncated=len(edited) > MAX_STALE_FILES)


def never_run(root: Path, reason: str, terms: Terms) -> Response[Verdict]:
    finding = Finding(ProofCode.NO_EVIDENCE, "error", reason, str(root)).advising(terms.remedy)
    return Response(Verdict(str(root), "not run", reason), f"Not run: {reason}", [finding])


def _required(project: ProjectState, statuses: Mapping[str, UnitStatus]) -> list[str]:
    """What the changes affect, or everything when none are known, and what has lapsed."""
    if not any(status.missing(project.checks) for status in statuses.values()):
        return list(statuses)
    needed = (project.affected(project.changes) or project.units) | project.history[0].voided
    return [u for u, status in statuses.items() if u in needed or status.stale or status.failures]


def _voiding_edits(project: ProjectState, stale: Mapping[str, UnitStatus]) -> list[str]:
    edited = {path for each in stale.values() if each.outdated for path in each.outdated.edited}
    return sorted(path for path in edited if not project.affected([path]).isdisjoint(stale))


def _staleness(project: ProjectState, units: list[str], edited: list[str]) -> _Problem:
    during = project.history[0].edited_during >= set(edited)
    cause = f"{some(edited, 10)} changed {'during' if during else 'since'} the run"
    reason = f"{cause if edited else 'The toolchain changed since the run'}."
    message = f"{reason} That voids the evidence for {some(units)}."
    if edited and during:
        message += " If the tests write those files, list them in .gitignore."
    files = tuple(project.absolute(path) for path in edited[:MAX_STALE_FILES])
    path = files[0] if files else None
    finding = Finding(ProofCode.EVIDENCE_STALE, "error", message, path, files=files)
    return _Problem("stale", reason, finding.advising(project.terms.remedy))


def _failure(failed: Mapping[str, UnitStatus]) -> _Problem:
    flags = {
        " ".join(run.variant + run.proofs[unit].extras)
        for unit, status in failed.items()
        for run, _ in status.failures
    }
    how = f" (with {some(sorted(flags - {''}))})" if any(flags) else ""
    reason = f"A run on these files failed for {some(failed)}{how}."
    message = f"{reason} Mend that, then validate again."
    return _Problem("failed", reason, Finding(ProofCode.NO_EVIDENCE, "error", message))


def _incompleteness(terms: Terms, lacking: Mapping[str, list[str]]) -> _Problem:
    groups: dict[str, list[str]] = {}
    for unit, checks in lacking.items():
        names = ", ".join(terms.check_names.get(check, check) for check in checks)
        groups.setdefault("tests" if TESTS in checks else names, []).append(unit)
    parts = (f"{what} for {some(units)}" for what, units in groups.items())
    reason = f"The runs on these files are partial. No whole, passing run of {'; '.join(parts)}."
    finding = Finding(ProofCode.NO_EVIDENCE, "error", reason).advising(terms.remedy)
    return _Problem("not run", reason, finding)


def _recorded_errors(failed: Mapping[str, UnitStatus]) -> list[Finding]:
    runs = {run.id: run for status in failed.values() for run, _ in status.failures}
    errors = (
        finding
        for run in runs.values()
        for finding in run.diagnostics
        if finding.severity == "error"
        and finding.code != ProofCode.TESTS_NOT_RUN
        and finding.package in (None, *failed)
    )
    return list(dict.fromkeys(errors))[:MAX_FAILURES]


def _gaps(project: ProjectState, statuses: Mapping[str, UnitStatus]) -> Iterator[Finding]:
    found = (gap for status in statuses.values() for gap in status.gaps())
    distinct = {(gap.path, gap.line, gap.name): gap for gap in found}
    if gaps := acknowledge(distinct.values(), project.policy):
        changed = {project.absolute(path) for path in project.changes}
        yield from gap_findings(blocking(gaps, changed), project.policy)
