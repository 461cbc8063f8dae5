"""Accepting a finding in a commit message: `Workbench-Accept: CODE NAME: reason`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from workbench.checking.change import Change
from workbench.core.git import Git
from workbench.journal.records import NOTICE_CODES, AuditFinding

KEY = "Workbench-Accept"
MAX_COMMITS = 1000


def trailers_in(git: Git, *commits: str) -> list[str]:
    """The values, wherever they stand: a squash leaves trailers in the middle of a message."""
    flags = "--no-show-signature", "--basic-regexp", "--format=%B", f"--max-count={MAX_COMMITS}"
    log = git.attempt("log", *flags, "-i", f"--grep=^{KEY}:", *commits, "--").stdout
    values = re.findall(rf"(?im)^{KEY}:(.*(?:\n[ \t]+\S.*)*)", log.decode(errors="replace"))
    return [" ".join(value.split()) for value in values]


def trailers_since(git: Git, time: float, head_then: str | None) -> list[str]:
    """Those that were written after a time. A rebase only repeats what was there."""
    moment = f"@{int(time)} +0000"
    older = trailers_in(git, head_then, f"--until={moment}") if head_then else []
    return [each for each in trailers_in(git, "HEAD", f"--since={moment}") if each not in older]


def with_trailers(change: Change, found: Sequence[AuditFinding]) -> list[AuditFinding]:
    """Apply a branch's acceptances. Agents commit too, so those of a prompt are findings."""
    root, trailers = change.context.roots.project, change.trailers
    if change.prompt is None:
        return [_accepted(each, trailers, root) for each in found]
    message = f"A commit of this turn accepts a finding, which is the user's to do: {KEY}: "
    return [
        *found,
        *(AuditFinding("CHECK_LOOSENED", KEY, str(root), 1, message + t) for t in trailers),
    ]


def _accepted(finding: AuditFinding, trailers: Sequence[str], root: Path) -> AuditFinding:
    """The finding with the reason of the trailer that names it, if one does."""
    for name in (finding.name, os.path.relpath(finding.path or root, root)):
        start = f"{finding.code} {' '.join(name.split())}: "
        reasons = (each.removeprefix(start) for each in trailers if each.startswith(start))
        if finding.code not in NOTICE_CODES and (reason := next(reasons, None)):
            return replace(finding, accepted=reason)
    return finding
