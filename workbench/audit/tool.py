"""`audit`: what the changes since a commit did to the tests and the checks."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import read_regular
from workbench.core.git import Git
from workbench.core.paging import DEFAULT_RESULTS, MaxResults, Offset, page, rest_hint
from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context, Params, Tool
from workbench.files.changes import changed_paths, contents_at
from workbench.files.walk import reason_of
from workbench.journal.records import AuditFinding

MAX_AUDITED_BYTES = 4 * 1024 * 1024


class AuditParams(Params, kw_only=True):
    base: Annotated[str | None, Meta(description="Git revision. Default: HEAD.")] = None
    path: Annotated[str | None, Meta(description="Report only below this.")] = None
    max_results: MaxResults = DEFAULT_RESULTS
    offset: Offset = 0


class AuditReport(Record):
    findings: list[AuditFinding]
    total: int


def _audit(context: Context, params: AuditParams) -> Response[AuditReport]:
    from workbench.audit.change import audit_change, is_audited
    from workbench.audit.failures import FailureReports
    from workbench.audit.model import ChangedFile
    from workbench.audit.recorded import recorded_tests

    scope = context.roots.resolve(params.path)
    git = Git.enclosing(scope.path, context.cancel)
    if git is None:
        message = f"{scope.path} is in no git work tree, or git is missing. Audit a repository."
        raise ToolError(Fault.TOOL_UNAVAILABLE, message)
    commit = _base_commit(git, params.base)
    # The whole root is compared, since a test may have moved out of the scope.
    changed = changed_paths(git, commit if params.base else None)
    paths = [p for p in changed if p.is_relative_to(scope.root) and is_audited(str(p))]
    earlier = dict(contents_at(git, commit, paths, MAX_AUDITED_BYTES)) if commit else {}
    files, unread = [], {}
    for path in paths:
        try:
            now = _content(path)
        except OSError as error:
            unread[str(path)] = reason_of(error)
            continue
        if path in earlier and earlier[path] is None:
            unread[str(path)] = f"it was over {MAX_AUDITED_BYTES:,} bytes"
        elif not path.is_symlink():
            files.append(
                ChangedFile(str(path), os.path.relpath(path, git.top), earlier.get(path), now)
            )
    audited = audit_change(context, files, FailureReports(), unread, recorded_tests(context))
    findings = [each for each in audited.data or [] if Path(each.path).is_relative_to(scope.path)]
    shown = page(findings, params.offset, params.max_results)
    warnings = [Diagnostic(f.code, "warning", f.message, f.path, f.line) for f in shown]
    summary = f"{count(len(findings), 'finding')} in the changes since {params.base or 'HEAD'}"
    return Response(
        AuditReport(shown, len(findings)),
        summary,
        [*warnings, *audited.diagnostics],
        rest_hint(params.offset, len(shown), len(findings)),
        truncated=params.offset + len(shown) < len(findings),
        violated_rules=bool(findings),
    )


def _base_commit(git: Git, base: str | None) -> str | None:
    """Where the branch left `base`: what others added there since is not this branch's loss."""
    commit = git.commit(base or "HEAD")
    if base is None:
        return commit
    if commit is None:
        raise ToolError(
            Fault.INVALID_ARGUMENT, f"The base {base[:200]!r} names no commit. Check it."
        )
    return git.attempt("merge-base", commit, "HEAD").stdout.decode().strip() or commit


def _content(path: Path) -> bytes | None:
    return read_regular(path, MAX_AUDITED_BYTES) if os.path.isfile(path) else None


AUDIT = Tool(
    name="audit",
    description="Before saying that tests pass: finds tests removed, skipped or weakened, checks "
    "loosened, and calls of removed names, in the changes since a commit. Runs nothing.",
    params=AuditParams,
    result=AuditReport,
    run=_audit,
    render=lambda report: (),
    lane="index",
)
