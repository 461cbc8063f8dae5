"""The whole audit of one change, whether it is a turn's or a branch's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from workbench.audit.check_files import sets_checks
from workbench.audit.failures import FailureReports
from workbench.audit.inclusions import cut_off_tests
from workbench.audit.model import AuditCode, ChangedFile
from workbench.audit.pairing import FileTests, pair_tests, read_file_tests, tests_in
from workbench.audit.removals import removal_in
from workbench.audit.suppressions import new_suppressions
from workbench.audit.tests import changed_snapshots, harmed_tests
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.journal.records import AuditFinding
from workbench.languages.sides import is_test_side, split_inline_tests
from workbench.languages.table import language_of

MAX_NAMED_FILES = 5


def is_audited(relative: str) -> bool:
    return sets_checks(relative) or language_of(relative) is not None


def audit_change(
    context: Context,
    files: Sequence[ChangedFile],
    failures: FailureReports,
    unread: dict[str, str],
    at_last_stop: Mapping[Path, bytes],
) -> Response[list[AuditFinding]]:
    """Run every rule over a change. `unread` are its files that could not be given, and why.

    The response's diagnostics say only what was not audited.
    """
    files = [file for file in files if file.before != file.after]
    before, after = _tests_before_and_after(context, files, unread)
    # An expectation that changes with the source is only a notice, unless a run shows more.
    has_new_source = any(map(_changes_source, files))
    update = AuditCode.EXPECTATION_CHANGED if has_new_source else AuditCode.TEST_WEAKENED
    findings = [
        *harmed_tests(before, after, failures, context.cancel, update),
        *cut_off_tests(before, after),
        *changed_snapshots(files, failures, update),
        *new_suppressions(before, after),
    ]
    # The rules for configs and the index are slow to load, and most changes need neither.
    if any(sets_checks(file.relative) for file in files):
        from workbench.audit.checks import loosened_configs

        findings += loosened_configs(files, unread)
    removals = {f.path: each for f in files if f.path not in unread and (each := removal_in(f))}
    gaps: list[tuple[str, str | None]] = []
    try:
        findings += _unfinished(context, files, before, after, findings)
    except ToolError as error:
        gaps.append((f"The audit could not look at the added code. {error}", None))
    try:
        if removals:
            from workbench.audit.dangling import dangling_references

            findings += dangling_references(context, removals)
    except ToolError as error:
        gaps.append((f"The audit could not look for calls of removed names. {error}", None))
    gaps += (
        (f"Not audited: {why}.", path) for path, why in sorted(unread.items())[:MAX_NAMED_FILES]
    )
    if (rest := len(unread) - MAX_NAMED_FILES) > 0:
        gaps.append((f"Nor were {count(rest, 'more file')}.", None))
    findings.sort(key=lambda finding: (finding.path, finding.line, finding.message))
    told = {(each.path, each.name) for each in findings}
    retried = _since_last_stop(context, files, at_last_stop, failures)
    findings += (each for each in retried if (each.path, each.name) not in told)
    return Response(findings, "", [Diagnostic("AUDIT_INCOMPLETE", "warning", *gap) for gap in gaps])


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
    findings = harmed_tests(
        *_tests_before_and_after(context, retried, {}), failures, context.cancel
    )
    return [finding for finding in findings if failures.mention(finding.name)]


def _changes_source(file: ChangedFile) -> bool:
    if not language_of(file.relative) or is_test_side(file.relative, lambda: file.after or b""):
        return False
    old, new = (split_inline_tests(file.relative, text or b"")[0] for text in file[2:])
    return old.strip() != new.strip()


def _unfinished(
    context: Context,
    files: Sequence[ChangedFile],
    before: Sequence[FileTests],
    after: Sequence[FileTests],
    told: Sequence[AuditFinding],
) -> list[AuditFinding]:
    if not any(file.after and language_of(file.path) for file in files):
        return []
    from workbench.audit.additions import unfinished_work

    found = unfinished_work(context, files, pair_tests(tests_in(before), tests_in(after)).new)
    # A suppression for a whole file is a finding already, and so is a test's empty namesake.
    lines = {(each.path, each.line) for each in told if each.code == "CHECK_LOOSENED"}
    names = {(each.path, each.name) for each in told if each.code == "TEST_REMOVED"}
    return [f for f in found if (f.path, f.line) not in lines and (f.path, f.name) not in names]


def _tests_before_and_after(
    context: Context, files: Sequence[ChangedFile], unread: dict[str, str]
) -> tuple[list[FileTests], list[FileTests]]:
    before, after = [], []
    for file in files:
        context.cancel.check()
        old, new = read_file_tests(file, file.before), read_file_tests(file, file.after)
        if old and new and new.parsed.root.has_error and not old.parsed.root.has_error:
            lost = _collected(old) - _collected(new)
            if lost > 0:
                unread[file.path] = f"a syntax error may hide {count(lost, 'test')}"
                continue
        before += [old] if old else []
        after += [new] if new else []
    return before, after


def _collected(source: FileTests) -> int:
    return sum(not test.uncollected for test in source.parsed.tests)
