"""Cargo's dashboard: a run's steps, its members' tests, and the earlier runs."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from workbench.core.tool import Progress
from workbench.screens.labels import Piece, clock, duration, label, paragraphs, sign
from workbench.screens.rows import Row, RowList
from workbench.screens.testing.members import MemberTable
from workbench.service.testing import CargoDashboard, CargoStep, RunSummary, StepName, step_of

_STEPS: dict[str, Piece] = {
    "passed": ("✓ ", "good"),
    "failed": ("✗ ", "error"),
    "skipped": ("– ", "muted"),
}


class CargoTables(Horizontal):
    def __init__(self) -> None:
        super().__init__(id="cargo-tables")
        self.steps: RowList[None] = RowList("Steps", id="steps")
        self.members = MemberTable("Members", id="members")
        self.runs: RowList[RunSummary] = RowList("Runs", id="runs")
        self.steps.keeps_cursor = self.members.keeps_cursor = False
        self._dashboard: CargoDashboard | None = None
        self._live_steps: Sequence[StepName] = ()

    def compose(self) -> ComposeResult:
        yield from (self.steps, self.members, self.runs)

    def show(self, dashboard: CargoDashboard) -> None:
        before, self._dashboard = self._dashboard, dashboard
        is_same = before is not None and before.runs[:1] == dashboard.runs[:1]
        rows = [
            Row(r.id, run_line(r), r, aside=(clock(r.started), "muted")) for r in dashboard.runs
        ]
        self.runs.set_notice(paragraphs("None yet. An agent's runs appear too.", "muted"))
        self.runs.show(rows, keep=is_same)
        self.show_run(keep=is_same)

    def show_run(self, *, keep: bool) -> None:
        if self._dashboard is None:
            return
        run, planned = self.runs.value, self._dashboard.workspace.steps
        if not self._live_steps:
            rows = (
                [self._step_row(step) for step in run.record.report.steps]
                if run
                else _live_rows(planned)
            )
            self.steps.show(rows, keep=keep)
        advice = "" if self._live_steps else " Press v to validate."
        self.members.set_notice(paragraphs(f"No test has run.{advice}", "muted"))
        self.members.show_members(run.record.report.members if run else [], keep=keep)
        self.styles.height = max(len(self.steps.rows), len(self.members.rows), len(planned)) + 2

    def set_running(self, steps: Sequence[StepName]) -> None:
        """With no steps, the run is over."""
        self._live_steps = steps
        self.show_run(keep=bool(steps))
        self.show_progress(Progress("starting"))

    def show_progress(self, progress: Progress) -> None:
        if self._live_steps:
            step, doing = step_of(progress)
            self.steps.show(
                _live_rows(self._live_steps, step or self._live_steps[0], doing), keep=True
            )

    def on_resize(self) -> None:
        self.show_run(keep=True)

    def _step_row(self, step: CargoStep) -> Row[None]:
        """On a narrow screen the time gives way to the result."""
        is_wide = self.screen.has_class("-wide")
        name = f"{step.name:<8} " if is_wide else f"{step.name} "
        text = label(_STEPS[step.status], name, (step.summary or step.status, "muted"))
        is_timed = step.status != "skipped" and is_wide
        return Row(step.name, text, aside=(duration(step.duration_ms) if is_timed else "", "muted"))


def run_line(run: RunSummary) -> Text:
    who = f" by {run.session[:12]}" if run.session else ""
    what = run.tool.removeprefix("rust_").replace("validation_bundle", "validate")
    return label(("✓ ", "good") if run.ok else sign("error"), what, (who, "muted"))


def _live_rows(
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
