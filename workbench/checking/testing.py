"""Asking the evidence whether a turn may end."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from workbench.checking.hooks.lookup import untrusted
from workbench.core import trust
from workbench.core.config_files import PROJECT_CONFIG, load_config
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.files.digests import EVIDENCE_DIGITS
from workbench.files.file_state import FileState


class GateVerdict(NamedTuple):
    diagnostics: list[Diagnostic]
    failed: list[Path]
    """The files that the agent is sent back for."""
    unchecked: list[Path]


def consult_gate(
    context: Context,
    changed: list[Path],
    rewritten: list[Path],
    since: float,
    before: Mapping[Path, FileState],
) -> GateVerdict:
    """A failure that was recorded before `since` is no new one. `before` are the files then."""
    settings = context.config
    if not (changed and (settings.tests.completion_gate or settings.cargo.completion_gate)):
        return GateVerdict([], [], [])
    config = context.roots.project / PROJECT_CONFIG
    # The gate may run the project's code, so only the user or a trusted project can ask for it.
    trusted = trust.version_in_force(config, trust_all=context.trust_all).trusted
    allowed = settings if trusted else load_config(None)[0]
    try:
        if allowed.tests.completion_gate:
            return _tests_gate(context, changed, since, before, may_run=trusted)
        from workbench.runners.cargo.gate import blockers, is_rust_file

        rust = list(filter(is_rust_file, changed))
        if not allowed.cargo.completion_gate:
            held = changed if settings.tests.completion_gate else rust
            return GateVerdict([untrusted(config, config.parent)] if held else [], [], held)
        found = blockers(context, changed, rewritten)
        return GateVerdict(found, (rust or changed) if found else [], [])
    except ToolError as error:
        return GateVerdict([error.diagnostic], changed, [])


def _tests_gate(
    context: Context,
    changed: list[Path],
    since: float,
    before: Mapping[Path, FileState],
    *,
    may_run: bool,
) -> GateVerdict:
    from workbench.proof.findings import ProofCode
    from workbench.proof.gate import consult, no_project
    from workbench.proof.results import TurnStart
    from workbench.runners.table import projects_to_run

    digests = {
        str(path): "" if state.is_absent else state.digest[:EVIDENCE_DIGITS]
        for path, state in before.items()
    }
    asked_at = time.time() if may_run else None
    verdict, unclaimed = GateVerdict([], [], []), set(map(str, changed))
    with projects_to_run(context, context.roots.project, concerning=unclaimed) as found:
        answers = list(consult(found.projects, set(unclaimed), TurnStart(since, digests), asked_at))
    for own, diagnostics in answers:
        unclaimed -= own
        verdict.diagnostics.extend(d for d in diagnostics if d not in verdict.diagnostics)
        if any(each.severity == "error" for each in diagnostics):
            verdict.failed.extend(sorted(map(Path, own)))
        elif any(each.code == ProofCode.PROJECT_NOT_RUN for each in diagnostics):
            verdict.unchecked.extend(sorted(map(Path, own)))
    verdict.diagnostics.extend(no_project(unclaimed))
    return verdict
