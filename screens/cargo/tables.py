"""The verdict, and the rows of steps, runs and findings."""

import os
from collections.abc import Iterable, Sequence

from rich.text import Text

from workbench.core.diagnostics import Diagnostic
from workbench.runners.cargo.findings import GRAVITY, Code, Finding
from workbench.runners.cargo.pane import WorkspaceInfo
from workbench.runners.cargo.results import (
    RunSummary,
    State,
    Step,
    StepName,
    StepStatus,
    Verdict,
)
from workbench.screens.labels import Piece, Place, clock, duration, label, sign
from workbench.screens.rows import Row

_STATES: dict[State, tuple[str, str]] = {
    "proven": ("✓ PROVEN", "good-badge"),
    "failed": ("✗ FAILED", "error-badge"),
    "stale": ("! STALE", "warning-badge"),
    "not run": ("○ NOT RUN", "muted-badge"),
}
_STEPS: dict[StepStatus, Piece] = {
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


def finding_rows(diagnostics: Iterable[Diagnostic]) -> list[Row[Diagnostic]]:
    """Errors first, and of those the ones that point at a line."""
    distinct = {(each.code, each.message): each for each in diagnostics}
    ordered = sorted(distinct.items(), key=lambda d: (GRAVITY[d[1].severity], not d[1].line))
    rows = []
    for identity, found in ordered:
        place = Place(found.path, found.line or 1, found.column or 1) if found.path else None
        where = f"{os.path.basename(place.path)}:{place.line}" if place and found.line else ""
        words = found.message.partition("\n")[0]
        if isinstance(found, Finding) and found.test and found.code == Code.TESTS_FAILED:
            words = f"{found.test} failed"
        text = label(sign(found.severity), words)
        rows.append(Row(identity, text, found, place, (where, "muted")))
    return rows
