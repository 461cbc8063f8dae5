"""The verdict, and the rows of steps, members, runs and findings."""

import os
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from workbench.cargo.findings import GRAVITY, Code, Finding
from workbench.cargo.pane import WorkspaceInfo
from workbench.cargo.results import (
    Counts,
    MemberTests,
    RunSummary,
    State,
    Step,
    StepName,
    StepStatus,
    Verdict,
)
from workbench.core.diagnostics import Diagnostic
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
_COLUMNS = ("unit", "integration", "doc")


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


def member_rows(members: Sequence[MemberTests]) -> list[Row[None]]:
    """A header, then the members, those with something wrong first."""
    ordered = sorted(members, key=lambda member: (not _troubled(member), member.name))
    table = [[label((title, "muted")) for title in ("member", *_COLUMNS)]]
    table += [[label(member.name), *_cells(member)] for member in ordered]
    widths = [max(line[column].cell_len for line in table) for column in range(4)]
    widths[0] = min(widths[0], 24)
    for line in table:
        for cell, width in zip(line, widths, strict=True):
            cell.truncate(width, overflow="ellipsis", pad=True)
    return [Row(line[0].plain, label("  ").join(line)) for line in table] if members else []


def _counts(member: MemberTests) -> list[Counts | None]:
    return [member.unit, member.integration, member.doc]


def _troubled(member: MemberTests) -> bool:
    return any(counts and (counts.failed or counts.not_run) for counts in _counts(member))


def _cells(member: MemberTests) -> Iterator[Text]:
    if not member.selected:
        yield from (label(("! not run", "warning")), label(), label())
        return
    for counts in _counts(member):
        counts = counts or Counts()
        parts = [
            (counts.failed, "✗ {}", "error"),
            (counts.passed, "✓ {}", "good"),
            (counts.not_run, " {} not run ", "warning-badge"),
            (counts.ignored, "{} ign", "muted"),
        ]
        shown = [label((form.format(number), style)) for number, form, style in parts if number]
        yield label(" ").join(shown) if shown else label(("–", "muted"))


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
