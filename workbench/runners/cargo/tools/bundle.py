"""`rust_validation_bundle`: lockfile, check, test, scope and the declared checks."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from workbench.core.rendering import Line
from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.runners.cargo.harness import workspace_to_run
from workbench.runners.cargo.results import TestReport
from workbench.runners.cargo.running.bundle import (
    TIMEOUT_SECONDS,
    bundle_commands,
    run_bundle,
    select_affected,
)
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import conclude, preview
from workbench.runners.cargo.running.request import RunParams
from workbench.runners.cargo.tools.shared import cargo_tool, render_members, render_steps


class BundleParams(RunParams, kw_only=True):
    quality: bool = True
    affected: Annotated[bool, Meta(description="Only crates that the changes affect.")] = False


def _validate(context: Context, params: BundleParams) -> Response[TestReport]:
    with workspace_to_run(context, params.path, params.execute) as history:
        job = CargoJob(history, params, TIMEOUT_SECONDS)
        if params.affected:
            select_affected(job, params.targets)
        if not params.execute:
            return preview(job, bundle_commands(job, quality=params.quality), TestReport)
        run_bundle(job, quality=params.quality)
        return conclude(job, "rust_validation_bundle", TestReport)


def _render(report: TestReport) -> Iterator[Line]:
    yield from render_steps(report)
    yield from render_members(report)


BUNDLE = cargo_tool(
    "rust_validation_bundle",
    "Prefer `test`, unless you also need cargo's lockfile, check and declared clippy/fmt.",
    BundleParams,
    TestReport,
    _validate,
    _render,
    builds=True,
)
