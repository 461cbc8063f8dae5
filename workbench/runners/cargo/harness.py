"""A cargo workspace as a harness. Its units are the members, and it starts no cargo to judge."""

import os
import re
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from pathlib import Path

import msgspec

from workbench.core.tool import Context
from workbench.proof.census import GapPolicy
from workbench.proof.command import ShellStep
from workbench.proof.evidence import FORMAT, TESTS
from workbench.proof.harness import (
    Binding,
    Environment,
    Harness,
    HarnessRun,
    TestSelection,
    Toolchain,
    Watch,
)
from workbench.proof.history import ProjectHistory
from workbench.proof.inert import TEST_DATA_FOLDERS
from workbench.proof.records import HarnessRecord
from workbench.proof.source_tree import SOURCE_SUFFIXES, SourceTree
from workbench.proof.verdict import ProjectState, Terms
from workbench.runners.cargo.census.cut_off import changed_versions, undisturbed, with_cut_off
from workbench.runners.cargo.census.non_members import untested_non_members
from workbench.runners.cargo.census.uncompiled import uncompiled_findings
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.record import CargoRecord, newest_record, of_members
from workbench.runners.cargo.results import DOCTESTS, MemberBuild
from workbench.runners.cargo.running.request import feature_flags, name_filters, package_flags
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.discovery import MANIFEST, nearest_package, workspace_of
from workbench.runners.cargo.workspace.layout import CrateGraph
from workbench.runners.cargo.workspace.programs import cargo_missing
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_RUST_FILES = (
    *(".rs", "/Cargo.toml", "/Cargo.lock", "/rust-toolchain", "/rust-toolchain.toml"),
    *("/.cargo/config", "/.cargo/config.toml"),
)
_GAP_REMEDY = (
    "Make the tests run (runs with other features add up: `workbench test --features NAME`), "
    "or ask the user to list it under cargo.acknowledged_gaps."
)


def is_rust_file(path: str | Path) -> bool:
    return str(path).endswith(_RUST_FILES)


def cargo_projects(context: Context, tree: SourceTree) -> list[Harness]:
    """The workspaces that have tests. Any other is proven by other runners, unless it is gated."""
    packages = (f for f in tree.folders_with(MANIFEST) if not _is_case(f, tree.root))
    is_gated = context.config.cargo.completion_gate and not context.config.tests.completion_gate
    return [
        CargoHarness(context, None, root)
        for root in sorted(set(map(workspace_of, packages)))
        if is_gated or _has_tests(tree, root)
    ]


def _is_case(package: Path, top: Path) -> bool:
    """Whether a crate is one that tests build."""
    return not (TEST_DATA_FOLDERS | {"tests"}).isdisjoint(Path(os.path.relpath(package, top)).parts)


def _has_tests(tree: SourceTree, folder: Path) -> bool:
    sources = (path for path in tree.below(folder) if path.endswith(".rs"))
    return any(re.search(rb"test|```", tree.read(path)) for path in sources)


def history_of(context: Context, root: Path) -> ProjectHistory:
    """The runs of a workspace, for the tools that only Rust has."""
    return ProjectHistory(CargoHarness(context, None, root), takes_any_command=True)


class CrateBinding:
    def __init__(self, harness: "CargoHarness", record: CargoRecord) -> None:
        self._harness, self.layout = harness, CrateGraph(record.crates)
        self.key, self.units = msgspec.json.encode(record.crates), self.layout.members

    def matters(self, path: str) -> bool:
        return self.layout.matters(self._harness.relative(path))

    def files(self) -> list[str]:
        tree = self._harness.tree
        paths = {*filter(self.layout.matters, tree.files), *self.layout.inputs()}
        return sorted(map(tree.absolute, paths))

    def affected(self, paths: Iterable[str]) -> Set[str]:
        return self.layout.affected(paths)


