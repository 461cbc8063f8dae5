"""The box at the top: the verdict, and a line on the last run or on what to do next."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from workbench.core.text import some
from workbench.screens.labels import clock, label, paragraphs
from workbench.screens.testing.dashboard import run_line
from workbench.screens.testing.tree import tally
from workbench.screens.viewer import Viewer
from workbench.service.testing import Board, RunSummary

_PARTIAL = ("partial", "The last run passed, but it covered only some of the tests.")
_BADGES = {
    "proven": (" ✓ PROVEN ", "good-badge"),
    "unobserved": (" ? UNOBSERVED ", "warning-badge"),
    "failed": (" ✗ FAILED ", "error-badge"),
    "stale": (" ! STALE ", "warning-badge"),
    "partial": (" ◐ PARTIAL ", "warning-badge"),
    "not run": (" ○ NOT RUN ", "muted-badge"),
}
_ADVICE = {
    "proven": "This lapses with any edit that can matter.",
    "unobserved": "Only the exit code is known, so no test can be named.",
    "failed": "r reruns the failures, and y copies one for the agent.",
    "stale": "a runs the tests that the changes affect, and v all of them.",
    "partial": "a runs the rest of what the changes affect.",
    "not run": "Press v to run the tests. Nothing starts until you ask.",
}


class VerdictBox(Viewer):
    def show_board(
        self,
        name: str,
        board: Board,
        run: RunSummary | None,
        features: Sequence[str],
        so_far: Counter[str] | None,
    ) -> None:
        """`run` is the selected one of cargo's. `so_far` are the outcomes of a run under way."""
        cargo = board.cargo
        skips = sum(each.outcome == "skipped" for p in board.projects for each in p.results)
        doubt = f"but for {skips:,} skipped. " if skips and board.verdict == "proven" else ""
        state, reason = _PARTIAL if board.is_partial else (board.verdict, board.reason)
        lines = [
            label(_BADGES[state], " ", (doubt, "warning"), reason),
            _status(state, run, so_far),
        ]
        for line in lines:
            line.truncate(max(40, self.app.size.width - 5), overflow="ellipsis")
        if cargo and cargo.workspace.problem:
            lines[1:] = paragraphs(cargo.workspace.problem, "error")
        others = " (w: other workspaces)" if cargo and cargo.workspaces[1:] else ""
        self.show_text(name + others, lines)
        chosen = f"features: {', '.join(features)}" if features else ""
        if cargo and cargo.workspace.features and not features:
            chosen = "f: features"
        recorded = run and run.record.report.toolchain
        toolchain = cargo and (recorded or cargo.workspace.toolchain or "cargo from PATH")
        skipped = some(cargo.workspace.not_default, 2) if cargo else ""
        warning = skipped and f"plain cargo test skips {skipped}"
        self.set_subtitle(" · ".join(filter(None, (warning, chosen, toolchain))))


def _status(state: str, run: RunSummary | None, so_far: Counter[str] | None) -> Text:
    if so_far is not None:
        return label(("▶ Running ", "info"), tally(so_far), ("  x cancels", "muted"))
    if run:
        return label(run_line(run), (f" at {clock(run.started)}: ", "muted"), run.record.summary)
    return label((_ADVICE[state], "muted"))
