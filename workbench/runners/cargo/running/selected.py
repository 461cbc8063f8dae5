"""Running what `test` or the gate selects, where no command of the project's wraps cargo."""

from workbench.proof.harness import HarnessRun, TestSelection
from workbench.proof.history import ProjectHistory
from workbench.runners.cargo.running.bundle import (
    checks_of,
    run_bundle,
    select_affected,
    select_part,
)
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import harness_run
from workbench.runners.cargo.running.request import name_filters
from workbench.runners.cargo.running.test_step import test_commands
from workbench.runners.cargo.running.testing import TestParams, prepare, run_test_commands
from workbench.runners.cargo.workspace.layout import CrateGraph, crates_of


def run_selection(history: ProjectHistory, selection: TestSelection, timeout: float) -> HarnessRun:
    features = list(history.harness.features) or None
    params = TestParams(execute=True, timeout_seconds=timeout, features=features or "default")
    flags = list(selection.variant or ())
    params.extra_args = [each for each in flags if each != "--all-targets"]
    if names := name_filters(selection):
        params.extra_args += ["--", *names]
        # The record knows the features and the targets with which they failed.
        params.failed_only = set(selection.ids) == history.last_failures().keys() != set()
        run_test_commands(*(prepared := prepare(history, params)))
        return harness_run(prepared[0])
    job, _ = prepare(history, params)
    select(job, selection)
    if selection.extent == "affected" or checks_of(job):
        run_bundle(job, all_targets="--all-targets" in flags)
    else:
        run_test_commands(job, test_commands(job, all_targets=False, doc_tests=True))
    return harness_run(job)


def select(job: CargoJob, selection: TestSelection) -> None:
    """Narrow a job to the members of a selection."""
    if selection.variant is not None:
        select_part(job, selection.units or ())
    elif selection.extent == "affected":
        select_affected(job, changed=selection.changed)
    elif selection.files and not selection.ids:
        layout = CrateGraph(crates_of(job.metadata))
        owners = {c.name for path in selection.files if (c := layout.owner(job.before.key(path)))}
        job.select([each for each in job.packages if each.name in owners] or job.packages)
