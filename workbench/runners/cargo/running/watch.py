"""Watching cargo inside the project's own command, through a shim that stands in front of it."""

import os
import shlex
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

import workbench
from workbench.core.diagnostics import ToolError
from workbench.proof.census import GapReason
from workbench.proof.findings import Finding, has_error
from workbench.proof.harness import Event, HarnessRun, TestSelection, Watch
from workbench.proof.history import ProjectHistory
from workbench.proof.records import HarnessRecord
from workbench.proof.results import TestResult
from workbench.proof.shared_run import NOTHING_STARTED
from workbench.runners.cargo.evidence.record import CargoRecord
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.output.nextest import NextestResults, read_listing
from workbench.runners.cargo.output.transcript import Transcript
from workbench.runners.cargo.results import MemberBuild
from workbench.runners.cargo.running.bundle import checks_of
from workbench.runners.cargo.running.freshness import BuiltUnit, find_stale, units_of
from workbench.runners.cargo.running.job import MAX_OUTPUT_LINES, CargoJob, Invocation
from workbench.runners.cargo.running.quality import check_step
from workbench.runners.cargo.running.recording import harness_run
from workbench.runners.cargo.running.request import RunParams, name_filters, sort_arguments
from workbench.runners.cargo.running.selected import select
from workbench.runners.cargo.running.test_step import TestCommand, documented
from workbench.runners.cargo.running.testing import run_test_commands

_PATH = [str(Path(workbench.__file__).parent.parent), *filter(os.path.isabs, sys.path)]
_START = f"import sys; sys.path[:] = {_PATH!r}; from {__package__}.shim import main; main()"
_SHIM = f"""#!/bin/sh
plain=$(printf %s "$PATH" | sed 's|[^:]*/workbench-watch-[^:]*/bin:||g')
cargo=$(PATH=$plain; command -v cargo) || {{ echo "sh: cargo: not found" >&2; exit 127; }}
case " $* " in *" test "*|*" t "*|*" nextest "*) ;; *) exec "$cargo" "$@";; esac
exec {shlex.join([sys.executable, "-I", "-S", "-c", _START])} "${{0%/bin/cargo}}" "$cargo" "$@"
"""


class _Call:
    """One `cargo test` or `cargo nextest run` that the command started."""

    def __init__(self, job: CargoJob, event: Event) -> None:
        self._job, self._started_ns = job, event["started"]
        self.extra = sort_arguments(event["arguments"])
        members = job.metadata.members
        libraries = members if "--doc" in self.extra.selectors else documented(members)
        self.transcript = Transcript(job.root, members, libraries)
        self.units: list[BuiltUnit] = []
        self.stale: list[BuiltUnit] = []
        self.exit_code: int | None = None
        self._listed: list[bytes] = []
        self._nextest, self._lines = NextestResults(), 0

    def take(self, event: Event) -> None:
        job, transcript, self._lines = self._job, self.transcript, self._lines + 1
        line = event.get("line", "").encode(errors="replace")
        if "exit" in event:
            self.exit_code = event["exit"]
        elif event["from"] == "list":
            self._listed.append(line)
        elif event["from"] == "nextest":
            self._nextest.feed(line)
        elif self._lines <= MAX_OUTPUT_LINES:
            was_building = transcript.built is None
            transcript.feed(line)
            if was_building and transcript.built is not None:
                job.first_build_ns = job.first_build_ns or time.time_ns()
                self.units += units_of(transcript.units, job.metadata, job.before, self._started_ns)
                self.stale = find_stale(self.units, job.before)

    def command(self) -> TestCommand:
        if listing := read_listing(self._listed):
            self._nextest.add_to(self.transcript, listing)
        finished = replace(NOTHING_STARTED, exit_code=self.exit_code or 0)
        return TestCommand([], watched=Invocation(self.transcript, finished, self.units, None))


def _lockfile_before_build(job: CargoJob) -> list[str]:
    """The lockfile, unless it changed after the build. Without --locked, cargo updates it first."""
    path = job.root / "Cargo.lock"
    is_built_with = path.exists() and path.stat().st_ctime_ns < (job.first_build_ns or 0)
    return [str(path)] if is_built_with else []


class CargoWatch(Watch):
    shims = {"cargo": _SHIM}

    def __init__(self, history: ProjectHistory, selection: TestSelection) -> None:
        self._harness, self._selection = history.harness, selection
        self._calls: dict[str, _Call] = {}
        self._job: CargoJob | ToolError
        _ = self._harness.tree  # The files are hashed before the command starts.
        spared: list[str] = []
        try:
            self._job = job = CargoJob(history, RunParams(execute=True), self._harness.timeout())
            select(job, selection)
            spared = [each.name for each in job.metadata.members if each not in job.packages]
        except ToolError as error:
            self._job = error  # The command may not need cargo.
        self.orders = {
            "spared": spared,
            "names": name_filters(selection),
            "features": list(self._harness.features),
            "skip": selection.files == set(),
        }

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        self.has_reported = True
        for event in events:
            if isinstance(self._job, CargoJob) and "arguments" in event:
                self._calls[event["process"]] = _Call(self._job, event)
            elif call := self._calls.get(event["process"]):
                call.take(event)
        return ()

    def read(self, run: HarnessRun) -> HarnessRun:
        try:
            if isinstance(self._job, ToolError):
                raise self._job
            return self._judged(self._job, run)
        except ToolError as error:  # cargo refused the call, perhaps since we narrowed it.
            return run._replace(ended=True, problems=[Finding(**asdict(error.diagnostic))])

    def _judged(self, job: CargoJob, run: HarnessRun) -> HarnessRun:
        calls = list(self._calls.values())
        if not calls:
            return run._replace(ended=True)
        for call in (each for each in calls if each.stale):
            job.extra = call.extra
            job.clean(call.stale)
        if any(call.stale for call in calls):
            message = "cargo keeps running a binary of other sources. Run `cargo clean`."
            problem = Finding(Code.CARGO_FAILED, "error", message)
            return run._replace(ended=True, was_outdated=True, problems=[problem])
        first = calls[0].extra
        job.features, job.extra = first.features, sort_arguments(first.placing)
        job.extra.harness.extend(name_filters(self._selection))
        job.units = [unit for call in calls for unit in call.units]
        is_completed = run_test_commands(job, [call.command() for call in calls])
        is_green = is_completed and not (run.finished.exit_code or has_error(job.findings))
        for check in checks_of(job) if is_green and not job.extra.harness else ():
            check_step(job, check)
        own = harness_run(job)
        assert own.units
        self._note_command(job, own.units.record)
        return own._replace(
            command=run.command,
            finished=run.finished,
            overdue=run.overdue,
            products={*own.products, *_lockfile_before_build(job)},
            ended=all(call.exit_code is not None for call in calls),
            units=own.units._replace(commands=[run.command, *job.commands]),
        )

    def _note_command(self, job: CargoJob, record: HarnessRecord) -> None:
        """Record that only the command can mend its failures, and which members it never built."""
        command = self._harness.own_command
        assert command
        assert isinstance(record, CargoRecord)
        for member, proof in record.proofs.items():
            record.proofs[member] = replace(proof, extras=[*proof.extras, command.line])
        cause = GapReason.UNKNOWN, f"`{command.line}` does not build its package"
        for package in (each for each in job.packages if each.name not in record.builds):
            own = job.before.sources_by_package.get(os.path.relpath(package.folder, job.root), [])
            if not record.proofs[package.name].failed:
                record.builds[package.name] = MemberBuild(uncompiled=dict.fromkeys(own, cause))
