"""A `Project` made of a harness: choosing the tests, judging the run and recording it."""

import os
import time
from collections import Counter
from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.response import Response
from workbench.core.text import some
from workbench.files.digests import combined
from workbench.proof.assessment import assess
from workbench.proof.binding import EvidenceBinding, signatures
from workbench.proof.census import NotRun, acknowledge, blocking, gap_findings
from workbench.proof.command import OwnCommand, ShellStep
from workbench.proof.command_choice import chosen_command, last_run
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.proof.harness import Harness, HarnessRun, TestSelection, everything
from workbench.proof.history import ProjectHistory
from workbench.proof.latest import LatestResults, keep_latest, load_latest
from workbench.proof.recording import bind, conclude, written_snapshots
from workbench.proof.records import HarnessRecord, store
from workbench.proof.results import ProjectRun, RunRequest, TestFailure, TestResult, TurnStart
from workbench.proof.selecting import NO_TESTS, Plan, plan_for
from workbench.proof.shared_run import (
    NOTHING_STARTED,
    Part,
    SharedRun,
    environment_of,
    missing_program,
    not_installed,
    run_parts,
)
from workbench.proof.shrinking import lost_tests
from workbench.proof.verdict import Verdict
from workbench.proof.watching import Launch


class HarnessProject:
    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        self.root, self.runner = harness.root, harness.runner
        self.peers: Sequence[HarnessProject] = [self]
        """Every project of the tree, since one command may run several."""
        self._shared_answer: ProjectRun | None = None
        """What a command showed of this project when another project started it."""

    @cached_property
    def history(self) -> ProjectHistory:
        return ProjectHistory(self.harness)

    @cached_property
    def _binding(self) -> EvidenceBinding:
        return self.history.binding(self.history.newest_baseline)

    def choose_command(self, scope: str | None = None) -> OwnCommand | None:
        """Have the harness use the command that runs its tests."""
        related = [each.history for each in self._sharing(*self.harness.candidates)]
        self.harness.own_command = chosen_command(self.history, related, scope)
        return self.harness.own_command

    def _sharing(self, *commands: OwnCommand) -> list["HarnessProject"]:
        return [p for p in self.peers if any(each in p.harness.candidates for each in commands)]

    @property
    def is_left_out(self) -> bool:
        outer = (p for p in self.peers if p.root in self.root.parents and p.runner == self.runner)
        if any(project.runs_tests_in(self.root) for project in outer):
            return True
        suites = [each for each in self.harness.candidates if each.is_suite]
        return any(each.folder == self.root for each in suites) and not self.choose_command()

    @property
    def delegates(self) -> bool:
        if not (self.harness.stands_for_command and self._sharing(*self.harness.candidates)[1:]):
            return False
        last = (run.record for run in self.history.runs if run.record.extent != "partial")
        record = next(last, None)
        return record is None or bool(record.reporting and not record.passed_by_file)

    def command_line(self) -> str:
        self.choose_command()
        return self.harness.command(TestSelection())

    def was_unobserved_before(self, start: TurnStart) -> bool:
        return self.history.was_unobserved_before(start.time)

    def depends_on(self, path: str) -> bool:
        return self._binding.matters(path)

    def runs_tests_in(self, folder: Path) -> bool:
        inside = f"{self.harness.relative(str(folder))}/"
        runs = (run.record for run in self.history.runs if run.record.extent != "partial")
        return any(path.startswith(inside) for path in next(runs, HarnessRecord()).passed_by_file)

    def evidence(self, changed: Set[str]) -> Response[Verdict]:
        return self.history.verdict(changed)

    def why_it_cannot_run(self) -> str | None:
        for _, _, record in self.history.runs[:1]:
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

    def faults_before(self, start: TurnStart) -> Set[str]:
        return self.history.faults_before(start)

    def failed_since(self, time: float) -> Set[str]:
        return {
            test for run in self.history.runs if run.started >= time for test in run.record.failed
        }

    def has_tests_in(self, path: str) -> bool:
        if os.path.isfile(path):
            return not path.startswith(self.harness.inner) and self.harness.is_test_file(path)
        return bool(self.harness.test_files_at(path))

    def latest_results(self) -> list[TestResult]:
        return self._latest().results

    def latest_failures(self) -> list[TestFailure]:
        return self._latest().failures

    def _latest(self) -> LatestResults:
        return load_latest(self.root, self.runner)

    def commands(self, request: RunRequest) -> list[str]:
        self.choose_command(request.path)
        selection = plan_for(self.history, request).selection
        return [self.harness.command(selection)] if selection and selection.files != set() else []

    def run(self, request: RunRequest, changed: Set[str]) -> ProjectRun:
        if answer := self._shared_answer or self._recalled(request, changed):
            self._shared_answer = None
            return answer
        harness, started = self.harness, time.time()
        command, plan = self.choose_command(request.path), plan_for(self.history, request)
        if plan.selection is None:
            spared = sum(plan.earlier.passed_by_file.values())
            gaps, findings = self._weigh(plan.earlier.not_run, changed)
            return ProjectRun(spared=spared, not_run=gaps, findings=findings)
        if missing := self._missing():
            return ProjectRun(cannot_run=missing)
        if command and request.asked_at and not command.is_approved:
            return ProjectRun(
                cannot_run=f"Its tests run through `{command.line}`, which was not shown when the "
                "project was trusted. Review it with `workbench trust`."
            )
        launch = self._launch(
            request.timeout_seconds or harness.context.config.tests.timeout_seconds
        )
        if command:
            return self._run_command(command, launch, plan, request, changed)
        if plan.selection.files == set():
            shared = SharedRun([HarnessRun("", NOTHING_STARTED, ended=True)], 0, [harness])
        else:
            shared = run_parts(launch, [Part(harness, plan.selection)])
        return self._settle(shared.runs[0], plan, _Start(started, launch.timeout, shared, changed))

    def _recalled(self, request: RunRequest, changed: Set[str]) -> ProjectRun | None:
        """A failed run of these very files that a gate waited for, or that hung."""
        for _, _, record in self.history.runs[:1] if request.asked_at else ():
            has_hung = any(each.code == Fault.TIMEOUT for each in record.diagnostics)
            is_fresh = has_hung or record.ended > (request.asked_at or 0)
            is_full = record.proof.failed and record.extent != "partial"
            if is_fresh and is_full and self.history.is_current(record):
                gaps, findings = self._weigh(record.not_run, changed)
                failures = [each for each in self.latest_failures() if each.id in record.failed]
                told = [ProofCode.TESTS_FAILED] if failures else []
                findings += (each for each in record.diagnostics if each.code not in told)
                return ProjectRun(failures=failures, not_run=gaps, findings=findings)
        return None

    def _run_command(
        self,
        command: OwnCommand,
        launch: Launch,
        plan: Plan,
        request: RunRequest,
        changed: Set[str],
    ) -> ProjectRun:
        """Start the project's own command once, and record what it shows of every project."""
        started, plans = time.time(), {self: plan}
        for peer in self._sharing(command):
            if peer is not self:
                peer.harness.own_command = command
                plans[peer] = plan_for(peer.history, request, is_companion=True)
        shared, plans = self._start(command, launch, plans)
        start = _Start(started, launch.timeout, shared, changed)
        runs = dict(zip(plans, shared.runs, strict=True))
        # Those that reported come first: their records tell whether the others were left out.
        for project in sorted(
            plans, key=lambda p: (not runs[p].is_observed, not p.harness.stands_for_command)
        ):
            run, own = runs[project], plans[project]
            if own.selection is None:
                continue
            if run.is_observed or project.choose_command(request.path) == command:
                project.harness.own_command = command
                project._shared_answer = project._settle(run, own, start)
        answer, self._shared_answer = self._shared_answer, None
        if answer or self.is_left_out:
            return answer or ProjectRun()
        return self.run(request, changed)

    def _start(
        self, command: OwnCommand, launch: Launch, plans: dict["HarnessProject", Plan]
    ) -> tuple[SharedRun, dict["HarnessProject", Plan]]:
        """Run it, and once more where our narrowing or our hooks may be what failed it."""

        def parts() -> list[Part]:
            return [Part(p.harness, plan.selection or NO_TESTS) for p, plan in plans.items()]

        def widened(reason: str) -> dict[HarnessProject, Plan]:
            return {project: Plan(everything(reason)) for project in plans}

        last = last_run(command, [each.history for each in plans])
        last = last if last and last.definition == combined([command.text]) else None
        if last and last.is_unwatched:
            return run_parts(launch, parts(), watched=False), plans
        shared = run_parts(launch, parts())
        first = shared.runs[0]
        if not shared.exit_code or first.overdue or first.finished.timed_out:
            return shared, plans
        is_narrowed = any(part.selection.extent != "whole" for part in parts())
        if is_narrowed and any(r.is_observed for r in shared.runs) and not shared.has_failed_test:
            plans = widened(f"`{command.line}` failed after a part of the tests had passed")
            return run_parts(launch, parts()), plans
        may_be_ours = any(each.harness.family for each in plans) and not (last or shared.has_pass)
        has_run_a_test = any(r.line for run in shared.runs for r in run.results)
        if may_be_ours and not has_run_a_test:
            plain = run_parts(launch, parts(), watched=False)
            return (shared if plain.exit_code else plain), plans
        return shared, plans

    def _settle(self, run: HarnessRun, plan: Plan, start: "_Start") -> ProjectRun:
        """Judge this project's part of a run, and record it."""
        harness, shared, (selection, earlier) = self.harness, start.shared, plan
        assert selection
        reporting = {each.family for each in start.shared.reporting}
        if not run.is_observed and not reporting:
            selection = TestSelection()
        if run.widened:
            selection = everything(*run.widened)
        if harness.own_command and not run.failures and shared.has_failed_test:
            if not (run.is_observed and run.ended):
                reason = f"`{run.command}` failed in another project, and may have ended there."
                return ProjectRun(commands=[run.command], not_reached=reason)
            run = run._replace(finished=replace(run.finished, exit_code=0))
        if lack := run.cannot_run or self._lack_of_program(run, start):
            program, watched, _ = harness.toolchain()
            if run.cannot_run:
                stub = HarnessRecord(
                    cannot_run=lack, program=program, toolchain=signatures(watched)
                )
                self._store(stub, start.time)
            return ProjectRun(cannot_run=lack)
        is_delegated = harness.stands_for_command and bool(reporting) and not run.is_observed
        if not (run.is_observed or is_delegated):
            run = run._replace(reads_unseen=True)
        passed_by_file, not_run = self._add_earlier(run, selection, earlier)
        outcomes = Counter(result.outcome for result in run.results)
        spared = sum(passed_by_file.values()) - outcomes["passed"]
        problems = assess(run, harness, spared, start.timeout)

        is_affected, before = selection.extent == "affected", harness.tree
        record = bind(harness, self.history, run, earlier if is_affected else None, start.time)
        if not any(each.code == ProofCode.SNAPSHOT_WRITTEN for each in problems):
            problems += written_snapshots(before, harness.tree, record, self.root)
        record.extent, record.not_run = selection.extent, not_run
        record.passed_by_file = {harness.relative(p): n for p, n in passed_by_file.items()}
        tests = {(each.path, each.id) for each in (*run.results, *run.spared)}
        counts = Counter(harness.relative(path) for path, _ in tests)
        record.count_by_file = {
            path: counts[path] or earlier.count_by_file.get(path, 0)
            for path in record.passed_by_file
        }
        command = harness.own_command
        record.command, record.definition = (
            (command.key, combined([command.text])) if command else ("", "")
        )
        record.ended, record.exit_code = time.time(), shared.exit_code
        record.is_observed, record.is_unwatched = (
            run.is_observed or is_delegated,
            shared.is_unwatched,
        )
        record.reporting = sorted(reporting)
        if (
            run.is_observed
            and selection.extent != "partial"
            and not (run.failures or has_error(problems))
        ):
            problems += lost_tests(self.history, record, start.changed)
        conclude(harness, record, run, problems)
        gaps, findings = self._weigh(not_run, start.changed)
        findings += self._store(record, start.time)
        by_name = bool(selection.ids or selection.filter)
        replaced = set() if by_name else selection.files
        keep_latest(
            self.root, self.runner, [*run.spared, *run.results], run.failures, run.gaps, replaced
        )
        return ProjectRun(
            commands=[run.command] if run.command else [],
            passed=outcomes["passed"],
            failed=outcomes["failed"],
            skipped=outcomes["skipped"],
            spared=spared,
            failures=run.failures,
            not_run=gaps,
            findings=[*problems, *findings],
            seconds=run.finished.duration_ms / 1000,
            widened=() if is_delegated else selection.widened,
        )

    def _lack_of_program(self, run: HarnessRun, start: "_Start") -> str | None:
        """That is the machine's fault, unless the change has touched the command."""
        command = self.harness.own_command
        if not command or start.shared.reporting or not (lack := not_installed(run)):
            return None
        if command.file in start.changed | self.harness.tree.uncommitted:
            return None
        remedies = (each.harness.toolchain().missing for each in self._sharing(command))
        return f"{lack} {next(filter(None, remedies), '')}".strip()

    def _add_earlier(
        self, run: HarnessRun, selection: TestSelection, earlier: HarnessRecord
    ) -> tuple[dict[str, int], list[NotRun]]:
        """The passes and the gaps, with those of the files that the changes cannot affect."""
        passes: dict[str, int] = {}
        for result in (*run.results, *run.spared):
            passes[result.path] = passes.get(result.path, 0) + (result.outcome == "passed")
        if selection.extent != "affected" or selection.files is None:
            return passes, list(run.gaps)
        fresh = {*selection.files, *passes, *(gap.path for gap in run.gaps)}
        for relative, number in earlier.passed_by_file.items():
            if (path := self.history.absolute(relative)) not in fresh and os.path.exists(path):
                passes[path] = number
        kept = (g for g in earlier.not_run if g.path not in fresh and os.path.exists(g.path))
        return passes, [*run.gaps, *kept]

    def _weigh(self, gaps: list[NotRun], changed: Set[str]) -> tuple[list[NotRun], list[Finding]]:
        gaps = acknowledge(gaps, self.history.policy)
        if any(gap.severity != "info" for gap in gaps):
            gaps = blocking(gaps, self.harness.tree.uncommitted | changed)
        return gaps, list(gap_findings(gaps, self.history.policy))

    def _store(self, record: HarnessRecord, started: float) -> list[Finding]:
        harness = self.harness
        try:
            store(harness.context, self.root, self.runner, started, record)
        except ToolError as error:
            message = f"The run was not recorded, so it is no evidence. {error}"
            return [Finding(error.diagnostic.code, "warning", message)]
        findings = harness.keep(started) if record.is_baseline and record.passed_by_file else []
        if record.edited_during:
            message = (
                f"{some(record.edited_during)} changed during the run, so it is no evidence. Run "
                "it again, and if the tests write those files, list them in .gitignore."
            )
            findings.append(Finding(ProofCode.EVIDENCE_STALE, "warning", message))
        for outdated in ("history", "_binding"):
            self.__dict__.pop(outdated, None)
        return findings


class _Start(NamedTuple):
    time: float
    timeout: float
    shared: SharedRun
    changed: Set[str]
