"""The gaps that `cargo.acknowledged_gaps` accepts."""

from pathlib import Path

from workbench.core.tool import Context
from workbench.proof.census import GapPolicy

_REMEDY = (
    "Make the tests run (runs with other features add up), "
    "or ask the user to list it under cargo.acknowledged_gaps."
)


def gap_policy(context: Context, root: Path) -> GapPolicy:
    accepted = context.config.cargo.acknowledged_gaps + context.config.tests.acknowledged_gaps
    return GapPolicy(root, context.roots.project, accepted, _REMEDY)
