"""The `test` script or task of each folder, as far as `workbench trust` has shown it."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.core import trust
from workbench.core.config import SuiteConfig
from workbench.core.diagnostics import ToolError
from workbench.core.tool import Context
from workbench.proof.command import OwnCommand, ShellStep
from workbench.proof.harness import Harness
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.narrowing import why_whole
from workbench.runners.commands.package_scripts import is_plain_call
from workbench.runners.commands.tasks import TASK_FILES, Tasks, tasks_in

TEST = "test"


class TestTask(NamedTuple):
    kind: str
    family: str
    command: OwnCommand
    is_plain: bool
    """A package script that only calls its runner, which may be started directly."""


def test_tasks(context: Context, tree: SourceTree, roots: set[Path]) -> list[TestTask]:
    """Outermost first. `roots` are the folders that have tests of a known runner."""
    approved = None
    with suppress(ToolError):  # Without the trust list, the gate runs nothing anyway.
        approved = None if context.trust_all else trust.approved_commands(tree.root)
    folders = {*tree.folders_with(*TASK_FILES), *roots}
    found = []
    for folder in sorted(folders):
        shown = approved.get(folder) if approved else None
        # What was shown stays in force, so a new task neither replaces nor wraps it.
        is_settled = approved and any(each.is_relative_to(folder) for each in approved)
        for tasks in _distinct(tasks_in(tree, folder)):
            is_shown = shown is not None and tasks.kind in shown
            is_offered = tasks.has(TEST) and (tasks.kind != "script" or folder in roots)
            if is_shown:
                found.append(_task(tree, tasks, is_approved=True))
            elif is_offered and not (is_settled or _takes_over(tree, tasks, approved or ())):
                found.append(_task(tree, tasks, is_approved=approved is None))
    kinds = {(each.command.folder, each.kind) for each in found}
    gone = ((f, k) for f, shown in (approved or {}).items() for k in shown if (f, k) not in kinds)
    found += (_removed(folder, kind) for folder, kind in gone if folder in folders)
    return sorted(found, key=lambda each: each.command.folder)


def _takes_over(tree: SourceTree, tasks: Tasks, approved: Iterable[Path]) -> bool:
    """Whether a task is new in an older folder, which a trusted command around it has served."""
    if not any(each in tasks.folder.parents for each in approved):
        return False
    changed = tree.uncommitted
    return str(tasks.file) in changed and not changed.issuperset(tree.below(tasks.folder))


def _distinct(every: Sequence[Tasks]) -> Iterator[Tasks]:
    """Of two files for one task runner, the one that has the task."""
    for kind in dict.fromkeys(each.kind for each in every):
        alike = [each for each in every if each.kind == kind]
        yield next((each for each in alike if each.has(TEST)), alike[0])


def _task(tree: SourceTree, tasks: Tasks, is_approved: bool) -> TestTask:
    text = tasks.text_from(TEST)
    step = ShellStep(tasks.words(TEST))
    command = OwnCommand(
        tasks.folder, step, tasks.line(TEST), str(tasks.file), text, why_whole(text, tasks)
    )
    is_plain = tasks.kind == "package.json" and is_plain_call(tree, tasks.folder)
    return TestTask(tasks.kind, tasks.family, command._replace(is_approved=is_approved), is_plain)


def _removed(folder: Path, kind: str) -> TestTask:
    """The plain runner must not take the place of a command that has been deleted."""
    complaint = f"The trusted test task ({kind}) is gone. Restore it, or run `workbench trust`."
    step = ShellStep(["sh", "-c", f"echo {shlex.quote(complaint)}; exit 1"])
    return TestTask(
        kind, "", OwnCommand(folder, step, f"{kind} test", str(folder), "", "it is gone"), False
    )


def suite_command(tree: SourceTree, folder: Path, suite: SuiteConfig, file: Path) -> OwnCommand:
    """A suite that only names a task is looked into as that task would be."""
    text, runs_whole = suite.command, why_whole(suite.command)
    name = suite.command.split()[-1]
    for tasks in tasks_in(tree, folder):
        if tasks.has(name) and suite.command.split() in (tasks.words(name), [*tasks.start, name]):
            text = tasks.text_from(name)
            runs_whole = why_whole(text, tasks, name)
    step = ShellStep(["sh", "-c", suite.command], suite.env)
    return OwnCommand(folder, step, suite.command, str(file), text, runs_whole, is_suite=True)


def offer(harness: Harness, tasks: Sequence[TestTask]) -> None:
    """Give a harness the commands that may run its tests."""
    around = [each for each in tasks if harness.root.is_relative_to(each.command.folder)]
    fitting = [
        each
        for each in around
        if each.family in ("", harness.family) or each.command.mentions(harness.program_words)
    ]
    # A script in a project's folder serves that project alone.
    fitting = [e for e in fitting if e.kind != "script" or e.command.folder == harness.root]
    chosen: list[TestTask] = []
    for folder in dict.fromkeys(each.command.folder for each in fitting):
        here = [each for each in fitting if each.command.folder == folder]
        first = next((each for each in here if each.family in ("", harness.family)), here[0])
        # A Makefile that calls the package's script may set things up for it.
        callers = [e for e in here if e is not first and e.command.mentions(harness.program_words)]
        wrappers = [e for e in callers if e.family != harness.family and e.kind != "script"]
        chosen += [*(wrappers if first.family else ()), first]
    harness.has_plain_script = any(e.is_plain and e.command.folder == harness.root for e in chosen)
    harness.candidates = [
        each.command._replace(step=each.command.step._replace(env=harness.suite.env))
        for each in chosen
        if not each.is_plain
    ]
