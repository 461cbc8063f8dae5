"""A `Project` made of a harness: choosing the tests, judging the run and recording it."""

import os
import time
from collections import Counter
from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path

from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.text import some
from workbench.proof.assessment import assess
from workbench.proof.binding import EvidenceBinding, signatures
from workbench.proof.census import NotRun, acknowledge, blocking, gap_findings
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import UNREACHED, Harness, HarnessRun, TestSelection, everything
from workbench.proof.history import ProjectHistory
from workbench.proof.latest import LatestResults, keep_latest, load_latest
from workbench.proof.recording import bind, conclude
from workbench.proof.records import HarnessRecord, store
from workbench.proof.results import (
    ProjectRun,
    RunRequest,
    TestFailure,
    TestProgress,
    TestResult,
    TurnStart,
)
from workbench.proof.verdict import Verdict


class HarnessProject:
    def __init__(self, harness: Harness) -> None:
        self.harness = harness
        self.root, self.runner = harness.root, harness.runner

    @cached_property
    def history(self) -> ProjectHistory:
        return ProjectHistory(self.harness)

    @cached_property
    def _binding(self) -> EvidenceBinding:
        return self.history.binding(self.history.newest_baseline)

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
        return self.harness.toolchain().missing

    def faults_before(self, start: TurnStart) -> Set[str]:
        return self.history.faults_before(start)

    def failed_since(self, time: float) -> Set[str]:
        return {
            test for run in self.history.runs if run.started >= time for test in run.record.failed
        }

    def has_tests_in(self, path: str) -> bool:
        if os.path.isfile(path):
            return not path.startswith(self._nested) and self.harness.is_test_file(path)
        return bool(self._test_files_at(path))

    def _test_files_at(self, path: str) -> set[str]:
        return {file for file in self._test_files if f"{file}/".startswith(f"{path}/")}

    @cached_property
    def _test_files(self) -> set[str]:
        return {path for path in self.harness.test_files() if not path.startswith(self._nested)}

    @cached_property
    def _nested(self) -> tuple[str, ...]:
        """How the paths start in the projects inside this one."""
        roots = self.harness.tree.project_roots
        return tuple(f"{each}/" for each in roots if self.root in each.parents)

    def latest_results(self) -> list[TestResult]:
        return self._latest().results

    def latest_failures(self) -> list[TestFailure]:
        return self._latest().failures

    def _latest(self) -> LatestResults:
        return load_latest(self.root, self.runner)

    def commands(self, request: RunRequest) -> list[str]:
        selection, _ = self._select(request)
        return [self.harness.command(selection)] if selection and selection.files != set() else []

    def _select(self, request: RunRequest) -> tuple[TestSelection | None, HarnessRecord]:
        """What to run, if anything, and the record that speaks for the rest."""
        nothing = HarnessRecord()
        if self.harness.has_features:
            last = (run.record.features for run in self.history.runs if request.failed)
            self.harness.features = sorted(request.features or next(last, []))
        if request.failed:
            failed = {i: p for i, p in self.history.last_failures().items() if os.path.exists(p)}
            again = TestSelection("partial", set(failed.values()), ids=list(failed))
            return again if failed else None, nothing
        if request.affected and not request.is_narrowed:
            found = self.history.baseline()
            if isinstance(found, str):
                return everything(found), nothing
            record, baseline = found
            if not (baseline.changed or baseline.failed):
                return None, record
            selection = self.harness.affected(baseline)
            if selection.files is not None and record.failed:
                # A failure may have kept the runner from starting them.
                missed = {
                    g.path for g in record.not_run if g.severity != "info" or g.reason == UNREACHED
                }
                selection = selection._replace(files=selection.files | missed)
            return selection, record
        files = request.files or self._files_at(request.path)
        if files is None and not request.is_narrowed:
            return TestSelection(), nothing
        path = request.path if files else None
        return TestSelection("partial", files, path, request.ids, request.filter), nothing

    def _files_at(self, path: str | None) -> Set[str] | None:
        """A path that holds all of the tests, or none, stands for the whole project."""
        if path is None or self.root.is_relative_to(path):
            return None
        inside = self._test_files_at(path)
        return inside if inside and inside != self._test_files else None

    def run(self, request: RunRequest, changed: Set[str]) -> ProjectRun:
        harness, started = self.harness, time.time()
        selection, earlier = self._select(request)
        if selection is None:
            spared = sum(earlier.passed_by_file.values())
            gaps, findings = self._weigh(earlier.not_run, changed)
            return ProjectRun(spared=spared, not_run=gaps, findings=findings)
        if missing := harness.toolchain().missing:
            return ProjectRun(cannot_run=missing)
        timeout = request.timeout_seconds or harness.context.config.tests.timeout_seconds
        run = harness.execute(selection, timeout, _ProgressRelay(harness))
        if run.cannot_run:
            program, watched, _ = harness.toolchain()
            lack = HarnessRecord(
                cannot_run=run.cannot_run, program=program, toolchain=signatures(watched)
            )
            self._store(lack, started)
            return ProjectRun(cannot_run=run.cannot_run)
        if run.widened:
            selection = everything(*run.widened)
        passed_by_file, not_run = self._add_earlier(run, selection, earlier)
        outcomes = Counter(result.outcome for result in run.results)
        spared = sum(passed_by_file.values()) - outcomes["passed"]
        problems = assess(run, self.runner, spared, timeout)

        record = bind(
            harness, self.history, run, earlier if selection.extent == "affected" else None, started
        )
        record.extent, record.not_run = selection.extent, not_run
        record.passed_by_file = {harness.relative(p): n for p, n in passed_by_file.items()}
        conclude(harness, record, run, problems)
        gaps, findings = self._weigh(not_run, changed)
        findings += self._store(record, started)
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
            widened=selection.widened,
        )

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
        findings = harness.keep(started) if record.is_baseline else []
        if record.edited_during:
            message = (
                f"{some(record.edited_during)} changed during the run, so it is no evidence. Run "
                "it again, and if the tests write those files, list them in .gitignore."
            )
            findings.append(Finding(ProofCode.EVIDENCE_STALE, "warning", message))
        for outdated in ("history", "_binding"):
            self.__dict__.pop(outdated, None)
        return findings


class _ProgressRelay:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._outcomes: Counter[str] = Counter()
        self([], None)

    def __call__(self, results: Sequence[TestResult], total: int | None) -> None:
        harness, outcomes = self._harness, self._outcomes
        outcomes.update(result.outcome for result in results)
        counts = f"{outcomes['passed']:,} passed, {outcomes['failed']:,} failed"
        progress = TestProgress(
            f"{harness.runner} in {harness.root.name}: {counts if outcomes else 'started'}",
            outcomes.total(),
            total and max(total, outcomes.total()),
            project=str(harness.root),
            runner=harness.runner,
            results=results,
        )
        harness.context.progress(progress)
