"""What the recorded runs prove about a workspace's files as they are now. It starts no cargo."""

from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.runners.cargo.census.non_members import Outsider, outsiders_of
from workbench.runners.cargo.census.report import acknowledge, blocking, gap_findings
from workbench.runners.cargo.evidence.changes import uncommitted
from workbench.runners.cargo.evidence.content import Snapshot
from workbench.runners.cargo.evidence.member_status import Standing, age
from workbench.runners.cargo.evidence.record import Run, latest_runs
from workbench.runners.cargo.findings import Code, Finding, has_error, some
from workbench.runners.cargo.results import State, Verdict
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.discovery import workspace_of
from workbench.runners.cargo.workspace.layout import Layout

MOST_FILES = 200
MOST_FAILURES = 20
REMEDY = "Run rust_validation_bundle with execute: true (`workbench rust validate`)."
_CHECK_NAMES = {"test": "tests", "doc": "doctests", "clippy": "clippy", "fmt": "cargo fmt --check"}


def judge_evidence(context: Context, root: Path, named: Collection[str] = ()) -> Response[Verdict]:
    """`named` adds to git's changes."""
    runs = latest_runs(context, root)
    if not runs:
        reason = "No run is recorded for this workspace."
        finding = Finding(Code.NO_EVIDENCE, "error", f"{reason} {REMEDY}", str(root / "Cargo.toml"))
        return Response(Verdict(str(root), "not run", reason), f"Not run: {reason}", [finding])
    return Ledger(context, root, runs, named).verdict()


