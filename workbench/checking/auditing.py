"""Giving a change to the audit."""

import os
from collections.abc import Sequence
from pathlib import Path

from workbench.checking.change import Change, PromptFacts
from workbench.core.response import Response
from workbench.files.file_state import MAX_FILE_BYTES
from workbench.journal.records import AuditFinding


def audited(change: Change) -> Response[list[AuditFinding]]:
    """Findings and notices together. The diagnostics say what could not be audited."""
    prompt = change.prompt or PromptFacts(float("inf"))
    changed = [file for file in change.files if file.is_changed and not file.after.is_symlink]
    changed = [file for file in changed if file.path not in prompt.approved]
    if not (changed or any("trust" in command for command in prompt.commands)):
        return Response([], "")
    from workbench.audit.change import is_audited
    from workbench.audit.turn import audit_turn

    texts: dict[Path, tuple[bytes | None, bytes | None]] = {}
    unread = {}
    for path, before, after, not_kept in changed:
        if all(side.is_absent or side.content is not None for side in (before, after)):
            texts[path] = before.content, after.content
        elif not_kept == "unknown" and not _sets_a_standard(change, path, after.content or b""):
            continue
        elif not_kept != "ignored" and is_audited(str(path)):
            unread[str(path)] = (
                f"one of its versions is not known, or is over {MAX_FILE_BYTES:,} bytes"
            )
    return audit_turn(
        change.context,
        texts,
        since=prompt.started,
        commands=prompt.commands,
        failures=prompt.failures,
        at_last_stop=prompt.at_last_stop,
        unread=unread,
    )


def with_trailers(change: Change, found: Sequence[AuditFinding]) -> list[AuditFinding]:
    """Apply a branch's acceptances. Agents commit too, so those of a prompt are findings."""
    if not change.trailers:
        return list(found)
    from workbench.checking.trailers import KEY, accepted

    root = change.context.roots.project
    if change.prompt is None:
        return [accepted(each, change.trailers, root) for each in found]
    message = f"A commit of this turn accepts a finding, which is the user's to do: {KEY}: "
    loosened = (
        AuditFinding("CHECK_LOOSENED", KEY, str(root), 1, message + t) for t in change.trailers
    )
    return [*found, *loosened]


def _sets_a_standard(change: Change, path: Path, text: bytes) -> bool:
    """Whether a file is a test or a check's config, whose earlier version the audit misses."""
    from workbench.audit.check_files import sets_checks
    from workbench.languages.sides import is_test_file

    relative = os.path.relpath(path, change.context.roots.project)
    return sets_checks(relative) or is_test_file(relative, lambda: text)
