"""cargo as a `Runner`: a project is a workspace."""

import os
import re
import time
from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.command import ShellStep, typed
from workbench.proof.findings import Finding, ProofCode, fault_key
from workbench.proof.latest import load_latest
from workbench.proof.results import ProjectRun, RunRequest, TestFailure, TestResult, TurnStart
from workbench.proof.source_tree import SOURCE_SUFFIXES, SourceTree
from workbench.proof.verdict import Verdict
from workbench.runners.cargo.evidence.record import latest_runs, newest_record
from workbench.runners.cargo.gate import is_rust_file, workspaces_of
from workbench.runners.cargo.results import TestReport
from workbench.runners.cargo.running.request import package_flags
from workbench.runners.cargo.verdict import judge_evidence
from workbench.runners.cargo.workspace.discovery import MANIFEST, workspace_of
from workbench.runners.cargo.workspace.gates import declared_gates
from workbench.runners.cargo.workspace.layout import CrateGraph
from workbench.runners.cargo.workspace.programs import cargo_missing


def cargo_projects(context: Context, tree: SourceTree) -> list["CargoProject"]:
    """A crate inside `tests` is a case that those tests build."""
    packages = (
        f for f in tree.folders_with(MANIFEST) if "tests" not in f.relative_to(tree.root).parts
    )
    roots = {workspace_of(package) for package in packages}
    # Where the root is one member of a larger workspace, the tools accept only its own path.
    folders = sorted({root if root.is_relative_to(tree.root) else tree.root for root in roots})
    return [CargoProject(context, tree, folder) for folder in folders if _has_tests(tree, folder)]


def _has_tests(tree: SourceTree, folder: Path) -> bool:
    """A crate without any, such as a Python package's extension, is proven by other runners."""
    sources = (path for path in tree.below(folder) if path.endswith(".rs"))
    return any(re.search(rb"test|```", tree.read(path)) for path in sources)


