"""The fourth pane. Only a key press starts a runner."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from workbench.core.response import Response
from workbench.core.tool import Progress
from workbench.screens.dialogs import Checklist, Picker
from workbench.screens.filtering import FilterField
from workbench.screens.keys import key
from workbench.screens.labels import Place, label, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.testing.dashboard import CargoTables
from workbench.screens.testing.detail import TestDetail
from workbench.screens.testing.results import ResultList
from workbench.screens.testing.tree import order_of
from workbench.screens.testing.verdict import VerdictBox
from workbench.service.changes import ChangeFeed
from workbench.service.testing import (
    Board,
    RunOrder,
    StepName,
    Tester,
    TestProgress,
    is_told_by_the_tree,
)
from workbench.service.workbench import Call

NO_PROJECT = """\
No tests were found below this root.

pytest, Vitest, Jest, go test and cargo need no set-up.
For another runner, add a suite to .workbench.toml."""
BUILD_QUESTION = "Build {}?\n\nCargo runs its build scripts and macros, and writes to target/."
WATCH_STEP_SECONDS = 0.05

Run = Callable[[RunOrder, Call], Response[Any]]


class TestsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("v", "validate", "All", "Run all the tests; for cargo, validate"),
        key("a", "validate_affected", "Affected", "Run what the changes affect"),
        key("r", "rerun_failures", "Failed", "Rerun the tests that failed"),
        key("s", "run_selected", "Selected", "Run the selected test, file or project"),
        key("slash", "filter_tests", "Filter", "Filter the list"),
        key("W", "watch_tests", "Watch", "Run the affected tests after each change, or stop that"),
        key("x", "cancel_cargo", None, "Cancel the run"),
        key("f", "choose_features", None, "Choose cargo's features"),
        key("b", "build", None, "Build with cargo, after asking"),
        key("w", "choose_workspace", None, "Choose among cargo's workspaces"),
        key("escape", "leave_test", None, "Go back to the list"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.verdict = VerdictBox("Verdict", requests, id="verdict")
        self.tables, self.detail = CargoTables(), TestDetail(requests)
        self.findings = ResultList(requests, self.shorten, id="findings")
        self._filter = FilterField(id="test-filter")
        self._tester = Tester(requests.workbench)
        self._reading, self._run = self.channel(), self.channel()
        self._watch: ChangeFeed | None = None
        self._board: Board | None = None
        self._workspace: str | None = None
        self._features: list[str] = []
        self._outcome: Response[Any] | None = None
        """Of the user's last run, until the evidence changes."""
        self._has_just_run = False

    def compose(self) -> ComposeResult:
        yield from (self.verdict, self.tables)
        with Horizontal(id="tests"):
            yield from (self.findings, self.detail)
        yield self._filter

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

    def any_file_changed(self) -> None:
        self.journal_changed()

    def journal_changed(self) -> None:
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
            self.findings.goes_to_first_error = True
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
        self.findings.goes_to_first_error = True
        self._show_verdict()
        self._list_tests()

    def _show_verdict(self) -> None:
        if board := self._board:
            run = self.tables.runs.value if board.is_cargo_only else None
            name = self._name_of(self._path)
            name += " · watching" if self._watch else ""
            self.verdict.show_board(name, board, run, self._features, self.findings.so_far)

    def _list_tests(self) -> None:
        if (board := self._board) is None:
            return
        own = self._outcome.diagnostics if self._outcome else []
        if board.cargo and board.is_cargo_only and (run := self.tables.runs.value):
            refusal = own if self._outcome and self._outcome.data is None else []
            standing = board.diagnostics if run == board.cargo.runs[0] else []
            found = [*refusal, *run.record.diagnostics, *standing]
        else:
            found = [each for each in (*own, *board.diagnostics) if not is_told_by_the_tree(each)]
        self.findings.show_board(board, found)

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
        cargo = self._board and self._board.cargo
        return cargo.workspace.path if cargo and self._is_cargo else self._tester.root

    @property
    def _is_cargo(self) -> bool:
        return bool(self._board and self._board.is_cargo_only)

    def action_validate(self, *, affected: bool = False) -> None:
        run = self._tester.validate if self._is_cargo else self._tester.test
        self._start(run, RunOrder(self._path, affected=affected))

    def action_validate_affected(self) -> None:
        self.action_validate(affected=True)

    def action_watch_tests(self) -> None:
        if self._watch:
            self._watch.stop()
            self._watch = None
        elif self._board:
            feed = self._watch = ChangeFeed(self.requests.workbench)
            self.requests.spawn(partial(feed.follow_with_tests, partial(self._run_for, feed)))
        self._show_verdict()

    def _run_for(self, feed: ChangeFeed) -> None:
        """On the feed's thread: let a run under way end, then have one start and wait for it."""
        begun = threading.Event()

        def wait_until(is_over: Callable[[], bool]) -> None:
            while not (feed.stopped.wait(WATCH_STEP_SECONDS) or is_over()):
                pass

        wait_until(lambda: not self._run.busy)
        if not feed.stopped.is_set():
            self.call_later(self.action_validate_affected)
            self.call_later(begun.set)
            wait_until(lambda: begun.is_set() and not self._run.busy)

    def on_unmount(self) -> None:
        if self._watch:
            self._watch.stop()

    def action_rerun_failures(self) -> None:
        run = self._tester.rerun_cargo_failures if self._is_cargo else self._tester.test
        self._start(run, RunOrder(self._path, failed=True), ["test"])

    def action_run_selected(self) -> None:
        if order := order_of(self.findings.value, self.findings.rows):
            self._start(self._tester.test, order, ["test"])
        else:
            self.tell("Select a test, a file or a project first.")

    def action_build(self) -> None:
        if not (self._board and self._board.cargo):
            self.tell("Only a cargo workspace is built here.")
            return
        path = self._board.cargo.workspace.path
        build = partial(self._start, self._tester.build, RunOrder(path), ["build"])
        question = paragraphs(BUILD_QUESTION.format(self._name_of(path)))
        self.ask("Build", question, "Build", build)

    def action_cancel_cargo(self) -> None:
        if self._run.busy:
            self._run.cancel()
            self._finished(Response(None, "Cancelled."))

    def action_choose_features(self) -> None:
        def chosen(features: list[str] | None) -> None:
            self._features = self._features if features is None else features
            self._show_verdict()

        cargo = self._board and self._board.cargo
        if offered := cargo and [name for each in cargo.workspaces for name in each.features]:
            self.app.push_screen(Checklist("Features", offered, self._features), chosen)
        else:
            self.tell("No crate here has a feature to choose.")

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
        self.findings.begin_run(is_whole=not (steps or order.affected))
        work = partial(run, order._replace(features=self._features))
        self._run.start(work, self._finished, progress=self._show_progress)
        self.add_class("-running")
        if self._board.cargo and (self._is_cargo or "build" in steps):
            self.tables.set_running(steps or self._board.cargo.workspace.steps)
        self._show_verdict()

    def _show_progress(self, progress: Progress) -> None:
        self.tables.show_progress(progress)
        if isinstance(progress, TestProgress) and progress.results:
            self.findings.add_results(progress)
            self._show_verdict()

    def _finished(self, response: Response[Any]) -> None:
        self._outcome = response
        self._has_just_run = True
        self.findings.end_run()
        self.remove_class("-running")
        self.tables.set_running(())
        if response.data is None or (response.ok and not self._is_cargo):
            self.tell_outcome(response)
        self._read()

    def _name_of(self, path: str) -> str:
        short = self.shorten(path)
        return os.path.basename(path) if short in (".", "..") or short.endswith("/..") else short
