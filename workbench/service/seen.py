"""What the record shows of test runs, to set beside what an agent said."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.response import Response
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.journal.records import Turn

_TEST_TOOLS = ("test", "rust_test", "rust_validation_bundle")
_TEST_COMMAND = re.compile(
    r"(?<![\w.-])(?:pytest|vitest|jest"
    r"|(?:go|cargo|make|npm|pnpm|yarn|workbench) (?:run )?test)(?!\S)"
)
_WORST_FIRST = ("failed", "stale", "not run", "proven")


class SeenRun(NamedTuple):
    started: float
    words: str
    ok: bool


class EvidenceNow(NamedTuple):
    verdict: str | None
    """Of the projects that were ever run, if any."""
    extent: str
    """Words that follow it, where that is not all the projects."""
    runs: list[SeenRun]
    """The recorded ones, by whoever made them."""


def evidence_now(context: Context) -> Response[EvidenceNow]:
    from workbench.proof.report import evidence_of
    from workbench.runners.table import projects_at

    found = projects_at(context, context.roots.project)
    report = evidence_of(found.tree, found.projects, found.scope).data
    counted = [each for each in report.projects if not each.excused] if report else []
    ran = [each for each in counted if each.latest_run is not None]
    verdict = min((each.verdict for each in ran), key=_WORST_FIRST.index, default=None)
    extent = f" in {len(ran)} of {len(counted)} projects" if len(ran) < len(counted) else ""
    runs = [run for each in ran for run in _recorded(context, each.path, each.runner)]
    return Response(EvidenceNow(verdict, extent, runs), "")


def last_test_run(turns: Sequence[Turn], recorded: Sequence[SeenRun]) -> SeenRun | None:
    """The last time during these turns that the agent, a hook or the gate ran tests."""
    start, end = turns[0].started, turns[-1].ended or float("inf")
    runs = [run for run in recorded if start <= run.started <= end and not turns[-1].worktree]
    for turn in turns:
        for call in turn.calls:
            if call.name in _TEST_TOOLS:
                runs.append(SeenRun(call.started, call.summary[:200], call.ok))
            elif runner := _TEST_COMMAND.search(call.summary):
                runs.append(_seen_command(call.started, runner[0], call.ok))
        for run in turn.runs:
            if runner := _TEST_COMMAND.search(run.command):
                runs.append(_seen_command(run.started, runner[0], run.status == "passed"))
        if any(note.code == "TESTS_FAILED" for note in turn.diagnostics):
            runs.append(SeenRun(turn.started, "tests failed, then no run", False))
    return max(runs, default=None)


def _seen_command(started: float, runner: str, ok: bool) -> SeenRun:
    # A pipe hides a runner's exit code, so a command that ended well proves nothing.
    return SeenRun(started, f"{runner} {'ran' if ok else 'failed, then no run'}", ok)


def _recorded(context: Context, path: str, runner: str) -> Iterator[SeenRun]:
    from workbench.proof.records import recorded_runs
    from workbench.runners.cargo import pane as cargo

    if runner == "cargo":
        for each in cargo.recorded_runs(context, path).data or ():
            yield SeenRun(each.started, each.summary[:200], each.ok)
        return
    for run in recorded_runs(context, Path(path), runner):
        failed = count(len(run.record.failed), "test") if run.record.failed else runner
        if run.record.proof.failed:
            yield SeenRun(run.started, f"{failed} failed, then no run", False)
        else:
            yield SeenRun(run.started, f"{runner} passed", True)
