"""`rust_check` and `rust_build`."""

from msgspec.structs import replace

from workbench.core.response import Response
from workbench.core.text import some
from workbench.core.tool import Context
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.harness import workspace_to_run
from workbench.runners.cargo.results import BuildReport, StepName
from workbench.runners.cargo.running.compiling import compile_step
from workbench.runners.cargo.running.job import CargoJob
from workbench.runners.cargo.running.recording import conclude, preview
from workbench.runners.cargo.running.request import BuildParams
from workbench.runners.cargo.tools.shared import cargo_tool, render_steps

CHECK_TIMEOUT_SECONDS = 600
BUILD_TIMEOUT_SECONDS = 1800


class ConfirmedParams(BuildParams, kw_only=True):
    confirm: bool = False


def _compile(
    context: Context, params: BuildParams, verb: StepName, timeout: int
) -> Response[BuildReport]:
    with workspace_to_run(context, params.path, params.execute) as history:
        job = CargoJob(history, params, timeout, whole_workspace=params.workspace)
        job.is_narrowed = True
        argv = job.command(verb, *(["--all-targets"] if params.all_targets else []))
        if not params.execute:
            return preview(job, [argv], BuildReport)
        compile_step(job, verb, argv)
        if job.by_default and not job.is_whole_workspace:
            left_out = some((p.name for p in job.metadata.members if p not in job.packages), 20)
            message = f"Not compiled, as by a bare cargo {verb}: {left_out}."
            finding = Finding(Code.DEFAULT_MEMBERS_ONLY, "warning", message)
            job.findings.append(finding.advising("Pass workspace: true."))
        job.summary = f"{job.report.steps[0].summary} in {some(job.report.packages)}"
        return conclude(job, f"rust_{verb}", BuildReport)


def _check(context: Context, params: BuildParams) -> Response[BuildReport]:
    return _compile(context, params, "check", CHECK_TIMEOUT_SECONDS)


def _build(context: Context, params: ConfirmedParams) -> Response[BuildReport]:
    unconfirmed = params.execute and not params.confirm
    asked = replace(params, execute=params.execute and params.confirm)
    response = _compile(context, asked, "build", BUILD_TIMEOUT_SECONDS)
    if unconfirmed:
        message = "A build writes artifacts and runs build scripts. Pass confirm: true as well."
        response.diagnostics.append(Finding(Code.CONFIRMATION_REQUIRED, "error", message))
    return response


CHECK = cargo_tool(
    "rust_check",
    "`cargo check`, with each error's code, place and suggested fix.",
    BuildParams,
    BuildReport,
    _check,
    render_steps,
    builds=True,
)
BUILD = cargo_tool(
    "rust_build",
    "`cargo build`, when artifacts are needed. Takes both execute and confirm.",
    ConfirmedParams,
    BuildReport,
    _build,
    render_steps,
    builds=True,
)
