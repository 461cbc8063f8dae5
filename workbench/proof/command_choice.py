"""Which of a project's commands runs its tests.

A command further out, such as a workspace's, comes first: it may build and set up what the tests
need. Only a run shows which projects it starts, so the records decide.
"""

import re
from collections.abc import Sequence

from workbench.proof.command import OwnCommand
from workbench.proof.history import ProjectHistory
from workbench.proof.records import HarnessRecord

_CONTAINER = re.compile(r"(?i)(docker|podman|compose|kubectl)\b.* (run|exec) ")


def chosen_command(
    own: ProjectHistory, every: Sequence[ProjectHistory], scope: str | None
) -> OwnCommand | None:
    """Choose the first command not known to leave the project out. None is the plain runner.

    A caller who names a folder gets a command from further out only if that folder has none.
    """
    candidates = own.harness.candidates
    for command in candidates:
        is_last_resort = command is candidates[-1] and not own.harness.has_plain_script
        if not is_last_resort and scope and not command.folder.is_relative_to(scope):
            continue
        if not _leaves_out(command, own, last_run(command, every), is_last_resort):
            return command
    return None


def last_run(command: OwnCommand, every: Sequence[ProjectHistory]) -> HarnessRecord | None:
    """The newest record of a run of this command that tried to reach every project."""
    members = (each for each in every if command in each.harness.candidates)
    runs = (run for each in members for run in each.runs if run.record.command == command.key)
    newest = max(
        (run for run in runs if run.record.extent != "partial"), key=lambda r: r.id, default=None
    )
    return newest.record if newest else None


def _leaves_out(
    command: OwnCommand, own: ProjectHistory, last: HarnessRecord | None, is_last_resort: bool
) -> bool:
    harness = own.harness
    if last is None or harness.stands_for_command or own.has_reported_under(command):
        return False
    if last.exit_code and command.mentions(harness.program_words):
        return False  # It may have failed on its way there, as in a build step.
    # It may start the project where nothing can report, as in a container. The plain runner would
    # then lack what the command sets up.
    is_same_folder = harness.root == command.folder
    words = [*(harness.program_words if is_same_folder or is_last_resort else ())]
    words += [] if is_same_folder else [harness.root.name]
    is_hidden = command.mentions(words) or (is_same_folder and _CONTAINER.search(command.text))
    if harness.family not in last.reporting and is_hidden:
        return False
    return not is_last_resort or bool(last.reporting and not last.exit_code)
