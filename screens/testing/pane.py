"""The fourth pane. Only a key press starts a runner."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.tool import Progress
from workbench.screens.dialogs import Checklist, Picker
from workbench.screens.filtering import FilterField
from workbench.screens.keys import key
from workbench.screens.labels import Place, clock, label, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.testing.dashboard import CargoTables, run_line, toolchain_of
from workbench.screens.testing.detail import TestDetail
from workbench.screens.testing.tree import (
    TestPick,
    finding_rows,
    is_an_error,
    order_of,
    tally,
    tree_rows,
)
from workbench.screens.viewer import Viewer
from workbench.service.testing import (
    Board,
    RunOrder,
    StepName,
    Tester,
    TestProgress,
    TestResult,
    is_told_by_the_tree,
)
from workbench.service.workbench import Call

POLL_SECONDS = 1.0
NO_PROJECT = """\
No tests were found below this root.

pytest, Vitest, Jest, go test and cargo need no set-up.
For another runner, add a suite to .workbench.toml."""
BUILD_QUESTION = "Build {}?\n\nCargo runs its build scripts and macros, and writes to target/."

_VERDICTS = {
    "proven": (" ✓ PROVEN ", "good-badge"),
    "failed": (" ✗ FAILED ", "error-badge"),
    "stale": (" ! STALE ", "warning-badge"),
    "partial": (" ◐ PARTIAL ", "warning-badge"),
    "not run": (" ○ NOT RUN ", "muted-badge"),
}
_ADVICE = {
    "failed": "r reruns the failures, and y copies one for the agent.",
    "stale": "a runs the tests that the changes affect, and v all of them.",
    "partial": "a runs the rest of what the changes affect.",
    "not run": "Press v to run the tests. Nothing starts until you ask.",
}

Run = Callable[[RunOrder, Call], Response[Any]]


class TestsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("v", "validate", "All", "Run all the tests; for cargo, validate"),
        key("a", "validate_affected", "Affected", "Run what the changes affect"),
        key("r", "rerun_failures", "Failed", "Rerun the tests that failed"),
        key("s", "run_selected", "Selected", "Run the selected test, file or project"),
        key("slash", "filter_tests", "Filter", "Filter the list"),
        key("x", "cancel_cargo", None, "Cancel the run"),
        key("f", "choose_features", None, "Choose cargo's features"),
        key("b", "build", None, "Build with cargo, after asking"),
        key("w", "choose_workspace", None, "Choose among cargo's workspaces"),
        key("escape", "leave_test", None, "Go back to the list"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.verdict = Viewer("Verdict", requests, id="verdict")
        self.tables, self.detail = CargoTables(), TestDetail(requests)
        self.findings: RowList[TestPick] = RowList("Tests", id="findings")
        self._filter = FilterField(id="test-filter")
        self._tester = Tester(requests.workbench)
        self._reading, self._run, self._listing = (self.channel() for _ in range(3))
        self._board: Board | None = None
        self._workspace: str | None = None
        self._features: list[str] = []
        self._outcome: Response[Any] | None = None
        """Of the user's last run, until the evidence changes."""
        self._live: dict[tuple[str, str], dict[str, TestResult]] = defaultdict(dict)
        self._keeps_results = self._has_just_run = False
        self._is_at_first_problem = True

    def compose(self) -> ComposeResult:
        yield from (self.verdict, self.tables)
        with Horizontal(id="tests"):
            yield from (self.findings, self.detail)
        yield self._filter

    def on_mount(self) -> None:
        self.findings.asides_give_way = False
        self.set_interval(POLL_SECONDS, self._judge_if_stirred)

    def _judge_if_stirred(self) -> None:
        """A manifest or a data file voids evidence too, not only a source file."""
        if self.tree_stirred:
            self.tree_stirred = False
            self.journal_changed()

    def first_focus(self) -> Widget:
        return self.verdict if self.has_class("-nothing") else self.findings

    def main_place(self) -> Place | None:
        return self.findings.place

    def text_for_the_agent(self) -> str | None:
        pick = self.findings.value
        if pick and (failure := pick.failure):
            return f"{failure.name} failed: {failure.message}\n{failure.output}\n$ {failure.rerun}"
        return pick.finding.message if pick and pick.finding else None

    def work_under_way(self) -> str | None:
        return "The tests are running" if self._run.busy else None

    def files_changed(self) -> None:
        self.journal_changed()

    def journal_changed(self) -> None:
        if self.display and not self._run.busy:
            self._reading.when_free(self._read)

    def _read(self) -> None:
        self._reading.start(partial(self._tester.board, self._workspace), self._show)

    def _show(self, response: Response[Board]) -> None:
        before, board = self._board, response.data
        self._board = board
        self.set_class(board is None, "-nothing")
        self.set_class(bool(board and board.cargo), "-cargo")
        if board is None:
            self.verdict.say(problems(response) or paragraphs(NO_PROJECT, "muted"))
            return
        if before and before.latest_runs != board.latest_runs:
            self._is_at_first_problem = True
        if before and before != board and not self._has_just_run:
            self._outcome = None
        self._has_just_run = False
        if board.cargo:
            self.tables.show(board.cargo)
        self._show_verdict()
        self._list_tests()

    @on(RowList.Moved, "#runs")
    def _pick_run(self) -> None:
        self.tables.show_run(keep=False)
        self._is_at_first_problem = True
        self._show_verdict()
        self._list_tests()

    def _show_verdict(self) -> None:
        if (board := self._board) is None:
            return
        cargo, run = board.cargo, self.tables.runs.value if board.cargo else None
        lines = [label(_VERDICTS[board.verdict], " ", board.reason), self._status_line(board)]
        for line in lines:
            line.truncate(max(40, self.size.width - 5), overflow="ellipsis")
        if cargo and cargo.workspace.problem:
            lines[1:] = paragraphs(cargo.workspace.problem, "error")
        others = " (w: other workspaces)" if cargo and cargo.workspaces[1:] else ""
        self.verdict.show_text(f"{self._name_of(self._path)}{others}", lines)
        features = f"features: {', '.join(self._features)}" if self._features else ""
        toolchain = toolchain_of(cargo.workspace, run) if cargo else ""
        self.verdict.set_subtitle(" · ".join(filter(None, (features, toolchain))))

    def _status_line(self, board: Board) -> Text:
        if self._run.busy:
            done = Counter[str](r.outcome for each in self._live.values() for r in each.values())
            return label(("▶ Running ", "info"), tally(done), ("  x cancels", "muted"))
        if board.cargo and (run := self.tables.runs.value):
            return label(run_line(run), (f" at {clock(run.started)}: ", "muted"), run.summary)
        return label((_ADVICE.get(board.verdict, "Any edit that can matter voids this."), "muted"))

    def _list_tests(self) -> None:
        if board := self._board:
            live = {project: list(results.values()) for project, results in self._live.items()}
            work = partial(
                self._rows, board, self._diagnostics(board), live if self._run.busy else None
            )
            self._listing.start(work, self._show_rows)

    def _diagnostics(self, board: Board) -> list[Diagnostic]:
        if self._run.busy:
            return []
        outcome, run = self._outcome, self.tables.runs.value if board.cargo else None
        found = [*(outcome.diagnostics if outcome and not run else ()), *board.diagnostics]
        if board.cargo and run:
            refusal = outcome.diagnostics if outcome and outcome.data is None else []
            is_newest = run == board.cargo.runs[0]
            return [*refusal, *run.diagnostics, *(board.diagnostics if is_newest else ())]
        return [each for each in found if not is_told_by_the_tree(each)]

    def _rows(
        self,
        board: Board,
        diagnostics: list[Diagnostic],
        live: dict[tuple[str, str], list[TestResult]] | None,
        call: Call,
    ) -> Response[list[Row[TestPick]]]:
        projects = []
        for project in board.projects:
            results = {r.id: r for r in project.results if live is None or self._keeps_results}
            results |= {r.id: r for r in (live or {}).get((project.path, project.runner), ())}
            projects.append(project._replace(results=list(results.values())))
        rows = finding_rows(diagnostics, board.edited)
        return Response([*rows, *tree_rows(projects, self.shorten)], "")

    def _show_rows(self, response: Response[list[Row[TestPick]]]) -> None:
        rows = response.data or []
        self.findings.show(rows, keep=True)
        if self._is_at_first_problem and not self._run.busy and rows:
            self._is_at_first_problem = False
            self.findings.select(next(filter(is_an_error, rows), rows[0]).key)
        self._show_detail()

    @on(RowList.Moved, "#findings")
    def _show_detail(self) -> None:
        edited = self._board.edited if self._board else ()
        self.detail.show(self.findings.value, self.findings.place, edited)

    @on(RowList.Chosen, "#findings")
    def _read_detail(self) -> None:
        if self.findings.current and self.findings.current.fold:
            self.findings.action_toggle_fold()
        else:
            (self.detail.output if self.detail.output.display else self.detail.source).focus()

    def on_resize(self) -> None:
        self._show_verdict()

    @property
    def _path(self) -> str:
        return (
            self._board.cargo.workspace.path
            if self._board and self._board.cargo
            else self._tester.root
        )

    @property
    def _is_cargo(self) -> bool:
        return bool(self._board and self._board.cargo)

    def action_validate(self) -> None:
        self._start(
            self._tester.validate if self._is_cargo else self._tester.test, RunOrder(self._path)
        )

    def action_validate_affected(self) -> None:
        run = self._tester.validate if self._is_cargo else self._tester.test
        self._start(run, RunOrder(self._path, affected=True))

    def action_rerun_failures(self) -> None:
        run = self._tester.rerun_cargo_failures if self._is_cargo else self._tester.test
        self._start(run, RunOrder(self._path, failed=True), ["test"])

    def action_run_selected(self) -> None:
        if order := order_of(self.findings.value, self.findings.rows):
            self._start(self._tester.test, order, ["test"])
        else:
            self.tell("Select a test, a file or a project first.")

    def action_build(self) -> None:
        if not self._is_cargo:
            self.tell("Only a cargo workspace is built here.")
            return
        build = partial(self._start, self._tester.build, RunOrder(self._path), ["build"])
        question = paragraphs(BUILD_QUESTION.format(self._name_of(self._path)))
        self.ask("Build", question, "Build", build)

    def action_cancel_cargo(self) -> None:
        if self._run.busy:
            self._run.cancel()
            self._finished(Response(None, "Cancelled."))

    def action_choose_features(self) -> None:
        def chosen(features: list[str] | None) -> None:
            self._features = self._features if features is None else features
            self._show_verdict()

        def offer(response: Response[list[str]]) -> None:
            if response.data:
                self.app.push_screen(Checklist("Features", response.data, self._features), chosen)
            else:
                self.tell("No crate here has a feature to choose.")

        self._reading.when_free(lambda: self._reading.start(self._tester.cargo_features, offer))

    def action_choose_workspace(self) -> None:
        def chosen(path: str | None) -> None:
            if path:
                self._workspace, self._outcome, self._features = path, None, []
                self._read()

        if self._board and self._board.cargo and not self._run.busy:
            paths = [workspace.path for workspace in self._board.cargo.workspaces]
            rows = [Row(path, label(self._name_of(path)), path) for path in paths]
            self.app.push_screen(Picker("Workspaces", rows), chosen)

    def action_filter_tests(self) -> None:
        self._filter.open(self.findings)

    def action_leave_test(self) -> None:
        self._filter.drop()
        self.first_focus().focus()

    def _start(self, run: Run, order: RunOrder, steps: Sequence[StepName] = ()) -> None:
        if self._board is None or self._run.busy:
            busy = "The tests are running. Press x to cancel them."
            self.tell(busy if self._board else "No tests were found below this root.")
            return
        self._live.clear()
        self._keeps_results = bool(steps or order.affected)
        work = partial(run, order._replace(features=self._features))
        self._run.start(work, self._finished, progress=self._show_progress)
        self.add_class("-running")
        if self._board.cargo:
            self.tables.set_running(steps or self._board.cargo.workspace.steps)
        self._show_verdict()
        self._list_tests()

    def _show_progress(self, progress: Progress) -> None:
        self.tables.show_progress(progress)
        if isinstance(progress, TestProgress) and progress.results:
            self._live[progress.project, progress.runner] |= {r.id: r for r in progress.results}
            self._listing.when_free(self._list_tests)
            self._show_verdict()

    def _finished(self, response: Response[Any]) -> None:
        self._outcome = response
        self._has_just_run = self._is_at_first_problem = True
        self.remove_class("-running")
        self.tables.set_running(())
        if response.data is None or (response.ok and not self._is_cargo):
            self.tell_outcome(response)
        self._read()

    def _name_of(self, path: str) -> str:
        short = self.shorten(path)
        return os.path.basename(path) if short in (".", "..") or short.endswith("/..") else short
