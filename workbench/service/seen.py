"""What the record shows of test runs, to set beside what an agent said."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.commands.calls import SHELL_TOOL, call_of, launched
from workbench.core.diagnostics import ToolError
from workbench.core.response import Response
from workbench.core.roots import git_work_tree
from workbench.core.text import count, printable
from workbench.core.tool import Context
from workbench.core.worktrees import main_checkout, sibling_work_trees
from workbench.journal.records import WORST_FIRST, Turn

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
        there = replace(context, roots=replace(context.roots, own=(root,), cwd=root))
        for each in counted:
            path = os.path.normpath(root / os.path.relpath(each.path, own))
            with suppress(ToolError):  # another branch may lack the project
                runs.setdefault(_worktree(root), []).extend(_recorded(there, path, each.runner))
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


def _recorded(context: Context, path: str, runner: str) -> Iterator[SeenRun]:
    from workbench.proof.records import recorded_runs
    from workbench.runners.cargo import pane as cargo

    if runner == "cargo":
        for each in cargo.recorded_runs(context, path).data or ():
            if each.tool in _TEST_TOOLS:
                yield SeenRun(each.started, each.summary[:100], each.ok)
        return
    for run in recorded_runs(context, Path(path), runner):
        failed = count(len(run.record.failed), "test") if run.record.failed else runner
        if run.record.proof.failed:
            yield SeenRun(run.started, f"{failed} failed, then no run", False)
        elif run.record.proof.passed:
            yield SeenRun(run.started, f"{runner} passed", True)
        elif not run.record.cannot_run:
            yield SeenRun(run.started, f"{runner} ran in part", None)
