"""`rust_tdd_checkpoint`: production changes that no test change accompanies."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.git import Git
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.files.changes import content_at
from workbench.proof.findings import Finding
from workbench.proof.inert import is_inert
from workbench.runners.cargo.census.sources import MAX_SOURCE_BYTES, Sources, target_modules
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.running.request import WorkspaceParams
from workbench.runners.cargo.tools.shared import cargo_tool
from workbench.runners.cargo.workspace.changes import chosen_changes, named_paths, relative_paths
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
    changes = chosen_changes(context, root, params.changed_paths)
    if changes is None:
        message = "git cannot tell what changed here. Pass changedPaths, or commit once."
        raise ToolError(Fault.INVALID_ARGUMENT, message)
    layout = CrateGraph(crates_of(metadata))
    tests = relative_paths(root, named_paths(context, root, params.test_changed_paths))
    production = set()
    for path, in_production, in_tests in _classify(context, metadata, layout, changes):
        production |= {path} if in_production else set()
        tests |= {path} if in_tests else set()
    tested = layout.directly_affected(tests)
    untested: dict[str, list[str]] = {}
    for path in sorted(production):
        owner = layout.owner(path)
        if owner and owner.name and tested.isdisjoint(layout.affected([path])):
            untested.setdefault(owner.name, []).append(path)

    def absolute(paths: set[str] | list[str]) -> list[str]:
        return sorted(os.path.normpath(root / path) for path in paths)

    findings = [
        Finding(
            Code.NO_TEST_CHANGE,
            "warning",
            f"{some(paths)} changed, and no test did in {name} or a member that uses it. "
            "Add or change a test that fails without the change.",
            absolute(paths)[0],
            package=name,
            files=tuple(absolute(paths)),
        )
        for name, paths in untested.items()
    ]
    lacking = absolute([path for paths in untested.values() for path in paths])
    result = Checkpoint(str(root), absolute(production), absolute(tests), lacking)
    summary = (
        f"{count(len(production), 'production file')} changed, {len(lacking)} without a test change"
    )
    return Response(result, summary, list(findings))


def _classify(
    context: Context, metadata: Metadata, layout: CrateGraph, changes: set[str]
) -> Iterator[tuple[str, bool, bool]]:
    """Each file, whether its production code changed, and whether its tests did."""
    from workbench.languages.rust.suites import RustTestReader
    from workbench.runners.cargo.census.code_vs_tests import split

    git = Git.enclosing(metadata.root, context.cancel)
    files = CargoSnapshot(context, metadata.root)
    test_only = _test_only_files(Sources(files, context.cancel.check), metadata)
    for path in sorted(changes):
        owner = layout.owner(path)
        if owner is None or owner.name is None or is_inert(path):
            continue
        inner = os.path.relpath(path, owner.folder)
        if path in test_only or RustTestReader.is_test_file(inner):
            old, new = _committed(git, metadata.root / path), files.read(metadata.root / path)
            cosmetic = path.endswith(".rs") and old != new and split(old) == split(new)
            yield path, False, os.path.exists(metadata.root / path) and not cosmetic
        elif path.endswith(".rs") and not _NOT_PRODUCTION.match(inner):
            old, new = _committed(git, metadata.root / path), files.read(metadata.root / path)
            if git is None or old == new:
                # Named by the caller, with nothing to compare it with.
                yield path, True, False
            else:
                before, after = split(old), split(new)
                new_tests = bool(after.tests) and before.tests != after.tests
                yield path, before.production != after.production, new_tests


def _test_only_files(sources: Sources, metadata: Metadata) -> set[str]:
    for_tests, others = set[str](), set[str]()
    for package in metadata.members:
        for target in package.targets:
            for module in target_modules(sources, package, target):
                only = target.kind in ("test", "bench") or "test" in module.conditions
                (for_tests if only else others).add(module.path)
    sources.remember()
    return for_tests - others


def _committed(git: Git | None, path: Path) -> bytes:
    return (git and content_at(git, "HEAD", path, MAX_SOURCE_BYTES)) or b""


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
