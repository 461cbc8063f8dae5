"""Giving a change to the audit."""

import os

from workbench.checking.change import Change
from workbench.core.response import Response
from workbench.files.file_state import MAX_FILE_BYTES
from workbench.journal.records import AuditFinding


def audited(change: Change) -> Response[list[AuditFinding]]:
    """Audit a change, for findings and notices. The diagnostics say what could not be audited."""
    prompt, root = change.facts, change.context.roots.project
    changed = [file for file in change.files if file.is_changed and not file.after.is_symlink]
    changed = [file for file in changed if file.path not in prompt.approved]
    if not (changed or any("trust" in command for command in prompt.commands)):
        return Response([], "")
    from workbench.audit.change import audit_change, is_audited
    from workbench.audit.model import AuditCode, ChangedFile
    from workbench.audit.suppressions import runs_trust

    files, unread = [], {}
    for file in changed:
        path, relative = str(file.path), os.path.relpath(file.path, root)
        if file.is_known:
            files.append(ChangedFile(path, relative, file.before.content, file.after.content))
        elif file.not_kept == "unknown" and not _sets_a_standard(relative, file.after.content):
            continue
        elif file.not_kept != "ignored" and is_audited(path):
            unread[path] = f"one of its versions is not known, or is over {MAX_FILE_BYTES:,} bytes"
    audit = audit_change(change.context, files, prompt.seen(), unread, prompt.at_last_stop)
    if any(map(runs_trust, prompt.commands)):
        message = "`workbench trust` was run during the turn, so its changes to the checks count"
        granted = AuditCode.CHECK_LOOSENED.at(str(root), 1, "workbench trust", message)
        audit.data = [*(audit.data or ()), granted]
    return audit


def _sets_a_standard(relative: str, text: bytes | None) -> bool:
    """Whether a file is a test or a check's config, whose earlier version the audit misses."""
    from workbench.audit.check_files import sets_checks
    from workbench.languages.sides import is_test_file

    return sets_checks(relative) or is_test_file(relative, lambda: text or b"")
