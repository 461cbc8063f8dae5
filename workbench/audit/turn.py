"""The audit of a change, with what its prompt adds: earlier failures, and the commands run."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.audit.change import audit_change, tests_before_and_after
from workbench.audit.failures import FailureReports
from workbench.audit.model import AuditCode, ChangedFile
from workbench.audit.recorded import failed_since
from workbench.audit.suppressions import runs_trust
from workbench.audit.tests import harmed_tests
from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.journal.records import AuditFinding


def audit_turn(
    context: Context,
    files: Mapping[Path, tuple[bytes | None, bytes | None]],
    *,
    since: float,
    commands: Sequence[str],
    failures: Sequence[str],
    at_last_stop: Mapping[Path, bytes] | None = None,
    unread: Mapping[str, str] | None = None,
) -> Response[list[AuditFinding]]:
    """The response's diagnostics say what could not be audited.

    `files` has each file's content before the prompt and now, with None for an absent one.
    `failures` is the output of all that failed since the prompt began, at the time `since`.
    `unread` are the changed files that could not be given, with the reason.
    """
    root = context.roots.project
    changed = [
        ChangedFile(str(path), os.path.relpath(path, root), *contents)
        for path, contents in files.items()
    ]
    failed = set[str]()
    # Without its runs, the audit still has the output of hooks and commands.
    with suppress(ToolError):
        failed = failed_since(context, since) if changed else failed
    reports = FailureReports([*failures, *(f"FAILED {test}" for test in failed)])
    response = audit_change(context, changed, reports, dict(unread or {}))
    findings = response.data or []
    if (failures or failed) and at_last_stop:
        told = {(finding.path, finding.name) for finding in findings}
        retried = _since_last_stop(context, changed, at_last_stop, reports)
        findings += (each for each in retried if (each.path, each.name) not in told)
    if any(map(runs_trust, commands)):
        message = "`workbench trust` was run during the turn, so its changes to the checks count"
        findings.append(AuditCode.CHECK_LOOSENED.at(str(root), 1, "workbench trust", message))
    response.data = findings
    return response


def _since_last_stop(
    context: Context,
    files: Sequence[ChangedFile],
    at_last_stop: Mapping[Path, bytes],
    failures: FailureReports,
) -> list[AuditFinding]:
    """A test that was written for this prompt, failed and was then tampered with."""
    retried = [
        file._replace(before=then)
        for file in files
        if (then := at_last_stop.get(Path(file.path))) not in (None, file.before, file.after)
    ]
    findings = harmed_tests(*tests_before_and_after(context, retried, {}), failures, context.cancel)
    return [finding for finding in findings if failures.mention(finding.name)]
