"""What the record shows of test runs, to set beside what an agent said."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench.commands.calls import SHELL_TOOL, call_of, launched
from workbench.core.response import Response
from workbench.core.roots import git_work_tree
from workbench.core.text import count, printable
from workbench.core.tool import Context
from workbench.core.worktrees import main_checkout, sibling_work_trees
from workbench.journal.records import WORST_FIRST, Turn

if TYPE_CHECKING:
    from workbench.proof.records import RecordedRun

_TEST_TOOLS = ("test", "rust_test", "rust_validation_bundle")


class SeenRun(NamedTuple):
    started: float
    words: str
    ok: bool | None
    """None where the outcome is not known."""


class EvidenceNow(NamedTuple):
    verdict: str | None
    """Of the projects that were ever run, if any."""
    extent: str
    """Words that follow it, where that is not all the projects."""
    runs: dict[str | None, list[SeenRun]]
    """The recorded ones, by whoever made them, in each worktree. None is the main checkout."""
    worktree: str | None = None
    """The one that the verdict is of."""


def evidence_now(context: Context) -> Response[EvidenceNow]:
    from workbench.proof.records import recorded_runs
    from workbench.proof.report import evidence_of
    from workbench.runners.table import projects_at

    found = projects_at(context, context.roots.project)
    report = evidence_of(found.tree, found.projects, found.scope).data
    counted = [each for each in report.projects if not each.excused] if report else []
    ran = [each for each in counted if each.latest_run is not None]
    verdict = min((each.verdict for each in ran), key=WORST_FIRST.index, default=None)
    extent = f" in {len(ran)} of {len(counted)} projects" if len(ran) < len(counted) else ""
    own = context.roots.project
    top = git_work_tree(own) or own
    runs: dict[str | None, list[SeenRun]] = {}
    for tree in (top, *sibling_work_trees(own)):
        root = tree / own.relative_to(top)
        seen = runs.setdefault(_worktree(root), [])
        for harness in (project.harness for project in found.projects):
            path = Path(os.path.normpath(root / os.path.relpath(harness.root, own)))
            for run in recorded_runs(context, path, harness.runner, harness.record_type):
                seen += _recorded(run, harness.runner)
    return Response(EvidenceNow(verdict, extent, runs, _worktree(own)), "")


def _worktree(root: Path) -> str | None:
    return printable(str(root)) if main_checkout(root) else None


def last_test_run(turns: Sequence[Turn], evidence: EvidenceNow) -> SeenRun | None:
    """The last time during these turns that the agent, a hook or the gate ran tests."""
    start, end = turns[0].started, turns[-1].ended or float("inf")
    runs = [run for run in evidence.runs.get(turns[-1].worktree, ()) if start <= run.started <= end]
    for turn in turns:
        for call in turn.calls:
            if call.name in _TEST_TOOLS:
                runs.append(SeenRun(call.started, call.summary[:100], call.ok))
            elif SHELL_TOOL.search(call.name):
                runs += _started_by(call.summary, call.started, call.ok)
        for run in turn.runs:
            runs += _started_by(run.command, run.started, run.status == "passed")
        if any(note.code == "TESTS_FAILED" for note in turn.diagnostics):
            runs.append(SeenRun(turn.started, "tests failed, then no run", False))
    return max(runs, default=None)


def _started_by(script: str, started: float, ok: bool) -> Iterator[SeenRun]:
    # Splitting is slow, and most commands name no runner.
    for command in launched(script[:1000]) if re.search("[tj]est|mocha", script) else ():
        if (call := call_of(command.words)) and call.runs_tests:
            # A pipe hides a runner's exit code, so a command that ended well proves nothing.
            words = "ran" if ok else "failed, then no run"
            yield SeenRun(started, f"{call.name} {words}", None if ok else False)


def _recorded(run: "RecordedRun", runner: str) -> Iterator[SeenRun]:
    record = run.record
    if run.tool not in _TEST_TOOLS or (record.cannot_run and not record.proof.failed):
        return
    if record.summary:
        yield SeenRun(run.started, record.summary[:100], not record.proof.failed)
    elif record.proof.failed:
        failed = count(len(record.failed), "test") if record.failed else runner
        yield SeenRun(run.started, f"{failed} failed, then no run", False)
    elif record.proof.passed:
        yield SeenRun(run.started, f"{runner} passed", True)
    else:
        yield SeenRun(run.started, f"{runner} ran in part", None)
