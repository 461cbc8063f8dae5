"""One request's cargo commands: its scope, its steps, and what they found."""

import os
import time
from collections.abc import Iterable, Sequence

from workbench.core import process
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.text import some
from workbench.proof.census import NotRun
from workbench.proof.evidence import Proof
from workbench.proof.findings import Finding, has_error
from workbench.proof.history import ProjectHistory
from workbench.proof.results import TestProgress, TestResult
from workbench.runners.cargo.census.cfg import feature_atom
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.record import newest_record
from workbench.runners.cargo.results import (
    CargoStep,
    StepName,
    StepProgress,
    StepStatus,
    TestReport,
)
from workbench.runners.cargo.running.freshness import BuiltUnit
from workbench.runners.cargo.running.request import (
    OUTPUT_FLAGS,
    BuildParams,
    RunParams,
    feature_flags,
    members_named,
    package_flags,
    sort_arguments,
)
from workbench.runners.cargo.workspace.cargo_errors import REFUSAL_ADVICE, explain
from workbench.runners.cargo.workspace.checks import DeclaredCheck, declared_checks
from workbench.runners.cargo.workspace.discovery import locate
from workbench.runners.cargo.workspace.inputs import crates_with_inputs
from workbench.runners.cargo.workspace.layout import Crate
from workbench.runners.cargo.workspace.metadata import Package, read_members
from workbench.runners.cargo.workspace.programs import Programs
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot


class CargoJob:
    def __init__(
        self,
        history: ProjectHistory,
        params: RunParams,
        default_timeout: float,
        extra_arguments: Sequence[str] = (),
    ) -> None:
        self.history, self.context = history, history.harness.context
        context, files = self.context, history.harness.tree
        assert isinstance(files, CargoSnapshot)
        self.before = files
        """The files as they were before the first command."""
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
        self.step: StepName = "test"
        self._step_started = time.monotonic()
        names = [*params.targets, *self.extra.packages]
        self.by_default = isinstance(params, BuildParams) and not (names or params.workspace)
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
        self.proofs = {package.name: Proof() for package in packages}

    @property
    def left_out(self) -> list[str]:
        return [package.name for package in self.metadata.members if package not in self.packages]

    @property
    def checks(self) -> list[DeclaredCheck]:
        return declared_checks(self.root, self.metadata.members)

    @property
    def configures_nextest(self) -> bool:
        return os.path.isfile(self.root / ".config/nextest.toml")

    @property
    def uses_nextest(self) -> bool:
        is_possible = self.configures_nextest and self.extra.suits_nextest
        return is_possible and process.find_program("cargo-nextest") is not None

    def active_cfgs(self, units: Sequence[BuiltUnit], features: Iterable[str]) -> frozenset[str]:
        """The conditions that held where these units were built with some features."""
        is_release = {"--release", "-r"}.intersection(self.extra.placing)
        platform = self.programs.platform - ({"debug_assertions"} if is_release else set())
        return platform.union(map(feature_atom, features), *(unit.message.cfgs for unit in units))

    def compiled(self) -> set[str]:
        return {path for unit in self.units if not unit.message.out_dir for path in unit.sources}

    def crates(self) -> list[Crate]:
        """Today's crates, with what this job saw each read, or else what the last run did."""
        key, built = self.before.key, {self.before.key(unit.folder) for unit in self.units}
        read = [(key(u.folder), p) for u in self.units if not u.whole_package for p in u.sources]
        if command := self.history.harness.own_command:
            read += ((key(each.folder), key(command.file)) for each in self.metadata.members)
        unbuilt = (each for each in newest_record(self.history).crates if each.folder not in built)
        read += ((crate.folder, path) for crate in unbuilt for path in crate.inputs)
        return crates_with_inputs(self.metadata, self.before, read)

    def command(
        self, verb: str, *flags: str, packages: Sequence[Package] = (), tail: Sequence[str] = ()
    ) -> list[str]:
        scope = ["--workspace"]
        if packages or self.left_out:
            scope = package_flags(each.name for each in packages or self.packages)
        locked = ["--locked"] if self.programs.is_locked else []
        options = [*self.features, *self.extra.placing, *self.extra.other, *locked, *OUTPUT_FLAGS]
        return ["cargo", verb, *scope, *flags, *options, *(["--", *tail] if tail else [])]

    def all_but_benches(self) -> list[str]:
        """In place of --all-targets, since benches often need a nightly compiler."""
        library = ["--lib"] if any(package.library for package in self.packages) else []
        return [*library, "--bins", "--tests", "--examples"]

    def begin(self, step: StepName) -> None:
        self.step, self._step_started = step, time.monotonic()
        self.report.toolchain = self.programs.compiler["version"]
        self.tell("started")

    def tell(self, activity: str, results: Sequence[TestResult] | None = None) -> None:
        step, root = self.step, str(self.root)
        done, total = (self.plan.index(step), len(self.plan)) if self.plan else (None, None)
        message = f"{step}: {activity}"
        self.context.progress(
            StepProgress(message, done, total, step=step, activity=activity)
            if results is None
            else TestProgress(message, done, total, project=root, runner="cargo", results=results)
        )

    def end(self, findings: Sequence[Finding], summary: str) -> bool:
        """Note the step's outcome, and say whether it passed."""
        self.findings += [finding for finding in findings if finding not in self.findings]
        status: StepStatus = "failed" if has_error(findings) else "passed"
        duration = round((time.monotonic() - self._step_started) * 1000)
        self.report.steps.append(CargoStep(self.step, status, summary, duration))
        self.tell(status)
        return status == "passed"

    def settle(self, check: str, findings: Sequence[Finding]) -> None:
        """Note what a check of the whole selection shows. A failed one says nothing of the rest."""
        blamed = {each.package for each in findings if each.severity == "error"}
        for member, proof in self.proofs.items():
            if not blamed:
                proof.passed.append(check)
            elif member in blamed or blamed.difference(self.report.packages):
                proof.failed.append(check)

    def run_plain(self, argv: list[str]) -> process.Finished:
        self.commands.append(process.shown(argv))
        return self.programs.execute(argv, self.timeout)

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
