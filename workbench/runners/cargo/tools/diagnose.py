"""`rust_failure_diagnose`: classify a failure from output that the caller has."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from workbench.core.response import Record, Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code, limited
from workbench.runners.cargo.output.pasted import read_pasted
from workbench.runners.cargo.running.request import WorkspaceParams
from workbench.runners.cargo.tools.shared import cargo_tool
from workbench.runners.cargo.workspace.discovery import (
    nearest_package,
    workspace_of,
    workspaces_below,
)

MAX_OUTPUT_CHARACTERS = 8_000_000


class DiagnoseParams(WorkspaceParams, kw_only=True):
    output: Annotated[str, Meta(max_length=MAX_OUTPUT_CHARACTERS)]


class Diagnosis(Record):
    kind: str | None
    """The code of the first error."""
    errors: int
    error_codes: dict[str, int]
    first_error: Finding | None


def _diagnose(context: Context, params: DiagnoseParams) -> Response[Diagnosis]:
    scope = context.roots.resolve(params.path, own_only=True)
    package = nearest_package(scope.path, scope.root)
    roots = (
        [workspace_of(package)] if package else workspaces_below(context, scope.root, scope.path)
    )
    findings = read_pasted(params.output, roots[0] if roots else scope.path, context.cancel.check)
    errors = [finding for finding in findings if finding.severity == "error"]
    codes = Counter(error.error_code for error in errors if error.error_code)
    first = errors[0] if errors else None
    diagnosis = Diagnosis(first.code if first else None, len(errors), dict(codes), first)
    if first is None:
        message = "The output names no failure that is known. Pass all of it, stderr included."
        findings = [*limited(findings), Finding(Code.NO_FAILURE_FOUND, "warning", message)]
        return Response(diagnosis, "No failure found", list(findings))
    summary = f"{count(len(errors), 'error')}, first {first.error_code or first.code}"
    return Response(diagnosis, summary, list(limited(findings)))


DIAGNOSE = cargo_tool(
    "rust_failure_diagnose",
    "Reduce cargo or rustc output (text or JSON) to its errors and their places in the project.",
    DiagnoseParams,
    Diagnosis,
    _diagnose,
    lambda diagnosis: (),
    needs_cargo=False,
)
