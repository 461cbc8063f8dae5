"""Starting a test command with watchers in its runners, and following what they report.

Each run has a scratch folder, whose name starts with `workbench-watch-`:

    bin/              the shims, first on PATH
    projects.json     [{"family", "runner", "root", "folder"}], one for each watched project
    N/orders.json     that project's `Watch.orders`
    N/*.jsonl         its events: a file for each process, and a JSON object on each line
    lines/            the changed files, and the lines of them that ran: see `lines.py`

`WORKBENCH_WATCH` names the folder. Where a wrapper filters variables, PATH still leads to it.
A watcher takes the project of its family with the deepest root around the runner's own folder, or
else the first one below that folder. Once its runner has started, it takes itself out of the
environment, so that a runner which a test starts is not watched.
"""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from workbench.core import process
from workbench.core.capture import LineSplitter
from workbench.core.tool import Context
from workbench.proof.command import ShellStep
from workbench.proof.harness import Environment, Event, Harness, Watch
from workbench.proof.lines import ask_for_lines, files_to_watch, reported_lines
from workbench.proof.pace import Pace
from workbench.proof.results import TestProgress, TestResult

MAX_EVENT_BYTES = 256 * 1024 * 1024
CLEAN_UP_SECONDS = 10.0
"""What an interrupted run gets for its fixtures."""
_NO_DOWNLOADS = {"COREPACK_ENABLE_NETWORK": "0", "npm_config_update_notifier": "false"}
_NO_REPLAYS = {"TURBO_FORCE": "true", "NX_SKIP_NX_CACHE": "true"}
"""A replayed task runs no test, and what we run must not answer for the user's next run."""


class Launch(NamedTuple):
    """A command, and all that it is started with."""

    context: Context
    folder: Path
    step: ShellStep
    environment: Environment
    timeout: float

    def variables(self) -> dict[str, str]:
        variables = {**_NO_DOWNLOADS, **os.environ, **self.context.variables}
        variables |= {**self.environment.variables, **self.step.env}
        variables["PATH"] = os.pathsep.join([*self.environment.path, variables.get("PATH", "")])
        return variables | {"PWD": str(self.folder)}


class Follower:
    """Hands one project's events to its watch, and tells the client of the progress."""

    def __init__(self, harness: Harness, watch: Watch) -> None:
        self.harness, self.watch = harness, watch
        self.pace = Pace(harness.root, harness.runner)
        self.outcomes: Counter[str] = Counter()
        self.lines: Mapping[str, set[int]] = {}
        self._positions: dict[Path, tuple[int, LineSplitter]] = {}

    def read_new(self, folder: Path) -> None:
        events: list[Event] = []
        for path in sorted(folder.glob("*.jsonl")):
            offset, lines = self._positions.get(path) or (0, LineSplitter(MAX_EVENT_BYTES))
            with path.open("rb") as file:
                file.seek(offset)
                chunk = file.read()
            self._positions[path] = offset + len(chunk), lines
            for line in lines.feed(chunk):
                with suppress(ValueError):
                    events.append(json.loads(line) | {"process": path.stem})
        if events:
            self.tell(self.watch.take(events))
        self.pace.note(self.watch.running())

    def tell(self, results: Sequence[TestResult]) -> None:
        harness, outcomes, total = self.harness, self.outcomes, self.watch.expected()
        outcomes.update(result.outcome for result in results)
        counts = f"{outcomes['passed']:,} passed, {outcomes['failed']:,} failed"
        progress = TestProgress(
            f"{harness.runner} in {harness.root.name}: {counts if outcomes else 'started'}",
            outcomes.total(),
            total and max(total, outcomes.total()),
            project=str(harness.root),
            runner=harness.runner,
            results=results,
        )
        harness.context.progress(progress)


def run_watched(launch: Launch, followers: Sequence[Follower]) -> process.Finished:
    """Run a command to its end, or until a test hangs. Without followers nothing is watched."""
    with TemporaryDirectory(prefix="workbench-watch-") as name:
        scratch = Path(name)
        variables = launch.variables() | _NO_REPLAYS | {"TURBO_CACHE_DIR": f"{name}/turbo"}
        wanted = sorted({path for each in followers for path in files_to_watch(each.harness)})
        ask_for_lines(scratch / "lines", wanted)
        if followers:
            _lay_out(scratch, followers)
            plain = dict(variables)
            for follower in followers:
                variables |= follower.watch.variables(plain)
            variables["WORKBENCH_WATCH"] = name
            variables["PATH"] = f"{name}/bin{os.pathsep}{variables['PATH']}"

        def follow() -> bool:
            for number, follower in enumerate(followers):
                follower.read_new(scratch / str(number))
            return any(each.pace.overdue or each.watch.is_lingering for each in followers)

        program, *arguments = launch.step.words
        finished = process.run(
            [program_on(variables, program) or program, *arguments],
            cwd=launch.folder,
            env=variables,
            timeout=launch.timeout,
            cancel=launch.context.cancel,
            merge_stderr=True,
            on_tick=follow,
            dies_with_us=True,
            clean_up_seconds=CLEAN_UP_SECONDS,
        )
        follow()
        lines = reported_lines(scratch / "lines", wanted)
        for follower in followers:
            follower.lines = lines
        return finished


def program_on(variables: Mapping[str, str], name: str) -> str | None:
    """Where a command with these variables finds a program."""
    return name if "/" in name else process.find_program(name, variables)


def _lay_out(scratch: Path, followers: Sequence[Follower]) -> None:
    (scratch / "bin").mkdir()
    projects = []
    for number, follower in enumerate(followers):
        folder, harness = scratch / str(number), follower.harness
        folder.mkdir()
        (folder / "orders.json").write_text(json.dumps(follower.watch.orders))
        names = {"family": harness.family, "runner": harness.runner}
        projects.append({**names, "root": str(harness.root), "folder": str(folder)})
        for name, script in follower.watch.shims.items():
            (scratch / "bin" / name).write_bytes(os.fsencode(script))
            (scratch / "bin" / name).chmod(0o700)
    (scratch / "projects.json").write_text(json.dumps(projects))
