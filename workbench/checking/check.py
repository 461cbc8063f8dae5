"""The one function that turns a change into a report with a verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.checking import wording
from workbench.checking.auditing import audited
from workbench.checking.change import HookResults, Source
from workbench.checking.testing import TestResults, tested
from workbench.core.diagnostics import Diagnostic
from workbench.journal.records import (
    NOTICE_CODES,
    AuditFinding,
    ChangeEvidence,
    CheckReport,
    CheckVerdict,
)

_SHOW_NO_FAILURE = frozenset(
    {"NO_EVIDENCE", "EVIDENCE_STALE", "CODE_NOT_COMPILED", "TESTS_NOT_OBSERVED"}
    | {"UNTRUSTED", "STATE_UNAVAILABLE"}
)
"""Errors that say that proof is lacking, and not that anything failed."""


class Checked(NamedTuple):
    report: CheckReport
    hooks: HookResults
    tests: TestResults
    audit_gaps: Sequence[Diagnostic]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """All that there is to tell, whoever asked."""
        told = [*self.hooks.diagnostics, *wording.failures(self.hooks.runs, "error")]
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
    for change in source.changes():
        files += change.to_prove
        tests = tests.plus(tested(change, execute=execute))
        if change.context.config.hooks.audit != "off":
            audit = audited(change)
            found += audit.data or ()
            audit_gaps += audit.diagnostics
    found += (AuditFinding.of(each) for each in tests.diagnostics if each.code in NOTICE_CODES)
    findings = [each for each in found if each.code not in NOTICE_CODES]
    report = CheckReport(
        verdict=_verdict(hooks, tests, findings),
        files=sorted(map(str, files)),
        runs=list(hooks.runs),
        tests=ChangeEvidence.of(tests.projects),
        findings=findings,
        notices=[each for each in found if each.code in NOTICE_CODES],
    )
    return Checked(report, hooks, tests, audit_gaps)


def _verdict(
    hooks: HookResults, tests: TestResults, findings: Sequence[AuditFinding]
) -> CheckVerdict:
    errors = {each.code for each in tests.diagnostics if each.severity == "error"}
    states = {project.verdict for project in tests.projects}
    has_failed_hook = any(run.status != "passed" for run in hooks.runs)
    if has_failed_hook or "failed" in states or errors - _SHOW_NO_FAILURE:
        return "failed"
    if findings:
        return "findings"
    lacks_proof = errors or tests.unchecked or tests.has_untested_code
    if lacks_proof or not hooks.is_complete or states - {"proven", "unobserved"}:
        return "unchecked"
    return "unobserved" if "unobserved" in states else "proven"
