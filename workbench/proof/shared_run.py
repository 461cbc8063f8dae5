"""One start of a command, for all the projects whose tests it runs."""

import os
import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from workbench.core.process import Finished
from workbench.core.text import some
from workbench.proof.command import OwnCommand
from workbench.proof.harness import Environment, Harness, HarnessRun, TestSelection
from workbench.proof.source_tree import SourceTree
from workbench.proof.watching import Follower, Launch, program_on, run_watched

NOTHING_STARTED = Finished(0, b"", b"", 0, False, False, False)
_NOT_FOUND = re.compile(
    rb"(?m)^\S*(?:sh|make\S*|env): (?:(?:line )?\d+: )?'?([^\s:']+)'?: "
    rb"(?:(?:command )?not found|No such file or directory)$"
)
_SCRIPTS = (".sh", ".bash", ".bats", ".mk", ".just")
_WORD = re.compile(r"[\w./+-]+")


class Part(NamedTuple):
    harness: Harness
    selection: TestSelection


class SharedRun(NamedTuple):
    runs: list[HarnessRun]
    """One for each part."""
    exit_code: int
    reporting: list[Harness]
    is_unwatched: bool = False
    """Our watchers made the command fail, so this is a run without them."""

    @property
    def has_failed_test(self) -> bool:
        return any(run.failures for run in self.runs)


def environment_of(command: OwnCommand | None, harnesses: Sequence[Harness]) -> Environment:
    """Join the environments of the command's folder and of each language's only project below."""
    path: list[str] = []
    variables: dict[str, str] = {}
    families = [each.family for each in harnesses if not each.stands_for_command]
    for harness in harnesses:
        if not command or harness.root == command.folder or families.count(harness.family) == 1:
            own = harness.environment()
            path += own.path
            variables = {**own.variables, **variables}
    return Environment(list(dict.fromkeys(path)), variables)


def missing_program(command: OwnCommand, launch: Launch) -> str | None:
    """Why a command cannot start."""
    program = command.step.words[0]
    if program_on(launch.variables(), program):
        return None
    return (
        f"The tests of {command.folder.name} run through `{command.line}`, and {program} is not "
        "on PATH. Install it."
    )


def run_parts(launch: Launch, parts: Sequence[Part], *, watched: bool = True) -> SharedRun:
    """Start a command, and read each part's run. The first is the project that asked."""
    shared = _start(launch, parts, watched)
    return _start(launch, parts, watched) if any(r.was_outdated for r in shared.runs) else shared


def _start(launch: Launch, parts: Sequence[Part], watched: bool) -> SharedRun:
    followers = [Follower(harness, harness.watch(selection)) for harness, selection in parts]
    lead = parts[0]
    if not lead.harness.own_command:
        launch = launch._replace(step=lead.harness.plain_step(lead.selection))
    for follower in followers:
        follower.tell([])
    finished = run_watched(launch, followers if watched else ())
    overdue = next((each.pace.overdue for each in followers if each.pace.overdue), None)
    if finished.stopped and not overdue:
        finished = replace(finished, exit_code=0)  # It only waited for a change to run again.
    runs = []
    for follower, (harness, selection) in zip(followers, parts, strict=True):
        run = HarnessRun(harness.command(selection), finished, ended=False, overdue=overdue)
        if follower.watch.has_reported or not harness.own_command:
            runs.append(follower.watch.read(run._replace(lines=follower.lines)))
            if runs[-1].ended and not (overdue or finished.timed_out):
                follower.pace.keep(follower.watch.begun())
        else:
            runs.append(run._replace(ended=True, is_observed=False))
    reporting = [part.harness for part, run in zip(parts, runs, strict=True) if run.is_observed]
    shared = SharedRun(runs, finished.exit_code, reporting, not watched)
    if finished.stopped and any(run.failures for run in runs) and not overdue:
        failed = replace(finished, exit_code=1)
        return shared._replace(runs=[r._replace(finished=failed) for r in runs], exit_code=1)
    return shared


def not_installed(
    run: HarnessRun, command: OwnCommand, tree: SourceTree, changed: Set[str]
) -> str | None:
    """The programs that a command's shell could not find, unless the change may be at fault."""
    names = [name.decode(errors="replace") for name in _NOT_FOUND.findall(run.finished.stdout)]
    if not (names and run.finished.exit_code):
        return None
    for path in changed | tree.uncommitted:
        is_script = path.endswith(_SCRIPTS) or "." not in os.path.basename(path)
        calls_one = is_script and not set(names).isdisjoint(_WORD.findall(tree.text(path)))
        was_one = any(os.path.normpath(command.folder / name) == path for name in names)
        if path == command.file or calls_one or was_one:
            return None
    return f"`{run.command}` needs {some(dict.fromkeys(names))}, which is not there. Install it."
