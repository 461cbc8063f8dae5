"""Asking cargo's evidence whether a turn may end."""

from pathlib import Path
from typing import NamedTuple

from workbench.core import trust
from workbench.core.config_files import PROJECT_CONFIG, load_config
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.tool import Context
from workbench.turns.lookup import untrusted


class GateVerdict(NamedTuple):
    diagnostics: list[Diagnostic]
    failed: list[Path]
    """The files that the agent is sent back for."""
    unchecked: list[Path]


def consult_gate(context: Context, changed: list[Path], rewritten: list[Path]) -> GateVerdict:
    if not (changed and context.config.cargo.completion_gate):
        return GateVerdict([], [], [])
    from workbench.proof.gate import blockers
    from workbench.runners.cargo.runner import CARGO

    rust = [path for path in changed if CARGO.is_code(path)]
    config = context.roots.project / PROJECT_CONFIG
    # The gate may build the project, so only the user or a trusted project can ask for it.
    trusted = trust.version_in_force(config, trust_all=context.trust_all).trusted
    if not (trusted or load_config(None)[0].cargo.completion_gate):
        return GateVerdict([untrusted(config, config.parent)] if rust else [], [], rust)
    try:
        diagnostics = blockers(CARGO, context, changed, rewritten)
    except ToolError as error:
        diagnostics = [error.diagnostic]
    blocks = any(diagnostic.severity == "error" for diagnostic in diagnostics)
    return GateVerdict(diagnostics, (rust or changed) if blocks else [], [])
