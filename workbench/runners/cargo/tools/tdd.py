"""`rust_tdd_checkpoint`: production changes that no test change accompanies."""

import os
import re
from collections.abc import Iterator

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.languages.rust.suites import RustTestReader
from workbench.proof.findings import Finding
from workbench.proof.inert import is_inert
from workbench.runners.cargo.census.code_vs_tests import split
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.running.request import WorkspaceParams
from workbench.runners.cargo.tools.shared import cargo_tool, chosen_changes, named_paths
from workbench.runners.cargo.workspace.discovery import locate, workspace_of
from workbench.runners.cargo.workspace.layout import CrateGraph, crates_of
from workbench.runners.cargo.workspace.metadata import Metadata, read_members
from workbench.runners.cargo.workspace.programs import Programs
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_NOT_PRODUCTION = re.compile(r"examples/|build\.rs$")


class TddParams(WorkspaceParams, kw_only=True):
    changed_paths: list[str] = []
    test_changed_paths: list[str] = []


class Checkpoint(Record):
    workspace: str
    production_changes: list[str]
    test_changes: list[str]
    untested: list[str]


def _checkpoint(context: Context, params: TddParams) -> Response[Checkpoint]:
    root = workspace_of(locate(context, params.path, params.changed_paths))
    metadata = read_members(Programs(context, root, trusted=False))
    files = CargoSnapshot(context, root)
    changes = chosen_changes(context, files, params.changed_paths)
    if changes is None:
        message = "git cannot tell what changed here. Pass changedPaths, or commit once."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    layout = CrateGraph(crates_of(metadata))
    production, tests = _classify(files, metadata, layout, changes)
    tests |= named_paths(context, root, params.test_changed_paths)
    tested = layout.directly_affected(tests)
    untested: dict[str, list[str]] = {}
    for path in sorted(production):
        owner = layout.owner(path)
        if owner and owner.name and tested.isdisjoint(layout.affected([path])):
            untested.setdefault(owner.name, []).append(files.absolute(path))
    findings = [
        Finding(
            Code.NO_TEST_CHANGE,
            "warning",
            f"{some(map(files.key, paths))} changed, and no test did in {name} or a member that "
            "uses it. Add or change a test that fails without the change.",
            paths[0],
            package=name,
            files=tuple(paths),
        )
        for name, paths in untested.items()
    ]
    lacking = sorted(path for paths in untested.values() for path in paths)
    code, of_tests = (sorted(map(files.absolute, paths)) for paths in (production, tests))
    result = Checkpoint(str(root), code, of_tests, lacking)
    summary = (
        f"{count(len(production), 'production file')} changed, {len(lacking)} without a test change"
    )
    return Response(result, summary, list(findings))


def _classify(
    files: CargoSnapshot, metadata: Metadata, layout: CrateGraph, changes: set[str]
) -> tuple[set[str], set[str]]:
    """The files whose production code changed, and those whose tests did."""
    production, tests, test_only = set[str](), set[str](), _test_only_files(files, metadata)
    owners = {p: c.folder for p in changes if (c := layout.owner(p)) and c.name and not is_inert(p)}
    for path, old in files.committed(owners).items():
        inner, new = os.path.relpath(path, owners[path]), files.read(files.root / path)
        # One that the caller named may have nothing to be compared with.
        is_comparable = path.endswith(".rs") and old != new
        if path in test_only or RustTestReader.is_test_file(inner):
            is_cosmetic = is_comparable and split(old) == split(new)
            if os.path.exists(files.root / path) and not is_cosmetic:
                tests.add(path)
        elif path.endswith(".rs") and not _NOT_PRODUCTION.match(inner):
            before, after = split(old), split(new)
            is_comparable &= files.has_commit
            if not is_comparable or before.production != after.production:
                production.add(path)
            if is_comparable and after.tests and before.tests != after.tests:
                tests.add(path)
    return production, tests


def _test_only_files(files: CargoSnapshot, metadata: Metadata) -> set[str]:
    for_tests, others = set[str](), set[str]()
    for target, modules in files.modules_by_target(*metadata.members).items():
        for module in modules:
            only = target.kind in ("test", "bench") or "test" in module.conditions
            (for_tests if only else others).add(module.path)
    return for_tests - others


def _render(result: Checkpoint) -> Iterator[Line]:
    for path in sorted({*result.production_changes, *result.test_changes}):
        parts = {"code": result.production_changes, "tests": result.test_changes}
        what = " and ".join(name for name, paths in parts.items() if path in paths)
        yield [Span(path, "path"), f": {what} changed"]


TDD = cargo_tool(
    "rust_tdd_checkpoint",
    "Find changed Rust code (default: git's changes) with no related test change.",
    TddParams,
    Checkpoint,
    _checkpoint,
    _render,
)
