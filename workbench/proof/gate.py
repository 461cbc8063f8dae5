"""The completion gate: a turn that changed code must leave it proven.

Errors send the agent back. What it cannot mend is a warning, which tells the user.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.diagnostics import Diagnostic
from workbench.core.text import count, some
from workbench.proof.assessment import failure_findings
from workbench.proof.census import GapReason, acknowledge, behind_a_failure, gap_findings
from workbench.proof.evidence import FORMAT, TESTS
from workbench.proof.findings import Finding, ProofCode, fault_key, has_error
from workbench.proof.project import Project
from workbench.proof.report import distinct
from workbench.proof.results import ProjectRun, RunRequest, TestFailure, TurnStart
from workbench.proof.source_tree import SOURCE_SUFFIXES
from workbench.proof.verdict import judge

MAX_FURTHER_RUNS = 3


class Blame(NamedTuple):
    """What of a run's faults was there before the change."""

    older: Set[str] = frozenset()
    """The ids of failed tests, and the keys of other errors."""
    old_gaps: Set[tuple[str, str]] = frozenset()


class Answer(NamedTuple):
    project: Project
    changes: set[str]
    """Those that concern it."""
    objections: list[Diagnostic]


Blaming = Callable[[Project, ProjectRun], Blame]


def consult(
    projects: Sequence[Project],
    changed: Set[str],
    start: TurnStart,
    asked_at: float | None,
    blame: Blaming,
) -> Iterator[Answer]:
    """For each project that the changes concern, what stands in their way.

    `asked_at` is when the gate was asked, or None if it may run nothing.
    """
    waiting = list(projects)
    # A run can show that a project which was passed over depends on the changes after all.
    while project := next((p for p in distinct(waiting) if any(map(p.depends_on, changed))), None):
        waiting.remove(project)
        own = set(filter(project.depends_on, changed))
        objections = _objections(project, own, start, asked_at, blame)
        # Its run may have shown that it is left out, and then it answers for no change.
        if not project.is_left_out:
            yield Answer(project, own, [*objections, *_flaky(project)])


def renew(project: Project, changed: Set[str], rewritten: Set[str], asked_at: float) -> None:
    """Repeat the runs that only a hook's rewriting of files has voided, if that is all it takes."""
    history, now = project.history, project.evidence(changed).data
    if not (now and now.unproven):
        return
    before = history.state(changed, overlooked=rewritten)
    then, statuses = judge(before).data, before.statuses()
    for status in (statuses[unit] for unit in (then.required if then else ())):
        if {*status.missing(before.checks), *(check for _, check in status.failures)} - {FORMAT}:
            return
    records = {run.id: run.record for run in history.runs}
    units: dict[tuple[str, ...] | None, set[str]] = {}
    for unit in now.unproven:
        for run in statuses[unit].current:
            proof = run.proofs[unit]
            if TESTS in proof.passed or proof.ran or proof.gaps is not None:
                flags = (*run.variant, *(each for each in proof.extras if each == "--all-targets"))
                units.setdefault(None if records[run.id].command else flags, set()).add(unit)
    request = RunRequest(affected=True, asked_at=asked_at, changed=changed)
    for variant, own in units.items():
        project.run(request._replace(variant=variant, units=own))


def no_project(changed: Set[str]) -> Iterator[Finding]:
    """For the changes that no project depends on."""
    if code := sorted(path for path in changed if path.endswith(SOURCE_SUFFIXES)):
        names = some(map(os.path.basename, code))
        message = f"No project with tests covers {names}, so nothing proves the change."
        yield Finding(ProofCode.NO_EVIDENCE, "warning", message, code[0])