class CargoHarness(Harness):
    runner = family = "cargo"
    program_words = tuple(
        f"{cargo} {verb}" for cargo in ("cargo", "CARGO)", "CARGO}") for verb in ("test", "nextest")
    )
    suffixes = (".rs", MANIFEST)
    shared_files = ("Cargo.lock",)
    has_features = has_units = True
    record_type = CargoRecord
    terms = Terms(
        unit="member",
        remedy="Run rust_validation_bundle with execute: true (`workbench rust validate`).",
        check_names={DOCTESTS: "doctests", FORMAT: "cargo fmt --check"},
    )
    inner = ()

    @cached_property
    def tree(self) -> CargoSnapshot:
        return CargoSnapshot(self.context, self.root)

    def toolchain(self) -> Toolchain:
        return Toolchain(self._compiler, missing=cargo_missing(self.context))

    @cached_property
    def _compiler(self) -> str:
        return rustup.choose(self.root).identity()

    def test_files(self) -> Set[str]:
        return {self.tree.absolute(path) for path in self.tree.files if path.endswith(".rs")}

    def environment(self) -> Environment:
        return Environment(variables={"RUSTUP_AUTO_INSTALL": "0"})

    def timeout(self) -> float:
        return self.context.config.cargo.timeout_seconds or super().timeout()

    def gap_policy(self) -> GapPolicy:
        policy, own = super().gap_policy(), self.context.config.cargo.acknowledged_gaps
        return policy._replace(acknowledged=own + policy.acknowledged, remedy=_GAP_REMEDY)

    def binding(self, record: HarnessRecord) -> Binding | None:
        return next((CrateBinding(self, each) for each in of_members([record])), None)

    def depends_on(self, path: str, binding: Binding) -> bool:
        if not is_rust_file(path):
            is_foreign = path.endswith(SOURCE_SUFFIXES) and not self.candidates
            return not is_foreign and binding.matters(path)
        if isinstance(binding, CrateBinding):
            owner = binding.layout.owner(self.relative(path))
            if owner and not owner.name:
                return True  # It is no member, but one is known to build it.
        package = nearest_package(Path(path), self.root)
        while package and _is_case(workspace_of(package), self.root):
            package = nearest_package(package.parent, self.root)
        return package is not None and workspace_of(package) == self.root

    def plain_step(self, selection: TestSelection) -> ShellStep:
        members = selection.units or set()
        if selection.files:
            layout = CrateGraph(newest_record(ProjectHistory(self)).crates)
            members = layout.directly_affected(map(self.relative, selection.files))
        scope = package_flags(sorted(members)) or ["--workspace"]
        names = name_filters(selection)
        flags = [*scope, *feature_flags(list(self.features)), *(["--", *names] if names else [])]
        return ShellStep(["cargo", "test", *flags])

    def run_steps(self, selection: TestSelection, timeout: float) -> HarnessRun:
        from workbench.runners.cargo.running.selected import run_selection

        return run_selection(ProjectHistory(self), selection, timeout)

    def watch(self, selection: TestSelection) -> Watch:
        from workbench.runners.cargo.running.watch import CargoWatch

        return CargoWatch(ProjectHistory(self), selection)

    def refine(self, state: ProjectState, records: Sequence[HarnessRecord]) -> ProjectState:
        if (newest := next(of_members(records[:1]), None)) is None:
            return state
        layout, changes = CrateGraph(newest.crates), state.changes
        versions = changed_versions(self.tree, changes)
        builds: dict[str, list[MemberBuild]] = {}
        for path in (each for each in versions if each.endswith(".rs")):
            member = (owner.name if (owner := layout.owner(path)) else None) or ""
            aged = zip(records, state.history, strict=True)
            current = of_members(record for record, run in aged if member not in run.voided)
            builds[path] = [each.builds[member] for each in current if member in each.builds]
        built = {path: versions[path] for path in builds if builds[path]}
        return state._replace(
            # That finding is about the request, and no fault of the code.
            history=[
                run._replace(
                    diagnostics=[d for d in run.diagnostics if d.code != Code.DEFAULT_MEMBERS_ONLY]
                )
                for run in state.history
            ],
            checks=[TESTS, DOCTESTS, *newest.checks],
            changes=with_cut_off(self.tree, changes, versions),
            objections=[
                *uncompiled_findings(
                    built, builds, state.policy, undisturbed(self.tree, changes, versions)
                ),
                *untested_non_members(self.tree, layout, changes, state.policy, self._is_proven),
            ],
        )

    def _is_proven(self, workspace: Path) -> bool:
        return history_of(self.context, workspace).verdict(set()).ok
