"""What cargo adds to a run's record. This is users' data: add fields with defaults, remove none."""

import os
from collections.abc import Iterable, Iterator

import msgspec

from workbench.proof.evidence import TESTS, Proof
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.proof.history import ProjectHistory
from workbench.proof.records import HarnessRecord
from workbench.proof.results import TestFailure
from workbench.runners.cargo.results import MemberBuild, TestReport
from workbench.runners.cargo.workspace.layout import Crate


class CargoRecord(HarnessRecord):
    duration_ms: int = 0
    report: TestReport = msgspec.field(default_factory=TestReport)
    crates: list[Crate] = []
    checks: list[str] = msgspec.field(default_factory=list, name="gates")
    """Those that the workspace declared: clippy and fmt."""
    builds: dict[str, MemberBuild] = {}
    compiler: str = ""
    """Where records from before journal format 3 have their `program`."""

    def __post_init__(self) -> None:
        """Work out what those records lack."""
        if not self.compiler:
            return
        report, is_red = self.report, has_error(self.diagnostics)
        self.program, self.command = self.compiler, ""
        has_all = len(report.packages) == sum(bool(crate.name) for crate in self.crates)
        is_whole = bool(has_all and report.ran_targets and not report.filtered_out)
        self.extent, self.is_complete = "whole" if is_whole else "partial", is_whole
        self.proof = Proof([TESTS] if is_whole and not is_red else [], [TESTS] if is_red else [])
        failures = failed_tests(self.diagnostics, report.workspace)
        self.failed = {each.id: os.path.relpath(each.path, report.workspace) for each in failures}
        self.passed_by_file = {
            os.path.relpath(each.path, report.workspace): each.passed for each in report.ran_targets
        }


def of_members(records: Iterable[HarnessRecord]) -> Iterator[CargoRecord]:
    """The records that know the workspace. A command in which cargo was not seen leaves none."""
    return (each for each in records if isinstance(each, CargoRecord) and each.crates)


def newest_record(history: ProjectHistory) -> CargoRecord:
    """The last that knows the workspace, or an empty one."""
    return next(of_members(run.record for run in history.runs), CargoRecord())


def is_failed_test(finding: Finding) -> bool:
    return finding.code == ProofCode.TESTS_FAILED and finding.test is not None


def failed_tests(findings: Iterable[Finding], root: str) -> list[TestFailure]:
    return [
        TestFailure(
            f"{each.package}::{each.test}",
            each.test or "",
            each.path or root,
            each.line,
            each.cause or each.message,
            each.output or "",
            each.rerun or "",
        )
        for each in filter(is_failed_test, findings)
    ]