def _objections(
    project: Project, changed: Set[str], start: TurnStart, asked_at: float | None, blame: Blaming
) -> list[Diagnostic]:
    evidence = project.evidence(changed)
    if evidence.ok:
        return [
            *_not_compiled(evidence.diagnostics),
            *_unobserved(project, evidence.diagnostics, start),
        ]
    if not asked_at:
        return _errors(evidence.diagnostics)
    run = project.run(RunRequest(affected=True, asked_at=asked_at, changed=changed))
    if project.is_left_out:
        return []
    if lack := run.cannot_run or run.not_reached:
        message = f"The changes to {project.root.name} were not tested. {lack}"
        return [Finding(ProofCode.PROJECT_NOT_RUN, "warning", message, str(project.root))]
    run, (old, old_gaps) = _past_older_failures(project, run, changed, blame)
    if old_gaps or (old and not project.harness.has_units):
        policy = project.history.policy = project.history.policy._replace(older=old_gaps)
        others = (each for each in run.findings if each.code != ProofCode.TESTS_NOT_RUN)
        gaps = gap_findings(acknowledge(run.not_run, policy), policy)
        run = run._replace(findings=[*others, *gaps])
    if not (run.failures or has_error(run.findings)):
        found = project.evidence(changed).diagnostics
        return [
            *_errors(found),
            *_not_compiled([*found, *run.findings]),
            *_other_platforms(run, changed),
            *_unobserved(project, found, start),
            *(each for each in run.findings if each.code == ProofCode.SUITE_SHRANK),
        ]
    found = [*failure_findings([f for f in run.failures if f.id not in old])]
    change = "turn" if start.time else "change"
    older = [failure for failure in run.failures if failure.id in old]
    found += older_failures(project, older, f"failed before this {change} too")
    if older and not has_error(found):
        unrun = behind_a_failure(run.not_run, has_steps=bool(project.harness.own_command))
        unrun = [replace(gap, severity="warning") for gap in unrun]
        found += gap_findings(unrun, project.history.policy)
    for error in _errors(run.findings):
        lead = f"This was so before the {change} too. "
        words = {"message": lead + error.message, "plain": error.plain and lead + error.plain}
        is_old = fault_key(error) in old
        found.append(replace(error, severity="warning", **words) if is_old else error)
    return found


def _past_older_failures(
    project: Project, run: ProjectRun, changed: Set[str], blame: Blaming
) -> tuple[ProjectRun, Blame]:
    """Blame a run. Where older failures ended it early, add runs of the files behind them."""
    old, old_gaps = blame(project, run) if run.failures or has_error(run.findings) else Blame()
    command, last, tried = project.harness.own_command, run, frozenset[str]()
    for _ in range(0 if command and command.runs_whole else MAX_FURTHER_RUNS):
        gaps = behind_a_failure(last.not_run, has_steps=bool(command)) if last.failures else ()
        files = frozenset(g.path for g in gaps).difference(project.history.last_failures().values())
        if files == tried or not (files and old >= {each.id for each in last.failures}):
            break
        tried = files
        last = project.run(RunRequest(files=files, asked_at=time.time(), changed=changed))
        blamed = blame(project, last._replace(findings=()))
        old, old_gaps = old | blamed.older, old_gaps | blamed.old_gaps
        run = run._replace(
            failures=list({each.id: each for each in (*run.failures, *last.failures)}.values()),
            not_run=[*(gap for gap in run.not_run if gap.path not in files), *last.not_run],
        )
    return run, Blame(old, old_gaps)


def older_failures(
    project: Project, failures: Sequence[TestFailure], how: str
) -> Iterator[Finding]:
    for first in failures[:1]:
        message = (
            f"{count(len(failures), 'test')} {how}, so {project.root.name} is not proven: "
            f"{some(failure.name for failure in failures)}. Rerun: {first.rerun}"
        )
        yield Finding(ProofCode.OLDER_FAILURE, "warning", message, first.path, first.line)


def _flaky(project: Project) -> Iterator[Finding]:
    failed = project.history.failed_on_these_files()
    results = project.latest_results() if failed else ()
    if flaky := [each for each in results if each.id in failed and each.outcome == "passed"]:
        names, first = some(each.name for each in flaky), flaky[0]
        message = f"{count(len(flaky), 'test')} failed and then passed on the same files: {names}."
        yield Finding(
            ProofCode.FLAKY_TEST, "warning", message, first.path, first.line, test=first.name
        )


def _unobserved(
    project: Project, diagnostics: Sequence[Diagnostic], start: TurnStart
) -> Iterator[Diagnostic]:
    """An exit code alone is enough only where it was all that there was before the turn."""
    for warning in (each for each in diagnostics if each.code == ProofCode.TESTS_NOT_OBSERVED):
        if not start.time or project.history.was_unobserved_before(start.time):
            yield warning
        else:
            message = f"{warning.message} No run from before this turn was like that."
            yield replace(warning, severity="error", message=message).advising(
                "If you changed how the tests are started, undo that. Otherwise tell the user, "
                "who can accept it by running `workbench test`."
            )


def _errors(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.severity == "error"]


def _not_compiled(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    told = (
        d for d in diagnostics if d.code == ProofCode.CODE_NOT_COMPILED and d.severity != "error"
    )
    return list(dict.fromkeys(replace(each, severity="warning") for each in told))


def _other_platforms(run: ProjectRun, changed: Set[str]) -> Iterator[Finding]:
    if gaps := [
        gap for gap in run.not_run if gap.reason == GapReason.PLATFORM and gap.path in changed
    ]:
        names = some(gap.name for gap in gaps)
        message = f"This changed code is for another platform, and did not run: {names}."
        yield Finding(ProofCode.TESTS_NOT_RUN, "warning", message, gaps[0].path, gaps[0].line)
