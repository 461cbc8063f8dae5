"""The Cargo pane. Only a key press starts cargo."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from workbench.core.diagnostics import Diagnostic
from workbench.core.response import Response
from workbench.core.tool import Progress
from workbench.screens.cargo import tables
from workbench.screens.cargo.members import MemberTable
from workbench.screens.dialogs import Page, Picker
from workbench.screens.keys import key
from workbench.screens.labels import Place, clock, explained, label, paragraphs, problems
from workbench.screens.pane import Pane
from workbench.screens.requests import Requests
from workbench.screens.rows import Row, RowList
from workbench.screens.viewer import Excerpt, Viewer
from workbench.service.testing import (
    CargoDashboard,
    CargoTester,
    RunSummary,
    StepName,
    WorkspaceInfo,
    step_of,
)
from workbench.service.workbench import Call

POLL_SECONDS = 1.0
NO_WORKSPACE = "No Cargo.toml below this root. Open a Rust project with: workbench ui DIR"
BUILD_QUESTION = "Build {}?\n\nCargo runs its build scripts and macros, and writes to target/."


class CargoPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("v", "validate", "Validate", "Validate all the crates"),
        key("a", "validate_affected", "Affected", "Validate the crates that the changes affect"),
        key("r", "rerun_failures", "Rerun", "Rerun the tests that failed"),
        key("x,escape", "cancel_cargo", "Cancel", "Cancel the run"),
        key("b", "build", "Build", "Build, after asking"),
        key("w", "choose_workspace", None, "Choose among the workspaces"),
    ]

    def __init__(self, requests: Requests, *, id: str) -> None:
        super().__init__(requests, id=id)
        self.verdict = Viewer("Verdict", requests, id="verdict")
        self.steps: RowList[None] = RowList("Steps", id="steps")
        self.members = MemberTable("Tests", id="members")
        self.runs: RowList[RunSummary] = RowList("Runs", id="runs")
        self.findings: RowList[Diagnostic] = RowList("Findings", id="findings")
        self.source = Viewer("Source", requests, id="finding-source")
        self._tester = CargoTester(requests.workbench)
        self._reading, self._cargo = self.channel(), self.channel()
        self._state: CargoDashboard | None = None
        self._wanted: str | None = None
        self._refusal: list[Diagnostic] = []

    def compose(self) -> ComposeResult:
        yield self.verdict
        with Horizontal(id="cargo-tables"):
            yield from (self.steps, self.members, self.runs)
        with Horizontal(id="cargo-findings"):
            yield from (self.findings, self.source)

    def on_mount(self) -> None:
        self.steps.keeps_cursor = self.members.keeps_cursor = False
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

    def files_changed(self) -> None:
        self._reading.when_free(partial(self._read, None))

    def journal_changed(self) -> None:
        if self._state and self.display:
            self._reading.when_free(partial(self._read, self._state))

    def _read(self, known: CargoDashboard | None) -> None:
        self._reading.start(partial(self._tester.dashboard, self._wanted, known), self._show)

    def _show(self, response: Response[CargoDashboard]) -> None:
        before, self._state = self._state, response.data
        self.set_class(self._state is None, "-nothing")
        if self._state is None:
            self.verdict.say(problems(response) or paragraphs(NO_WORKSPACE, "muted"))
        elif self._state != before:
            same = before is not None and before.runs[:1] == self._state.runs[:1]
            self.runs.set_notice(paragraphs("None yet. An agent's runs appear too.", "muted"))
            self.runs.show(tables.run_rows(self._state.runs), keep=same)
            self._show_run(keep=same)

    @on(RowList.Moved, "#runs")
    def _pick_run(self) -> None:
        self._show_run(keep=False)

    def _show_run(self, *, keep: bool) -> None:
        if (state := self._state) is None:
            return
        run = self.runs.value
        self._show_verdict(state, run)
        if not self._cargo.busy:
            planned = tables.live_step_rows(state.workspace.steps)
            self.steps.show(tables.step_rows(run.report.steps) if run else planned, keep=keep)
        advice = "" if self._cargo.busy else " Press v to validate."
        self.members.set_notice(paragraphs(f"No test has run.{advice}", "muted"))
        self.members.show_members(run.report.members if run else [], keep=keep)
        tallest = max(len(self.steps.rows), len(self.members.rows), len(state.workspace.steps))
        self.query_one("#cargo-tables").styles.height = tallest + 2
        # A failed run's own diagnostics say it all.
        blocked = run and run is state.runs[0] and (run.ok or state.verdict.state != "failed")
        blockers = state.blockers if blocked else []
        found = [*self._refusal, *(run.diagnostics if run else []), *blockers]
        calm = "Nothing needs attention." if run else "Failures and warnings will be listed here."
        self.findings.set_notice(paragraphs(calm, "muted"))
        self.findings.show(tables.finding_rows(found), keep=keep)
        self._show_finding()

    def _show_verdict(self, state: CargoDashboard, run: RunSummary | None) -> None:
        workspace = state.workspace
        lines = [tables.verdict_line(state.verdict)]
        if workspace.problem:
            lines += paragraphs(workspace.problem, "error")
        elif self._cargo.busy:
            lines += paragraphs("Cargo is running.", "info")
        elif run:
            lines.append(
                label(tables.run_line(run), (f" at {clock(run.started)}: ", "muted"), run.summary)
            )
        else:
            lines += paragraphs("Press v to validate. Cargo starts only when you ask.", "muted")
        for line in lines[:1] if workspace.problem else lines:
            line.truncate(max(40, self.size.width - 5), overflow="ellipsis")
        others = " (w: other workspaces)" if state.workspaces[1:] else ""
        self.verdict.show_text(f"{self._name_of(workspace)}{others}", lines)
        self.verdict.set_subtitle(tables.toolchain_of(workspace, run))

    @on(RowList.Moved, "#findings")
    def _show_finding(self) -> None:
        found, place = self.findings.value, self.findings.place
        if found and place and found.line:
            self.source.show_file(Excerpt(place, remark=explained(found)))
        elif found:
            self.source.show_text(found.code, explained(found), place)
        else:
            self.source.say(())

    @on(RowList.Chosen, "#findings")
    def _read_finding(self) -> None:
        self.source.focus()

    def on_resize(self) -> None:
        if self._state:
            self._show_verdict(self._state, self.runs.value)

    def action_validate(self) -> None:
        self._start(self._tester.validate)

    def action_validate_affected(self) -> None:
        self._start(partial(self._tester.validate, affected=True))

    def action_rerun_failures(self) -> None:
        self._start(self._tester.rerun_failures, ["test"])

    def action_build(self) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self._start(self._tester.build, ["build"])

        if self._state:
            question = paragraphs(BUILD_QUESTION.format(self._name_of(self._state.workspace)))
            self.app.push_screen(Page(self.requests, "Build", question, "Build"), answered)

    def action_cancel_cargo(self) -> None:
        if self._cargo.busy:
            self._cargo.cancel()
            self._finished(Response(None, "Cancelled."))

    def action_choose_workspace(self) -> None:
        def chosen(path: str | None) -> None:
            if path:
                self._wanted, self._refusal = path, []
                self._read(None)

        if self._state and not self._cargo.busy:
            rows = [Row(w.path, label(self._name_of(w)), w.path) for w in self._state.workspaces]
            self.app.push_screen(Picker("Workspaces", rows), chosen)

    def _start(
        self, run: Callable[[str, Call], Response[Any]], steps: list[StepName] | None = None
    ) -> None:
        if self._state is None or self._cargo.busy:
            self.tell("Cargo is running. Press x to cancel it." if self._state else NO_WORKSPACE)
            return
        planned = steps or self._state.workspace.steps

        def show_progress(progress: Progress) -> None:
            step, doing = step_of(progress)
            self.steps.show(tables.live_step_rows(planned, step or planned[0], doing), keep=True)

        work = partial(run, self._state.workspace.path)
        self._cargo.start(work, self._finished, progress=show_progress)
        self.steps.set_title("Steps", below="running, x cancels")
        self.add_class("-running")
        self._show_run(keep=True)
        show_progress(Progress("starting"))

    def _finished(self, response: Response[Any]) -> None:
        self._refusal = response.diagnostics if response.data is None else []
        self.steps.set_title("Steps")
        self.remove_class("-running")
        if response.data is None or not response.data.steps:
            self.tell_outcome(response)
        self._show_run(keep=False)
        self._read(None)

    def _name_of(self, workspace: WorkspaceInfo) -> str:
        short = self.shorten(workspace.path)
        return os.path.basename(workspace.path) if short == "." else short
