"""A workspace's recorded runs, held against its files for the verdict. It starts no cargo."""

from collections.abc import Collection, Iterator
from pathlib import Path

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.evidence import AgedRun
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.verdict import ProjectState, Terms, Verdict, judge, never_run
from workbench.runners.cargo.census.cut_off import changed_versions, with_cut_off
from workbench.runners.cargo.census.non_members import NonMember, non_members_of
from workbench.runners.cargo.census.policy import gap_policy
from workbench.runners.cargo.census.uncompiled import uncompiled_findings
from workbench.runners.cargo.evidence.record import Run, latest_runs
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.results import CargoCheck, MemberBuild
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.changes import uncommitted
from workbench.runners.cargo.workspace.discovery import MANIFEST, workspace_of
from workbench.runners.cargo.workspace.layout import CrateGraph
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_TERMS = Terms(
    unit="member",
    remedy="Run rust_validation_bundle with execute: true (`workbench rust validate`).",
    check_names={CargoCheck.DOCTESTS: "doctests", CargoCheck.FORMAT: "cargo fmt --check"},
)


def judge_evidence(context: Context, root: Path, named: Collection[str] = ()) -> Response[Verdict]:
    """`named` adds to git's changes."""
    if runs := latest_runs(context, root):
        return judge(workspace_state(context, root, runs, named))
    return never_run(root, root / MANIFEST, "No run is recorded for this workspace.", _TERMS)


def workspace_state(
    context: Context,
    root: Path,
    runs: list[Run],
    named: Collection[str] = (),
    overlooked: Collection[str] = (),
) -> ProjectState:
    """Edits to `overlooked` files void nothing."""
    now, newest = CargoSnapshot(context, root), runs[0].record
    compiler = rustup.choose(root).identity()
    layout = CrateGraph(newest.crates)
    history = [age(run, now, compiler, overlooked) for run in runs]
    edits = (uncommitted(context, root) or set()).union(named)
    versions, policy = changed_versions(context, now, edits), gap_policy(context, root)
    builds: dict[str, list[MemberBuild]] = {}
    for path in (each for each in versions if each.endswith(".rs")):
        member = (owner.name if (owner := layout.owner(path)) else None) or ""
        current = (
            run for run, aged in zip(runs, history, strict=True) if member not in aged.voided
        )
        builds[path] = [run.record.builds[member] for run in current if member in run.record.builds]
    built = {path: versions[path] for path in builds if builds[path]}
    non_members = non_members_of(now, {crate.folder for crate in layout.crates if crate.name})
    return ProjectState(
        root=root,
        history=history,
        units=layout.members,
        checks=[CargoCheck.TESTS, CargoCheck.DOCTESTS, *newest.gates],
        changes=with_cut_off(now, edits, versions),
        affected=layout.affected,
        policy=policy,
        terms=_TERMS,
        objections=[
            *uncompiled_findings(built, builds, policy),
            *non_member_findings(context, non_members, root, edits),
        ],
    )


def changed_code_findings(context: Context, root: Path) -> list[Finding]:
    """For the changes that no current build compiled."""
    objections = workspace_state(context, root, latest_runs(context, root)).objections
    return [each for each in objections if each.code == ProofCode.CODE_NOT_COMPILED]


def age(run: Run, now: CargoSnapshot, compiler: str, overlooked: Collection[str] = ()) -> AgedRun:
    record = run.record
    layout = CrateGraph(record.crates)
    differing = record.files.items() - now.hashes.items()
    edited = {path for path, digest in differing if now.digest(path) != digest}
    edited.update(path for path in now.files.keys() - record.files.keys() if layout.matters(path))
    edited = edited.difference(overlooked).union(record.edited_during)
    return AgedRun(
        id=run.id,
        proofs=record.proofs,
        variant=record.variant,
        # That one is about the request, and no fault of the code.
        diagnostics=[d for d in record.diagnostics if d.code != Code.DEFAULT_MEMBERS_ONLY],
        edited=edited,
        edited_during=set(record.edited_during),
        voided=layout.affected(edited) if record.compiler == compiler else layout.members,
    )


def non_member_findings(
    context: Context, non_members: list[NonMember], root: Path, changes: Collection[str]
) -> Iterator[Finding]:
    """No run of this workspace tests a crate that is no member, so a changed one needs its own."""
    for non_member in non_members:
        if non_member.is_among(changes) and (tests := non_member.tests(context)):
            own = workspace_of(root / non_member.folder)
            if own == root or not own.is_relative_to(root):
                yield non_member.finding(tests, "Add it to `members`")
            elif not judge_evidence(context, own).ok:
                yield non_member.finding(tests, "Make it pass validation with its folder as `path`")
