"""The one function that turns a change into a report with a verdict."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from workbench.checking import wording
from workbench.checking.auditing import audited
from workbench.checking.change import HookResults, Source
from workbench.checking.testing import TestResults, tested
from workbench.checking.trailers import with_trailers
from workbench.core.bugs import internal_error
from workbench.core.cancel import Cancelled
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.text import some
from workbench.journal.records import (
    NOTICE_CODES,
    AuditFinding,
    ChangeEvidence,
    CheckReport,
    CheckVerdict,
    HookRun,
)

_SHOW_NO_FAILURE = frozenset(
    {"NO_EVIDENCE", "EVIDENCE_STALE", "CODE_NOT_COMPILED", "TESTS_NOT_OBSERVED"}
    | {"UNTRUSTED", "STATE_UNAVAILABLE", "INTERNAL_ERROR"}
)
"""Errors that say that proof is lacking, and not that anything failed."""


class Checked(NamedTuple):
    report: CheckReport
    hooks: HookResults
    tests: TestResults
    audit_gaps: Sequence[Diagnostic]

    @property
    def blamed(self) -> list[HookRun]:
        return [run for run in self.hooks.runs if run.is_blamed]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """All that there is to tell, whoever asked."""
        told = [*self.hooks.diagnostics, *wording.failures(self.blamed, "error")]
        told += self.tests.diagnostics
        told += (each.warning for each in (*self.report.findings, *self.report.notices))
        # A config whose trusted content stays in force has loosened nothing, even if unreadable.
        configs = {note.path for note in self.hooks.diagnostics}
        told += (note for note in self.audit_gaps if note.path not in configs)
        return list({(d.code, d.message, d.path, d.line): d for d in reversed(told)}.values())[::-1]


def check(source: Source, *, execute: bool = True) -> Checked:
    """Run a change's hooks, tests and audit. Without `execute`, only what is recorded counts."""
    hooks, tests = source.run_hooks(execute=execute), TestResults()
    files: list[Path] = []
    found: list[AuditFinding] = []
    audit_gaps: list[Diagnostic] = []
    for change in (changes := source.changes()):
        if failed := [run for run in hooks.runs if run.is_blamed]:
            from workbench.checking.before.hook_blame import excuse_older_runs

            with _noting_bugs(tests.diagnostics):
                found += excuse_older_runs(change, failed)
        files += change.to_prove
        results = None
        with _noting_bugs(tests.diagnostics):
            results = tested(change, execute=execute)
        # A run's record outlives a bug in what follows it, such as the comparison with before.
        results = results or tested(change, execute=False)
        tests.add(results)
        if change.context.config.hooks.audit != "off":
            with _noting_bugs(tests.diagnostics):
                audit = audited(change)
                found += audit.data or ()
                audit_gaps += audit.diagnostics
            found += (notice for each in results.lines for notice in each.notices())
    found += (AuditFinding.of(each) for each in tests.diagnostics if each.code in NOTICE_CODES)
    found = _with_comparison(found, tests)
    for change in (each for each in changes if each.context.config.hooks.audit != "off"):
        found = with_trailers(change, found)
    findings = [each for each in found if each.code not in NOTICE_CODES]
    report = CheckReport(
        verdict=_verdict(hooks, tests, findings),
        files=sorted(map(str, files)),
        runs=list(hooks.runs),
        tests=_evidence(tests),
        findings=findings,
        notices=[each for each in found if each.code in NOTICE_CODES],
    )
    return Checked(report, hooks, tests, audit_gaps)


@contextmanager
def _noting_bugs(told: list[Diagnostic]) -> Iterator[None]:
    """A bug in one step must not let an agent go whose failure another step has found."""
    try:
        yield
    except (ToolError, Cancelled):
        raise
    except Exception as error:  # noqa: BLE001
        told.append(internal_error(error).diagnostic)


def _with_comparison(found: list[AuditFinding], tests: TestResults) -> list[AuditFinding]:
    """What runs on the earlier files showed replaces what the audit could only read."""
    failing = {test for each in tests.provings for test in each.failing_before or ()}
    found = [f for f in found if not (f.lacks_check and (f.path, f.name) in failing)]
    if any(each.ran_old_tests for each in tests.provings):
        found = [each for each in found if each.code != "EXPECTATION_CHANGED"]
    told = {(each.path, each.name) for each in found if each.code not in NOTICE_CODES}
    shown = (finding for each in tests.provings for finding in each.found)
    return [*found, *(each for each in shown if (each.path, each.name) not in told)]


def _evidence(tests: TestResults) -> ChangeEvidence:
    evidence = ChangeEvidence.of(tests.projects)
    if known := [each.failing_before for each in tests.provings if each.failing_before is not None]:
        evidence.fail_without_change = sum(map(len, known))
        evidence.failing_without_change = sorted(name for each in known for _, name in each)
    doubts = [f"It is not known whether the change is what fails: {why}." for why in tests.doubts]
    doubts += (doubt for each in tests.provings for doubt in each.doubts)
    evidence.unrun_lines = {f.path: f.ranges for f in tests.lines if f.ranges is not None}
    unknown = some(each.relative for each in tests.lines if each.ranges is None)
    if unknown and evidence.verdict != "failed":
        doubts.append(f"It is not known whether the changed lines of {unknown} ran.")
    evidence.cannot_tell = list(dict.fromkeys(doubts))
    return evidence


def _verdict(
    hooks: HookResults, tests: TestResults, findings: Sequence[AuditFinding]
) -> CheckVerdict:
    errors = {each.code for each in tests.diagnostics if each.severity == "error"}
    states = {project.verdict for project in tests.projects}
    has_failed_hook = any(run.status != "passed" for run in hooks.runs)
    if has_failed_hook or "failed" in states or errors - _SHOW_NO_FAILURE:
        return "failed"
    if not all(each.accepted for each in findings):
        return "findings"
    lacks_proof = errors or tests.unchecked or tests.untested
    if lacks_proof or not hooks.is_complete or states - {"proven", "unobserved"}:
        return "unchecked"
    return "unobserved" if "unobserved" in states else "proven"
