"""`rust_test_select`: from changed files to the members that must be tested."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from workbench.core import process
from workbench.core.config import Seconds
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.proof.findings import Finding, ProofCode, has_error
from workbench.proof.run_lock import one_run_at_a_time
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.harness import history_of
from workbench.runners.cargo.results import Features
from workbench.runners.cargo.running.calls import run_cargo
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.request import (
    RunParams,
    WorkspaceParams,
    feature_flags,
    package_flags,
)
from workbench.runners.cargo.tools.shared import cargo_tool, chosen_changes, named_paths
from workbench.runners.cargo.workspace.discovery import locate, workspace_of
from workbench.runners.cargo.workspace.layout import CrateGraph

TIMEOUT_SECONDS = 600


class SelectParams(WorkspaceParams, kw_only=True):
    changed_paths: list[str] = []
    test_files: list[str] = []
    features: Features = "default"
    check_all_features: bool = False
    timeout_seconds: Seconds | None = None


class MemberSelection(Record):
    workspace: str
    packages: list[str]
    """What to pass as `targets`."""
    changed_packages: list[str]
    dependents: list[str]
    whole_workspace: bool
    command: str | None


def _select(context: Context, params: SelectParams) -> Response[MemberSelection]:
    asked = RunParams(
        path=params.path,
        features=params.features,
        execute=params.check_all_features,
        timeout_seconds=params.timeout_seconds,
    )
    history = history_of(context, workspace_of(locate(context, params.path, params.changed_paths)))
    job = CargoJob(history, asked, TIMEOUT_SECONDS)
    layout = CrateGraph(job.crates())
    changes = chosen_changes(context, job.before, params.changed_paths)
    tests = named_paths(context, job.root, params.test_files)
    direct = names = layout.members
    if changes is not None:
        # A named folder stands for what is in it.
        folders = tuple(f"{path}/" for path in changes if os.path.isdir(job.root / path))
        changes = {path for path in changes if f"{path}/" not in folders or path == "."}
        changes.update(path for path in job.before.files if path.startswith(folders))
        direct = layout.directly_affected(changes | tests)
        names = layout.affected(changes) | direct
    whole = names == layout.members
    scope = ["--workspace"] if whole else package_flags(sorted(names))
    command = process.shown(["cargo", "test", *scope, *feature_flags(params.features)])
    selection = MemberSelection(
        str(job.root), sorted(names), sorted(direct), sorted(names - direct), whole,
        command if names else None,
    )  # fmt: skip
    summary = f"{len(names)} of {count(len(layout.members), 'member')} affected"
    if changes is None:
        summary += ": git cannot tell what changed here, and no changedPaths were passed"
    if names and params.check_all_features:
        job.select([package for package in job.metadata.members if package.name in names])
        with one_run_at_a_time(context, [job.root]):
            job.findings += _check_all_features(job)
    return Response(selection, summary, list(job.findings), commands=job.commands)


def _check_all_features(job: CargoJob) -> list[Finding]:
    usual = job.features
    job.features = ["--all-features"]
    findings = _errors(job)
    if not any(finding.code == ProofCode.COMPILE_FAILED for finding in findings):
        return findings
    job.features = usual
    if has_error(plain := _errors(job)):
        return plain
    failing = some(dict.fromkeys(finding.package for finding in findings if finding.package))
    note = f"{failing or 'The selection'} compiles, but not with --all-features"
    return [
        replace(each, code=Code.FEATURE_COMPILATION_FAILED, message=f"{note}: {each.message}")
        for each in findings
    ]


def _errors(job: CargoJob) -> list[Finding]:
    job.begin("check")
    call = run_cargo(job, job.command("check", *job.all_but_benches()))
    return [each for each in call.build_findings() if each.severity == "error"]


def _render(selection: MemberSelection) -> Iterator[Line]:
    for name in selection.packages:
        yield [Span(name, "name"), " (depends on a change)" if name in selection.dependents else ""]
    if selection.command:
        yield [Span(selection.command, "dim")]


SELECT = cargo_tool(
    "rust_test_select",
    "Prefer `impact`. This only names the crates that changed files affect, for `targets`.",
    SelectParams,
    MemberSelection,
    _select,
    _render,
    builds=True,
)
