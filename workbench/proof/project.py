"""One folder's tests under one runner: choosing the command and the tests, and running them."""

import os
import time
from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path

from msgspec.structs import asdict

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.proof.attempts import attempt
from workbench.proof.command import OwnCommand, ShellStep
from workbench.proof.command_choice import chosen_command
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Harness, HarnessRun, TestSelection
from workbench.proof.history import ProjectHistory
from workbench.proof.latest import load_latest
from workbench.proof.results import ProjectRun, RunRequest, TestFailure, TestResult
from workbench.proof.selecting import NO_TESTS, Plan, plan_for
from workbench.proof.settling import Start, settle, weigh
from workbench.proof.shared_run import (
    NOTHING_STARTED,
    Part,
    SharedRun,
    environment_of,
    missing_program,
    not_installed,
    run_parts,
)
from workbench.proof.verdict import Verdict
from workbench.proof.watching import Launch


class Project:
    """A harness with its history. Paths are absolute, and only `run` runs the project's code."""

    def __init__(self, harness: Harness, top: Path) -> None:
        self.harness, self.runner = harness, harness.runner
        self.root = harness.root if harness.root.is_relative_to(top) else top
        """Where `top` is one member of a larger workspace, the tools accept only that path."""
        self.peers: Sequence[Project] = [self]
        """Every project of the tree, since one command may run several."""
        self._shared_answer: ProjectRun | None = None
        """What a command showed of this project when another project started it."""
        self._cannot_run = False

    @cached_property
    def history(self) -> ProjectHistory:
        return ProjectHistory(self.harness)

    def choose_command(self, scope: str | None = None) -> OwnCommand | None:
        """Have the harness use the command that runs its tests."""
        related = [each.history for each in self._sharing(*self.harness.candidates)]
        self.harness.own_command = chosen_command(self.history, related, scope)
        return self.harness.own_command

    def _sharing(self, *commands: OwnCommand) -> list["Project"]:
        return [p for p in self.peers if any(each in p.harness.candidates for each in commands)]

    @property
    def _around(self) -> list["Project"]:
        """The projects further out whose runner may take in its tests."""
        outer = (each for each in self.peers if each.root in self.root.parents)
        return [each for each in outer if self.harness.family in ("", each.harness.family)]

    @property
    def is_left_out(self) -> bool:
        """A project around it runs its tests, or its folder's suite runs others."""
        if any(outer._runs_tests_of(self) for outer in self._around):
            return True
        suites = [each for each in self.harness.candidates if each.is_suite]
        return any(each.folder == self.root for each in suites) and not self.choose_command()

    @property
    def delegates(self) -> bool:
        """Whether it stands for a command whose tests all belong to the projects below it."""
        if not (self.harness.stands_for_command and self._sharing(*self.harness.candidates)[1:]):
            return False
        record = self.history.last_unnarrowed
        return record is None or bool(record.reporting and not record.passed_by_file)

    def command_line(self) -> str:
        self.choose_command()
        return self.harness.command(TestSelection())

    def depends_on(self, path: str) -> bool:
        return self.harness.depends_on(path, self.history.newest_binding)

    def _runs_tests_of(self, inner: "Project") -> bool:
        """Under another runner that must be all of them, unless its own cannot start."""
        inside, record = f"{self.harness.relative(str(inner.root))}/", self.history.last_unnarrowed
        ran = {p for p in (record.passed_by_file if record else ()) if p.startswith(inside)}
        if not ran or inner.runner == self.runner or inner._cannot_run:
            return bool(ran)
        # A file that never passed here may be one that this runner cannot load.
        passed = {p for each in self.history.records for p in ran if each.passed_by_file.get(p)}
        files = set(map(self.harness.relative, inner.harness.test_files()))
        return bool(files) and files <= passed

    def evidence(self, changed: Set[str]) -> Response[Verdict]:
        return self.history.verdict(changed)

    def why_it_cannot_run(self) -> str | None:
        """What this environment is known to lack, with the remedy."""
        for record in self.history.records[:1]:
            # A missing runner is recorded without files, since no edit can mend that.
            still_holds = (
                self.history.is_current if record.files else self.history.has_same_toolchain
            )
            if record.cannot_run and still_holds(record):
                return record.cannot_run
        self.choose_command()
        return self._missing()

    def _missing(self) -> str | None:
        command = self.harness.own_command
        if command is None:
            return self.harness.toolchain().missing
        return missing_program(command, self._launch(0))

    def _launch(self, timeout: float) -> Launch:
        command = self.harness.own_command
        members = self._sharing(command) if command else [self]
        environment = environment_of(command, [each.harness for each in members])
        folder, step = (command.folder, command.step) if command else (self.root, ShellStep())
        return Launch(self.harness.context, folder, step, environment, timeout)

    def has_tests_in(self, path: str) -> bool:
        if os.path.isfile(path):
            return not path.startswith(self.harness.inner) and self.harness.is_test_file(path)
        return bool(self.harness.test_files_at(path))

    def latest_results(self) -> list[TestResult]:
        return load_latest(self.harness.root, self.runner).results

    def latest_failures(self) -> list[TestFailure]:
        return load_latest(self.harness.root, self.runner).failures

    def commands(self, request: RunRequest) -> list[str]:
        self.choose_command(request.path)
        selection = plan_for(self.history, request).selection
        return [self.harness.command(selection)] if selection and selection.files != set() else []

    def run(self, request: RunRequest) -> ProjectRun:
        """Run the tests and record the evidence. A fault here stops no other project."""
        try:
            answer = self._run(request)
            self._cannot_run = bool(answer.cannot_run)
            for outer in self._around if answer.cannot_run and request.asked_at else ():
                if not outer.history.runs:
                    outer.run(request)  # Only a run shows whether it takes in these tests.
            # A second run tells who wrote them. For a source, only a gate makes it unasked.
            is_data = not any(path.endswith(self.harness.suffixes) for path in answer.restored)
            if answer.restored and (request.asked_at or is_data):
                return self._run(request)
            return answer
        except ToolError as error:
            if error.diagnostic.code == Fault.TOOL_UNAVAILABLE:
                return ProjectRun(cannot_run=error.diagnostic.message)
            return ProjectRun(findings=[Finding(**asdict(error.diagnostic))])

    def _run(self, request: RunRequest) -> ProjectRun:
        changed = request.changed
        if answer := self._shared_answer or self._recalled(request, changed):
            self._shared_answer = None
            return answer
        for project in (self, *self.peers):
            project.harness.changed = changed
        harness, started = self.harness, time.time()
        command = self.choose_command(request.path) if request.variant is None else None
        harness.own_command = command
        plan = plan_for(self.history, request)
        if plan.selection is None:
            spared = sum(plan.earlier.passed_by_file.values())
            gaps, findings = weigh(self.history, plan.earlier.not_run, changed)
            return ProjectRun(spared=spared, not_run=gaps, findings=findings)
        if missing := self._missing():
            return ProjectRun(cannot_run=missing)
        if command and request.asked_at and not command.is_approved:
            return ProjectRun(
                cannot_run=f"Its tests run through `{command.line}`, which was not shown when the "
                "project was trusted. Review it with `workbench trust`."
            )
        launch = self._launch(request.timeout_seconds or harness.timeout())
        if command:
            return self._run_command(command, launch, plan, request)
        if plan.selection.files == set():
            shared = SharedRun([HarnessRun("", NOTHING_STARTED, ended=True)], 0, [harness])
        elif run := harness.run_steps(plan.selection, launch.timeout):
            shared = SharedRun([run], run.finished.exit_code, [harness])
        else:
            shared = run_parts(launch, [Part(harness, plan.selection)])
        return self._settle(shared.runs[0], plan, Start(started, launch.timeout, shared, changed))

    def try_out(self, selection: TestSelection, timeout: float) -> HarnessRun:
        """Run some tests with the command that the harness has, and record nothing."""
        harness, command = self.harness, self.harness.own_command
        if not command and (run := harness.run_steps(selection, timeout)):
            return run
        parts = [Part(harness, selection)]
        parts += (Part(peer.harness, NO_TESTS) for peer in self._companions())
        return run_parts(self._launch(timeout), parts).runs[0]

    def _companions(self) -> list["Project"]:
        """Have the other projects that its command may run use that command too."""
        command = self.harness.own_command
        peers = [each for each in self._sharing(command) if each is not self] if command else []
        for peer in peers:
            peer.harness.own_command = command
        return peers

    def _recalled(self, request: RunRequest, changed: Set[str]) -> ProjectRun | None:
        """A failed run of these very files that a gate waited for, or that hung."""
        for record in self.history.records[:1] if request.asked_at else ():
            timed_out = any(each.code == Fault.TIMEOUT for each in record.diagnostics)
            has_hung = timed_out and record.timeout >= self.harness.timeout()
            is_fresh = has_hung or record.ended > (request.asked_at or 0)
            is_full = record.proof.failed and record.extent != "partial"
            if is_fresh and is_full and self.history.is_current(record):
                gaps, findings = weigh(self.history, record.not_run, changed)
                failures = [each for each in self.latest_failures() if each.id in record.failed]
                told = [ProofCode.TESTS_FAILED] if failures else []
                findings += (each for each in record.diagnostics if each.code not in told)
                return ProjectRun(failures=failures, not_run=gaps, findings=findings)
        return None

    def _run_command(
        self, command: OwnCommand, launch: Launch, plan: Plan, request: RunRequest
    ) -> ProjectRun:
        """Start the project's own command once, and record what it shows of every project."""
        started, plans = time.time(), {self.history: plan}
        for peer in (peers := self._companions()):
            plans[peer.history] = plan_for(peer.history, request, is_companion=True)
        shared, followed = attempt(command, launch, plans)
        start = Start(started, launch.timeout, shared, request.changed)
        parts = list(zip([self, *peers], shared.runs, followed.values(), strict=True))
        # Those that reported come first: their records tell whether the others were left out.
        parts.sort(
            key=lambda part: (not part[1].is_observed, not part[0].harness.stands_for_command)
        )
        for project, run, own_plan in parts:
            if own_plan.selection is None:
                continue
            if run.is_observed or project.choose_command(request.path) == command:
                project.harness.own_command = command
                project._shared_answer = project._settle(run, own_plan, start)
        answer, self._shared_answer = self._shared_answer, None
        if answer or self.is_left_out:
            return answer or ProjectRun()
        return self.run(request)

    def _settle(self, run: HarnessRun, plan: Plan, start: Start) -> ProjectRun:
        command = self.harness.own_command
        if command and not start.shared.reporting:
            tree = self.harness.tree
            if lack := not_installed(run, command, tree, start.changed):
                remedies = (each.harness.toolchain().missing for each in self._sharing(command))
                return ProjectRun(cannot_run=f"{lack} {next(filter(None, remedies), '')}".strip())
        answer = settle(self.history, run, plan, start)
        del self.history
        return answer
