"""`rust_completion_evidence`: what the journal proves about the files as they are now."""

import os
from collections.abc import Iterator

from workbench.core.rendering import Line, Span
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.verdict import Verdict
from workbench.runners.cargo.harness import history_of
from workbench.runners.cargo.running.request import WorkspaceParams
from workbench.runners.cargo.tools.shared import cargo_tool, named_paths
from workbench.runners.cargo.workspace.discovery import locate, workspace_of


class EvidenceParams(WorkspaceParams, kw_only=True):
    changed_paths: list[str] = []


def _evidence(context: Context, params: EvidenceParams) -> Response[Verdict]:
    root = workspace_of(locate(context, params.path, params.changed_paths))
    named = named_paths(context, root, params.changed_paths)
    return history_of(context, root).verdict({os.path.normpath(root / path) for path in named})


def _render(verdict: Verdict) -> Iterator[Line]:
    yield [Span(verdict.state, "good" if verdict.state == "proven" else "error")]


EVIDENCE = cargo_tool(
    "rust_completion_evidence",
    "Prefer `evidence`. This judges only a cargo workspace's recorded runs.",
    EvidenceParams,
    Verdict,
    _evidence,
    _render,
    needs_cargo=False,
)
