"""Watching cargo inside the project's own command, through a shim that stands in front of it."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

import workbench
from workbench.core.diagnostics import ToolError
from workbench.proof.findings import Finding, has_error
from workbench.proof.harness import Event, HarnessRun, TestSelection, Watch
from workbench.proof.history import ProjectHistory
from workbench.proof.results import TestResult
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.running.bundle import run_checks
from workbench.runners.cargo.running.calls import CargoCall
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import harness_run
from workbench.runners.cargo.running.request import (
    ExtraArguments,
    RunParams,
    name_filters,
    sort_arguments,
)
from workbench.runners.cargo.running.selected import select
from workbench.runners.cargo.running.test_step import run_tests

_PATH = [str(Path(workbench.__file__).parent.parent), *filter(os.path.isabs, sys.path)]
_START = f"import sys; sys.path[:] = {_PATH!r}; from {__package__}.shim import main; main()"
_SHIM = f"""#!/bin/sh
plain=$(printf %s "$PATH" | sed 's|[^:]*/workbench-watch-[^:]*/bin:||g')
cargo=$(PATH=$plain; command -v cargo) || {{ echo "sh: cargo: not found" >&2; exit 127; }}
case " $* " in *" test "*|*" t "*|*" nextest "*) ;; *) exec "$cargo" "$@";; esac
exec {shlex.join([sys.executable, "-I", "-S", "-c", _START])} "${{0%/bin/cargo}}" "$cargo" "$@"
"""


class CargoWatch(Watch):
    shims = {"cargo": _SHIM}

    def __init__(self, history: ProjectHistory, selection: TestSelection) -> None:
        self._harness, self._selection = history.harness, selection
        self._calls: dict[str, CargoCall] = {}
        self._arguments: dict[CargoCall, ExtraArguments] = {}
        self._job: CargoJob | ToolError
        spared: list[str] = []
        try:
            self._job = CargoJob(history, RunParams(execute=True), self._harness.timeout())
            select(self._job, selection)
            spared = self._job.left_out
        except ToolError as error:
            self._job = error  # The command may not need cargo.
        self.orders = {
            "spared": spared,
            "names": name_filters(selection),
            "features": list(self._harness.features),
            "skip": selection.files == set(),
        }

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        self.has_reported, job = True, self._job
        for event in events:
            call = self._calls.get(event["process"])
            if isinstance(job, CargoJob) and "arguments" in event:
                call = CargoCall(job, event["arguments"], job.metadata.members, event["started"])
                self._calls[event["process"]] = call
                self._arguments[call] = sort_arguments(event["arguments"])
            elif call and "exit" in event:
                call.exit_code = event["exit"]
            elif call:
                call.take(event["from"], [event["line"].encode(errors="replace")])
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
            job.extra = self._arguments[call]
            job.clean(call.stale)
        if any(call.stale for call in calls):
            message = "cargo keeps running a binary of other sources. Run `cargo clean`."
            problem = Finding(Code.CARGO_FAILED, "error", message)
            return run._replace(ended=True, was_outdated=True, problems=[problem])
        first, command = self._arguments[calls[0]], self._harness.own_command
        assert command
        job.features, job.extra = first.features, sort_arguments(first.placing)
        job.extra.harness.extend(name_filters(self._selection))
        for call in calls:
            call.end()
        is_green = run_tests(job, calls) and not (run.finished.exit_code or has_error(job.findings))
        if is_green and not job.extra.harness:
            run_checks(job, job.checks)
        for proof in job.proofs.values():
            proof.extras.append(command.line)  # Only the command can mend its failures.
        job.commands.insert(0, run.command)
        ended = all(call.exit_code is not None for call in calls)
        return harness_run(job)._replace(
            command=run.command, finished=run.finished, overdue=run.overdue, ended=ended
        )