class CargoProject:
    runner = "cargo"
    is_left_out = delegates = False

    def __init__(self, context: Context, tree: SourceTree, root: Path) -> None:
        self._context, self._tree, self.root = context, tree, root
        self._workspace = workspace_of(root)

    @cached_property
    def _crates(self) -> CrateGraph:
        return CrateGraph(newest_record(self._context, self._workspace).crates)

    def depends_on(self, path: str) -> bool:
        if is_rust_file(path):
            return self._workspace in workspaces_of(self._context, [Path(path)])
        return not path.endswith(SOURCE_SUFFIXES) and self._crates.matters(
            os.path.relpath(path, self._workspace)
        )

    def command_line(self) -> str:
        return typed(self._context, self.root, ShellStep(["cargo", "test", "--workspace"]))

    def was_unobserved_before(self, start: TurnStart) -> bool:
        return False

    def evidence(self, changed: Set[str]) -> Response[Verdict]:
        response = judge_evidence(self._context, self._workspace, self._relative(changed))
        if (verdict := response.data) and verdict.runs:
            newest = next(
                r for r in latest_runs(self._context, self._workspace) if r.id == verdict.runs[-1]
            )
            is_part = len(newest.record.report.packages) < len(
                CrateGraph(newest.record.crates).members
            )
            verdict.basis = "affected" if is_part and response.ok else "whole"
        return response

    def _relative(self, paths: Set[str]) -> set[str]:
        return {os.path.relpath(path, self._workspace) for path in paths}

    def why_it_cannot_run(self) -> str | None:
        return cargo_missing(self._context)

    def commands(self, request: RunRequest) -> list[str]:
        if request.files:
            owners = (self._crates.owner(path) for path in self._relative(request.files))
            members = package_flags(sorted({each.name for each in owners if each and each.name}))
            step = ShellStep(["cargo", "test", *(members or ["--workspace"])])
            return [typed(self._context, self.root, step)]
        if self.why_it_cannot_run():
            return []
        return self._call(request, set(), execute=False).commands

    def run(self, request: RunRequest, changed: Set[str]) -> ProjectRun:
        if request.failed and not self.latest_failures():
            return ProjectRun()
        if request.affected and not request.is_narrowed and self.evidence(changed).ok:
            return ProjectRun()
        started = time.monotonic()
        response = self._call(request, changed, execute=True)
        report = response.data
        assert report
        findings = [each for each in response.diagnostics if isinstance(each, Finding)]
        return ProjectRun(
            commands=response.commands,
            passed=report.passed,
            failed=report.failed,
            skipped=report.ignored,
            failures=self._failures(findings),
            not_run=report.not_run,
            seconds=round(time.monotonic() - started, 3),
            findings=[each for each in findings if not _is_failed_test(each)],
        )

    def _call(
        self, request: RunRequest, changed: Set[str], *, execute: bool
    ) -> Response[TestReport]:
        from workbench.runners.cargo.running.bundle import run_bundle, select_affected
        from workbench.runners.cargo.running.failures import name_filter
        from workbench.runners.cargo.running.job import CargoJob
        from workbench.runners.cargo.running.testing import TestParams, run_test_request

        timeout = (
            request.timeout_seconds
            or self._context.config.cargo.timeout_seconds
            or self._context.config.tests.timeout_seconds
        )
        params = TestParams(
            path=str(self.root),
            execute=execute,
            timeout_seconds=timeout,
            failed_only=request.failed,
        )
        params.features = list(request.features) or "default"
        if request.is_narrowed:
            names = [name_filter(each.partition("::")[2]) for each in request.ids]
            params.extra_args = ["--", *names, *([request.filter] if request.filter else [])]
            return run_test_request(self._context, params)
        job = CargoJob(self._context, params, timeout)
        members = job.metadata.members
        if request.affected:
            select_affected(job, named=self._relative(changed))
        else:
            job.select(
                [p for p in members if _lies_at(p.folder, request.path, job.root)] or members
            )
        if request.affected or declared_gates(job.root, (package.folder for package in members)):
            return run_bundle(job)
        params.targets = [] if job.is_whole_workspace else job.report.packages
        return run_test_request(self._context, params)

    def _failures(self, findings: Sequence[Finding]) -> list[TestFailure]:
        return [
            TestFailure(
                f"{f.package}::{f.test}",
                f.test or "",
                f.path or str(self.root),
                f.line,
                f.cause or f.message,
                f.output or "",
                f.rerun or "",
            )
            for f in findings
            if _is_failed_test(f)
        ]

    def faults_before(self, start: TurnStart) -> Set[str]:
        faults: set[str] = set()
        runs = latest_runs(self._context, self._workspace)
        # A run on other versions of the turn's files does not tell how the turn began.
        telling = [
            r for r in runs if r.started >= start.time or start.had(self._workspace, r.record.files)
        ]
        for run in reversed(telling):
            record = run.record
            errors = [each for each in record.diagnostics if each.severity == "error"]
            found = {
                f"{e.package}::{e.test}" if _is_failed_test(e) else fault_key(e) for e in errors
            }
            if run.started < start.time:
                faults = found
            elif record.report.ran_targets and not record.report.filtered_out:
                faults &= found
        return faults

    def failed_since(self, time: float) -> Set[str]:
        runs = (run for run in latest_runs(self._context, self._workspace) if run.started >= time)
        return {failure.id for run in runs for failure in self._failures(run.record.diagnostics)}

    def has_tests_in(self, path: str) -> bool:
        return any(each.endswith(".rs") for each in (path, *self._tree.below(path)))

    def latest_results(self) -> list[TestResult]:
        return load_latest(self._workspace, self.runner).results

    def latest_failures(self) -> list[TestFailure]:
        runs = (run.record for run in latest_runs(self._context, self._workspace))
        return self._failures(next((r.diagnostics for r in runs if r.report.ran_targets), []))


def _is_failed_test(finding: Finding) -> bool:
    return finding.code == ProofCode.TESTS_FAILED and finding.test is not None


def _lies_at(member: str, path: str | None, root: Path) -> bool:
    """A path inside a member stands for it, and any other for the members below it."""
    if path is None or Path(member).is_relative_to(path):
        return True
    return member != str(root) and Path(path).is_relative_to(member)
