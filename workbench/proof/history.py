"""A harness's recorded runs, held against the files as they are now."""

import os
from collections.abc import Hashable, Iterable, Iterator, Set
from functools import cached_property

from msgspec.structs import replace

from workbench.core.masking import masked
from workbench.core.response import Response
from workbench.proof.binding import EvidenceBinding, signatures
from workbench.proof.census import GapPolicy, acknowledge
from workbench.proof.command import OwnCommand
from workbench.proof.evidence import TESTS, AgedRun
from workbench.proof.findings import Finding, ProofCode, fault_key
from workbench.proof.harness import Binding, CompleteRun, Harness
from workbench.proof.records import HarnessRecord, RecordedRun, recorded_runs
from workbench.proof.results import TurnStart
from workbench.proof.verdict import ProjectState, Verdict, judge, never_run

MAX_RUNS_FOR_FLAKES = 10
_COMPILE_REMEDY = (
    "Run the tests with `features` (`workbench test --features NAME`), since runs add up, or ask "
    "the user to list it under tests.acknowledged_gaps."
)


class ProjectHistory:
    def __init__(self, harness: Harness, *, takes_any_command: bool = False) -> None:
        """Load the runs. `takes_any_command` is for a harness that was given no candidates."""
        self.harness, self._takes_any_command = harness, takes_any_command
        self.runs = recorded_runs(
            harness.context, harness.root, harness.runner, harness.record_type
        )
        self.records = [run.record for run in self.runs]
        self.last_unnarrowed = next((r for r in self.records if r.extent != "partial"), None)
        self._bound: dict[Hashable, set[str]] = {}
        self._bindings: dict[Hashable, Binding] = {}
        self._edited: dict[int, set[str]] = {}
        self._signatures: dict[str, str] = {}

    @cached_property
    def policy(self) -> GapPolicy:
        return self.harness.gap_policy()

    @cached_property
    def newest_binding(self) -> Binding:
        records = (record for record in self.records if record.is_complete or record.proofs)
        return self.binding(next(records, HarnessRecord()))

    def absolute(self, path: str) -> str:
        joined = f"{self.harness.root}/{path}"
        return os.path.normpath(joined) if path.startswith("..") else joined

    def binding(self, record: HarnessRecord) -> Binding:
        harness, key = self.harness, (record.reads_unseen, *record.inputs)
        if own := harness.binding(record):
            return own
        if key not in self._bindings:
            inputs, unseen = set(map(self.absolute, record.inputs)), record.reads_unseen
            self._bindings[key] = EvidenceBinding(harness, harness.tree, inputs, unseen)
        return self._bindings[key]

    @cached_property
    def _digests(self) -> dict[str, str]:
        harness, tree = self.harness, self.harness.tree
        return {harness.relative(path): tree.digest_at(path) for path in tree.below(harness.root)}

    def edited_since(self, record: HarnessRecord) -> set[str]:
        binding, files = self.binding(record), record.files
        if binding.key not in self._bound:
            self._bound[binding.key] = set(map(self.harness.relative, binding.files()))
        digest_at, differing = self.harness.tree.digest_at, files.items() - self._digests.items()
        edited = {path for path, digest in differing if digest_at(self.absolute(path)) != digest}
        return edited.union(self._bound[binding.key] - files.keys(), record.edited_during)

    def has_same_toolchain(self, record: HarnessRecord) -> bool:
        self._signatures |= signatures(record.toolchain.keys() - self._signatures.keys())
        same_program = record.program == masked(self.harness.toolchain().program)
        commands = {each.key for each in self.harness.candidates}
        commands.update(() if any(each.is_suite for each in self.harness.candidates) else [""])
        if not self._takes_any_command:
            same_program &= record.command is None or record.command in commands
        return same_program and record.toolchain.items() <= self._signatures.items()

    def has_reported_under(self, command: OwnCommand) -> bool:
        records = (record for record in self.records if record.command == command.key)
        return any(record.is_observed and record.passed_by_file for record in records)

    def was_unobserved_before(self, time: float) -> bool:
        earlier = (run.record for run in self.runs if run.started < time)
        last = next((r for r in earlier if r.extent != "partial"), None)
        return last is not None and not last.is_observed

    def is_current(self, record: HarnessRecord) -> bool:
        return self.has_same_toolchain(record) and not self.edited_since(record)

    def verdict(self, changed: Set[str]) -> Response[Verdict]:
        harness = self.harness
        if not self.runs:
            reason = f"No run of {harness.runner} is recorded for {harness.root.name}."
            return never_run(harness.root, reason, harness.terms)
        state = self.state(changed)
        response = judge(state)
        if response.data and response.ok:
            aged = zip(self.runs, state.history, strict=True)
            counted = [(run.record, age) for run, age in aged if run.id in response.data.runs]
            is_whole = any(
                record.extent == "whole" and record.proof.passed and not age.voided
                for record, age in counted
            )
            response.data.basis = "whole" if is_whole else "affected"
            passes = (record for record, _ in counted if record.proof.passed or record.proofs)
            if not any(record.is_observed for record in passes):
                self._mark_unobserved(response)
        return response

    def state(self, changed: Set[str], overlooked: Set[str] = frozenset()) -> ProjectState:
        """All that the verdict needs, given a run. Edits to `overlooked` files void nothing."""
        harness, records = self.harness, self.records
        binding = self.binding(records[0])
        needs_git = harness.has_units or any(record.proof.gaps for record in records)
        changes = changed | harness.tree.uncommitted if needs_git else changed
        state = ProjectState(
            root=harness.root,
            history=self.aged(overlooked),
            units=binding.units,
            checks=[TESTS],
            changes=set(map(harness.relative, changes)),
            affected=binding.affected,
            policy=self.policy,
            terms=harness.terms,
            objections=list(self._not_compiled(changed)),
        )
        return harness.refine(state, records)

    def _mark_unobserved(self, response: Response[Verdict]) -> None:
        assert response.data
        root = self.harness.root
        reason = (
            f"The test command of {root.name} exited with 0 on these files, but nothing reported "
            "which tests ran."
        )
        response.data.state, response.data.reason = "unobserved", reason
        response.summary = f"Unobserved: {reason}"
        warning = Finding(ProofCode.TESTS_NOT_OBSERVED, "warning", reason, str(root))
        response.diagnostics.append(warning)

    def _not_compiled(self, changed: Set[str]) -> Iterator[Finding]:
        """Object to the changed files that no current pass compiled, unless no build here can."""
        passes = [record for record in self.records if record.proof.passed]
        if not any(record.uncompiled for record in passes):
            return
        current = list(filter(self.is_current, passes))
        left_out = ({gap.path for gap in record.uncompiled} for record in current)
        never = self.harness.tree.uncommitted.union(changed).intersection(*left_out)
        for gap in (gap for each in current[:1] for gap in each.uncompiled if gap.path in never):
            message = f"No build compiled this changed file: {gap.detail}."
            finding = Finding(ProofCode.CODE_NOT_COMPILED, "warning", message, gap.path)
            if gap.severity == "info":
                yield finding
            elif acknowledge([gap], self.policy) == [gap]:
                yield replace(finding, severity="error").advising(_COMPILE_REMEDY)

    def aged(self, overlooked: Set[str] = frozenset()) -> list[AgedRun]:
        ignored = set(map(self.harness.relative, overlooked))
        return [self._aged(run, ignored) for run in self.runs]

    def _aged(self, run: RecordedRun, overlooked: Set[str]) -> AgedRun:
        record, binding = run.record, self.binding(run.record)
        if run.id not in self._edited:
            self._edited[run.id] = self.edited_since(record)
        edited = (self._edited[run.id] - overlooked).union(record.edited_during)
        return AgedRun(
            id=run.id,
            proofs=record.proofs or {self.harness.root.name: record.proof},
            variant=record.variant or [f"--features {each}" for each in record.features],
            diagnostics=record.diagnostics,
            edited=edited,
            edited_during=set(record.edited_during),
            voided=binding.affected(edited) if self.has_same_toolchain(record) else binding.units,
        )

    def last_complete(self) -> tuple[HarnessRecord, CompleteRun] | str:
        """What an affected run starts from, or why there is nothing."""
        alike = [run for run in self.runs if run.record.features == list(self.harness.features)]
        command = self.harness.own_command.key if self.harness.own_command else ""
        alike = [run for run in alike if (run.record.command or "") == command]
        usable = [run for run in alike if run.record.is_complete]
        if not usable:
            return "no complete run is recorded"
        usable = [run for run in usable if self.has_same_toolchain(run.record)]
        if not usable:
            return "the toolchain or the installed packages changed"
        passes = (run for run in usable if run.record.proof.passed)
        run = next((each for each in passes if not self.edited_since(each.record)), usable[0])
        later = [each.record for each in alike if each.id > run.id]
        if not (changed := self.edited_since(run.record)):
            # What failed on other files says nothing of these.
            later = [record for record in later if self.is_current(record)]
        if any(record.proof.failed and not record.failed for record in later if not changed):
            return "the last run broke off"
        failed = {i: self.absolute(p) for r in (run.record, *later) for i, p in r.failed.items()}
        added = self._absolutes(changed - run.record.files.keys())
        return run.record, CompleteRun(
            run.started,
            self._absolutes(changed),
            set(added),
            failed,
            set(self._absolutes(run.record.passed_by_file)),
            {self.absolute(p): self._absolutes(to) for p, to in run.record.links.items()},
        )

    def _absolutes(self, paths: Iterable[str]) -> list[str]:
        return sorted(map(self.absolute, paths))

    def latest_records(self) -> list[HarnessRecord]:
        """The last run that was not narrowed, and those since, newest first."""
        ends = (at + 1 for at, record in enumerate(self.records) if record.extent != "partial")
        return self.records[: next(ends, None)]

    def last_failures(self) -> dict[str, str]:
        """The file of each test that failed, by id. A narrowed run may have left some out."""
        records = self.latest_records()
        return {test: self.absolute(path) for r in records for test, path in r.failed.items()}

    def failed_alike_before(self, test: str, time: float) -> bool:
        """Whether a test's last failure before a time was like its newest, as far as is known."""
        runs = [run for run in self.runs if test in run.record.failed]
        marks = [(run.started, run.record.failure_marks.get(test, "")) for run in runs]
        # Older records have no mark, or one without the place.
        return marks[0][1].startswith(next((mark for at, mark in marks if at < time), ""))

    def failed_on_these_files(self) -> set[str]:
        """The ids of the tests that failed in a recent run like the newest, on the same bytes."""
        records = self.records[:MAX_RUNS_FOR_FLAKES]
        how = [(each.command, each.features, each.variant) for each in records]
        alike = (each for each, own in zip(records, how, strict=True) if own == how[0])
        return {test for r in alike if r.failed and self.is_current(r) for test in r.failed}

    def faults_before(self, start: TurnStart) -> set[str]:
        """The failed tests' ids, and other errors' keys, that have stood since before a turn."""
        root = self.harness.root
        changed = set(map(self.harness.relative, start.digests))
        earlier = [run for run in self.runs if run.started < start.time]
        # Runs on the very files that the turn began with overrule any other.
        exact = [
            r
            for r in earlier
            if start.had(root, r.record.files) and self.edited_since(r.record) <= changed
        ]
        if any(run.record.extent != "partial" for run in exact):
            earlier = exact
        faults: set[str] = set()
        for run in reversed([*(r for r in self.runs if r.started >= start.time), *earlier]):
            record = run.record
            errors = (each for each in record.diagnostics if each.severity == "error")
            found = {*record.failed, *map(fault_key, errors)}
            if run.started < start.time:
                faults = faults | found if record.extent == "partial" else found
            elif record.is_complete:
                faults &= found
        return faults
