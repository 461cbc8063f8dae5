"""One request's cargo commands: its scope, its steps, and what they found."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core import process
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.text import some
from workbench.proof.census import NotRun
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.proof.history import ProjectHistory
from workbench.proof.results import TestProgress, TestResult
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.transcript import TestBinary, Transcript
from workbench.runners.cargo.results import (
    CargoCheck,
    CargoStep,
    StepName,
    StepProgress,
    TestReport,
)
from workbench.runners.cargo.running.freshness import BuiltUnit, find_stale, units_of
from workbench.runners.cargo.running.proofs import CheckResult, StepResult
from workbench.runners.cargo.running.request import (
    OUTPUT_FLAGS,
    RunParams,
    feature_flags,
    members_named,
    package_flags,
    sort_arguments,
)
from workbench.runners.cargo.workspace.cargo_errors import REFUSAL_ADVICE, explain
from workbench.runners.cargo.workspace.discovery import locate
from workbench.runners.cargo.workspace.metadata import Package, read_members
from workbench.runners.cargo.workspace.programs import Programs
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

MAX_OUTPUT_BYTES = 256 * 1024 * 1024
MAX_OUTPUT_LINES = 3_000_000


class Invocation(NamedTuple):
    transcript: Transcript
    finished: process.Finished
    units: list[BuiltUnit]
    interruption: Finding | None
    """Why we ended it: the timeout, or endless output."""


class CargoJob:
    def __init__(
        self,
        history: ProjectHistory,
        params: RunParams,
        default_timeout: float,
        *,
        whole_workspace: bool = True,
        extra_arguments: Sequence[str] = (),
    ) -> None:
        self.history, self.context = history, history.harness.context
        context = self.context
        self.started = time.time()
        self.extra = sort_arguments(extra_arguments)
        self.programs = Programs(context, history.harness.root, trusted=params.execute)
        self.metadata = read_members(self.programs)
        self.root = self.programs.root
        self.timeout = (
            params.timeout_seconds or context.config.cargo.timeout_seconds or default_timeout
        )
        self.features = [*feature_flags(params.features), *self.extra.features]
        self.report = TestReport(str(self.root), params.execute, features=params.features)
        self.findings: list[Finding] = []
        self.commands: list[str] = []
        self.results: list[StepResult] = []
        self.units: list[BuiltUnit] = []
        self.is_affected_part = False
        """The selection stands for the workspace, whose other members the changes spare."""
        self.is_narrowed = False
        """The request leaves out some tests of the members that it selects."""
        self.summary = ""
        self.gaps: list[NotRun] = []
        self.tests: list[TestResult] = []
        self.plan: list[StepName] = []
        self.first_build_ns: int | None = None
        self._step_started = time.monotonic()
        names = [*params.targets, *self.extra.packages]
        self.by_default = not (names or whole_workspace)
        members = self.metadata.members
        if self.by_default:
            start = locate(context, params.path)
            inside = [p for p in members if p.folder == str(start) and start != self.root]
            chosen = inside or self.metadata.default_members
        else:
            chosen = members_named(self.metadata, names) if names else members
        excluded = members_named(self.metadata, self.extra.excluded)
        self.select([package for package in chosen if package not in excluded])

    def select(self, packages: list[Package]) -> None:
        if not packages:
            message = f"No member of {self.root} is selected. Check `members` and `targets`."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        self.packages = packages
        self.report.packages = [package.name for package in packages]

    @property
    def is_whole_workspace(self) -> bool:
        return len(self.packages) == len(self.metadata.members)

    @property
    def platform(self) -> frozenset[str]:
        is_release = {"--release", "-r"}.intersection(self.extra.placing)
        return (
            self.programs.platform - {"debug_assertions"} if is_release else self.programs.platform
        )

    @cached_property
    def before(self) -> CargoSnapshot:
        """The files as they were before the first command."""
        tree = self.history.harness.tree
        assert isinstance(tree, CargoSnapshot)
        return tree

    def command(
        self, verb: str, *flags: str, packages: Sequence[Package] = (), tail: Sequence[str] = ()
    ) -> list[str]:
        scope = ["--workspace"]
        if packages or not self.is_whole_workspace:
            scope = package_flags(each.name for each in packages or self.packages)
        locked = ["--locked"] if os.path.exists(self.root / "Cargo.lock") else []
        options = [*self.features, *self.extra.placing, *self.extra.other, *locked, *OUTPUT_FLAGS]
        return ["cargo", verb, *scope, *flags, *options, *(["--", *tail] if tail else [])]

    def all_but_benches(self) -> list[str]:
        """In place of --all-targets, since benches often need a nightly compiler."""
        library = ["--lib"] if any(package.library for package in self.packages) else []
        return [*library, "--bins", "--tests", "--examples"]

    def begin(self, step: StepName) -> None:
        _ = self.before
        self._step_started = time.monotonic()
        self.report.toolchain = self.programs.compiler["version"]
        self.tell(step, "started")

    def tell(self, step: StepName, activity: str) -> None:
        done, total = (self.plan.index(step), len(self.plan)) if self.plan else (None, None)
        self.context.progress(
            StepProgress(f"{step}: {activity}", done, total, step=step, activity=activity)
        )

    def report_results(self, label: str, results: Sequence[TestResult]) -> None:
        self.tests += results
        done, total = (self.plan.index("test"), len(self.plan)) if self.plan else (None, None)
        where = str(self.root)
        self.context.progress(
            TestProgress(
                f"test: ran {label}", done, total, project=where, runner="cargo", results=results
            )
        )

    def end(self, step: StepName, findings: Sequence[Finding], summary: str) -> bool:
        """Note a step's outcome, and say whether it passed."""
        self.findings += [finding for finding in findings if finding not in self.findings]
        passed = not has_error(findings)
        duration = round((time.monotonic() - self._step_started) * 1000)
        self.report.steps.append(
            CargoStep(step, "passed" if passed else "failed", summary, duration)
        )
        self.tell(step, "passed" if passed else "failed")
        return passed

    def settle(self, check: CargoCheck, findings: Sequence[Finding]) -> None:
        blamed = frozenset(each.package for each in findings if each.severity == "error")
        self.results.append(CheckResult(check, blamed))

    def run_plain(self, argv: list[str]) -> process.Finished:
        self.commands.append(process.shown(argv))
        return self.programs.execute(argv, self.timeout)

    def run(
        self,
        step: StepName,
        argv: list[str],
        documented: Sequence[Package] = (),
        on_ended: Callable[[Sequence[TestBinary]], None] | None = None,
    ) -> Invocation:
        """Run a command with JSON messages. If it reuses a stale binary, clean and start again."""
        cleaned: set[str] = set()
        while True:
            self.commands.append(process.shown(argv))
            transcript = Transcript(
                self.root,
                self.metadata.members,
                documented,
                lambda text: self.tell(step, text),
                on_ended,
            )
            invocation, stale = self._attempt(argv, transcript)
            if not stale:
                self.units += invocation.units
                return invocation
            ids = {unit.message.package_id for unit in stale}
            self.clean(stale, again=ids <= cleaned)
            cleaned |= ids

    def _attempt(
        self, argv: list[str], transcript: Transcript
    ) -> tuple[Invocation, list[BuiltUnit]]:
        started_ns = time.time_ns()
        units: list[BuiltUnit] = []
        stale: list[BuiltUnit] = []
        size = lines_read = 0

        def on_lines(lines: list[bytes]) -> bool:
            nonlocal size, lines_read
            for line in lines:
                building = transcript.built is None
                transcript.feed(line)
                if building and transcript.built is not None:
                    self.first_build_ns = self.first_build_ns or time.time_ns()
                    units.extend(units_of(transcript.units, self.metadata, self.before, started_ns))
                    stale.extend(find_stale(units, self.before))
            size, lines_read = size + sum(map(len, lines)), lines_read + len(lines)
            return bool(stale) or size > MAX_OUTPUT_BYTES or lines_read > MAX_OUTPUT_LINES

        finished = self.programs.execute(argv, self.timeout, on_lines)
        where = f" in {transcript.suites[-1].label}" if transcript.suites else ""
        interruption = None
        if finished.timed_out:
            interruption = self.timeout_finding(argv, where)
        elif finished.stopped:
            message = (
                f"cargo {argv[1]} was stopped{where} after {lines_read:,} lines and "
                f"{size >> 20} MiB of output. Look for a test that prints without end."
            )
            interruption = Finding(ProofCode.INCOMPLETE_TEST_OUTPUT, "error", message)
        if interruption and transcript.suites:
            interruption = replace(interruption, package=transcript.suites[-1].package.name)
        return Invocation(transcript, finished, units, interruption), stale

    def timeout_finding(self, argv: list[str], where: str = "") -> Finding:
        message = f"cargo {argv[1]} was stopped{where} after {self.timeout:g} s."
        advice = "Look for what hangs, or raise timeoutSeconds."
        return Finding(Fault.TIMEOUT.value, "error", message).advising(advice)

    def clean(self, stale: list[BuiltUnit], *, again: bool = False) -> None:
        ids = {unit.message.package_id for unit in stale}
        names = {package.id: package.name for package in self.metadata.members}
        shown = some(sorted({names.get(u.message.package_id, u.folder) for u in stale}))
        packages = package_flags(sorted(ids))
        if again or self.run_plain(["cargo", "clean", *packages, *self.extra.placing]).exit_code:
            message = f"cargo keeps an outdated binary of {shown}. Run `cargo clean`."
            raise ToolError(Code.CARGO_FAILED, message)
        message = (
            f"Rebuilt {shown}: cargo took its binaries for current, but they were not known to "
            "come from these sources (an old modification time, or a shared target folder)."
        )
        self.findings.append(Finding(Code.STALE_BINARY_REBUILT, "info", message))

    def explain(self, text: str) -> Finding:
        """Make a finding of cargo's complaint. A refused request is raised, and so not recorded."""
        finding = explain(text, self.root, self.root)
        if finding.code == Fault.INVALID_ARGUMENT:
            raise ToolError(finding.code, finding.message, advice=REFUSAL_ADVICE)
        return finding