class Ledger:
    def __init__(
        self,
        context: Context,
        root: Path,
        runs: list[Run],
        named: Collection[str] = (),
        excused: Collection[str] = (),
    ) -> None:
        """Edits to `excused` files are overlooked."""
        self._context, self._root, self._named = context, root, named
        self._now = Snapshot(context, root)
        compiler = rustup.choose(root).identity()
        self._history = [age(run, self._now, compiler, excused) for run in runs]
        self._newest = self._history[0]
        self._gates = runs[0].record.gates
        self._layout = Layout(runs[0].record.crates)
        self.standings = {m: Standing(m, self._history) for m in sorted(self._layout.members)}

    @cached_property
    def _changes(self) -> set[str]:
        return (uncommitted(self._context, self._root) or set()).union(self._named)

    @cached_property
    def required(self) -> list[str]:
        """What the changes affect, or everything when none are known, and what has lapsed."""
        if not any(standing.missing(self._gates) for standing in self.standings.values()):
            return list(self.standings)
        needed = self._layout.affected(self._changes) or set(self._layout.members)
        needed |= self._newest.voided
        return [m for m, s in self.standings.items() if m in needed or s.stale or s.failures]

    def verdict(self) -> Response[Verdict]:
        lacking = {m: self.standings[m].missing(self._gates) for m in self.required}
        lacking = {member: checks for member, checks in lacking.items() if checks}
        failed = [member for member in self.required if self.standings[member].failures]
        stale = [member for member in lacking if self.standings[member].stale]
        partial = {m: checks for m, checks in lacking.items() if m not in stale + failed}
        edited = self._edited(stale)
        problems: list[tuple[State, str, Finding]] = []
        if stale:
            problems.append(("stale", *self._staleness(stale, edited)))
        if failed:
            flags = {
                " ".join(run.record.variant + run.record.proofs[member].reach)
                for member in failed
                for run, _ in self.standings[member].failures
            }
            how = f" (with {some(sorted(flags - {''}))})" if any(flags) else ""
            reason = f"A run on these files failed for {some(failed)}{how}."
            message = f"{reason} Mend that, then validate again."
            problems.append(("failed", reason, Finding(Code.NO_EVIDENCE, "error", message)))
        if partial:
            problems.append(self._partial(partial))
        findings = [finding for _, _, finding in problems] + self._failures(failed)
        findings += self._gaps()
        members = {crate.folder for crate in self._layout.crates if crate.name}
        if outsiders := outsiders_of(self._now, members):
            findings += outsider_findings(self._context, outsiders, self._root, self._changes)
        counted = sorted({run.id for each in self.standings.values() for run in each.current})
        state: State = "proven"
        reason = (
            f"{count(len(self.required), 'member')} passed on these files: {some(self.required)}."
        )
        if problems:
            state, reason, _ = problems[0]
        elif has_error(findings):
            state, reason = "not run", "Tests in the changed files did not run."
        verdict = Verdict(
            workspace=str(self._root),
            state=state,
            reason=reason,
            stale_files=[self._now.absolute(path) for path in edited[:MOST_FILES]],
            required=self.required,
            unproven=sorted({*lacking, *failed}),
            runs=counted,
            latest_run=self._newest.run.id,
        )
        summary = f"{state.capitalize()}: {reason}"
        return Response(verdict, summary, list(findings), truncated=len(edited) > MOST_FILES)

    def is_sound_but_for_format(self) -> bool:
        """A formatter's rewrite may be just what a failed `cargo fmt --check` lacked."""
        standings = [self.standings[member] for member in self.required]
        lacking = {check for each in standings for check in each.missing(self._gates)}
        failed = {check for each in standings for _, check in each.failures}
        return lacking | failed <= {"fmt"}

    def _edited(self, stale: list[str]) -> list[str]:
        lapsed = (self.standings[member].outdated for member in stale)
        edited = {path for aged in lapsed if aged for path in aged.edited}
        return sorted(p for p in edited if not self._layout.affected([p]).isdisjoint(stale))

    def _staleness(self, stale: list[str], edited: list[str]) -> tuple[str, Finding]:
        during = set(self._newest.run.record.edited_during).issuperset(edited)
        cause = f"{some(edited, 10)} changed {'during' if during else 'since'} the run"
        reason = f"{cause if edited else 'The toolchain changed since the run'}."
        message = f"{reason} That voids the evidence for {some(stale)}. {REMEDY}"
        if edited and during:
            message += " If the tests write those files, list them in .gitignore."
        files = tuple(self._now.absolute(path) for path in edited[:MOST_FILES])
        path = files[0] if files else None
        return reason, Finding(Code.EVIDENCE_STALE, "error", message, path, files=files)

    def _partial(self, lacking: dict[str, list[str]]) -> tuple[State, str, Finding]:
        groups: dict[str, list[str]] = {}
        for member, checks in lacking.items():
            what = (
                "tests" if "test" in checks else ", ".join(_CHECK_NAMES.get(c, c) for c in checks)
            )
            groups.setdefault(what, []).append(member)
        parts = (f"{what} for {some(members)}" for what, members in groups.items())
        reason = (
            f"The runs on these files are partial. No whole, passing run of {'; '.join(parts)}."
        )
        return "not run", reason, Finding(Code.NO_EVIDENCE, "error", f"{reason} {REMEDY}")

    def _failures(self, failed: list[str]) -> list[Finding]:
        runs = {run.id: run for m in failed for run, _ in self.standings[m].failures}
        errors = (
            finding
            for run in runs.values()
            for finding in run.record.diagnostics
            if finding.severity == "error"
            and finding.code not in (Code.TESTS_NOT_RUN, Code.DEFAULT_MEMBERS_ONLY)
            and finding.package in (None, *failed)
        )
        return list(dict.fromkeys(errors))[:MOST_FAILURES]

    def _gaps(self) -> Iterator[Finding]:
        found = (gap for member in self.required for gap in self.standings[member].gaps())
        distinct = {(gap.path, gap.line, gap.name): gap for gap in found}
        if gaps := acknowledge(list(distinct.values()), self._context, self._root):
            changed = {self._now.absolute(path) for path in self._changes}
            yield from gap_findings(blocking(gaps, changed), self._root)


def outsider_findings(
    context: Context, outsiders: list[Outsider], root: Path, changes: Collection[str]
) -> Iterator[Finding]:
    """No run of this workspace tests a crate that is no member, so a changed one needs its own."""
    for outsider in outsiders:
        if outsider.is_among(changes) and (tests := outsider.tests(context)):
            own = workspace_of(root / outsider.folder)
            if own == root or not own.is_relative_to(root):
                yield outsider.finding(tests, "Add it to `members`")
            elif not judge_evidence(context, own).ok:
                yield outsider.finding(tests, "Make it pass validation with its folder as `path`")
