"""The completion gate: a turn that changed code needs current evidence."""

import os
from collections.abc import Sequence
from pathlib import Path

from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.proof.runner import Runner


def blockers(
    runner: Runner, context: Context, changed: Sequence[Path], rewritten: Sequence[Path]
) -> list[Diagnostic]:
    """Evidence that only the `rewritten` files voided is renewed here."""
    found: list[Diagnostic] = []
    for project in runner.projects_of(context, changed):
        edits = {os.path.relpath(path, project) for path in changed}
        rewrites = {os.path.relpath(path, project) for path in rewritten}
        try:
            response = runner.evidence(context, project, edits)
            if not response.ok and rewrites and runner.renew(context, project, edits, rewrites):
                response = runner.evidence(context, project, edits)
            found += response.diagnostics
        except ToolError as error:
            found.append(error.diagnostic)
    return [each for each in found if each.severity == "error"]
