"""Starting a project's own command, and once more where we may be what failed it."""

from collections.abc import Mapping

from workbench.files.digests import combined
from workbench.proof.command import OwnCommand
from workbench.proof.command_choice import last_run
from workbench.proof.harness import everything
from workbench.proof.history import ProjectHistory
from workbench.proof.selecting import NO_TESTS, Plan
from workbench.proof.shared_run import Part, SharedRun, run_parts
from workbench.proof.watching import Launch

Plans = Mapping[ProjectHistory, Plan]
"""For each project that a command may run. The first is the one that asked."""


def attempt(command: OwnCommand, launch: Launch, plans: Plans) -> tuple[SharedRun, Plans]:
    """The run that counts, and the plans that it followed."""
    last, parts = last_run(command, list(plans)), _parts(plans)
    if last and last.definition != combined([command.text]):
        last = None
    if last and last.is_unwatched:
        return run_parts(launch, parts, watched=False), plans

    shared = run_parts(launch, parts)
    first = shared.runs[0]
    if not shared.exit_code or first.overdue or first.finished.timed_out:
        return shared, plans

    is_narrowed = any(part.selection.extent != "whole" for part in parts)
    if is_narrowed and shared.reporting and not shared.has_failed_test:
        whole = Plan(everything(f"`{command.line}` failed after a part of the tests had passed"))
        plans = dict.fromkeys(plans, whole)
        return run_parts(launch, _parts(plans)), plans

    is_watched = any(part.harness.family for part in parts)
    has_pass = any(r.outcome == "passed" for e in shared.runs for r in (*e.results, *e.spared))
    has_run_a_test = has_pass or any(r.line for run in shared.runs for r in run.results)
    if is_watched and not (last or has_run_a_test):
        unwatched = run_parts(launch, parts, watched=False)
        if not unwatched.exit_code:
            # Going unwatched lasts, so rule out a first start that failed by chance.
            again = run_parts(launch, parts)
            return (unwatched if again.exit_code else again), plans
    return shared, plans


def _parts(plans: Plans) -> list[Part]:
    return [Part(history.harness, plan.selection or NO_TESTS) for history, plan in plans.items()]
