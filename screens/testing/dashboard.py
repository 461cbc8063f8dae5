"""The verdict, and the rows of steps, runs and findings."""

import os
from collections.abc import Iterable, Sequence
from typing import get_args

from rich.text import Text

from workbench.core.diagnostics import Diagnostic, Severity
from workbench.screens.labels import Piece, Place, clock, duration, label, sign
from workbench.screens.rows import Row
from workbench.service.testing import (
    RunSummary,
    Step,
    StepName,
    Verdict,
    WorkspaceInfo,
    failed_test_of,
)

_STATES: dict[str, tuple[str, str]] = {
    "proven": ("✓ PROVEN", "good-badge"),
    "failed": ("✗ FAILED", "error-badge"),
    "stale": ("! STALE", "warning-badge"),
    "not run": ("○ NOT RUN", "muted-badge"),
}
_STEPS: dict[str, Piece] = {
    "passed": ("✓ ", "good"),
    "failed": ("✗ ", "error"),
    "skipped": ("– ", "muted"),
}


def verdict_line(verdict: Verdict) -> Text:
    words, style = _STATES[verdict.state]
    return label((f" {words} ", style), " ", verdict.reason)


def toolchain_of(workspace: WorkspaceInfo, run: RunSummary | None) -> str:
    return (run and run.report.toolchain) or workspace.toolchain or "cargo from PATH"


def run_line(run: RunSummary) -> Text:
    who = f" by {run.session[:12]}" if run.session else ""
    what = run.tool.removeprefix("rust_").replace("validation_bundle", "validate")
    return label(("✓ ", "good") if run.ok else sign("error"), what, (who, "muted"))


def run_rows(runs: Sequence[RunSummary]) -> list[Row[RunSummary]]:
    return [Row(run.id, run_line(run), run, aside=(clock(run.started), "muted")) for run in runs]


def step_rows(steps: Sequence[Step]) -> list[Row[None]]:
    return [
        Row(
            step.name,
            label(_STEPS[step.status], f"{step.name:<9}", (step.summary or step.status, "muted")),
            aside=(duration(step.duration_ms) if step.status != "skipped" else "", "muted"),
        )
        for step in steps
    ]


def live_step_rows(
    planned: Sequence[StepName], running: StepName | None = None, doing: str = ""
) -> list[Row[None]]:
    """Whether a step that is over has passed is known only at the end."""
    at = planned.index(running) if running in planned else -1
    rows: list[Row[None]] = []
    for position, name in enumerate(planned):
        if position == at:
            text = label(("▶ ", "info"), (f"{name:<9}", "name"), doing)
        else:
            text = label((f"• {name:<9}done" if position < at else f"○ {name}", "muted"))
        rows.append(Row(name, text))
    return rows


def _urgency(found: Diagnostic) -> tuple[int, bool]:
    """Errors first, and of those the ones that point at a line."""
    return get_args(Severity).index(found.severity), not found.line


def finding_rows(diagnostics: Iterable[Diagnostic]) -> list[Row[Diagnostic]]:
    distinct = {(each.code, each.message): each for each in diagnostics}
    ordered = sorted(distinct.values(), key=_urgency)
    rows = []
    for found in ordered:
        place = Place(found.path, found.line or 1, found.column or 1) if found.path else None
        where = f"{os.path.basename(place.path)}:{place.line}" if place and found.line else ""
        words = found.message.partition("\n")[0]
        if test := failed_test_of(found):
            words = f"{test} failed"
        text = label(sign(found.severity), words)
        rows.append(Row((found.code, found.message), text, found, place, (where, "muted")))
    return rows
