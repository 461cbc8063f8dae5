"""Running a job's commands, and the verdict on each run."""

import os
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.checking.hooks import placeholders as shell
from workbench.checking.hooks.jobs import HookJob
from workbench.core import process, trust
from workbench.core.diagnostics import ToolError
from workbench.core.tool import Context, Progress
from workbench.core.worktrees import main_checkout
from workbench.journal.records import HookRun

MAX_OUTPUT_BYTES = 16 * 1024
# The whole script is one argument to the shell, and Linux allows 128 KiB for that.
MAX_BATCH_BYTES = 50_000

_PROGRAM_FOLDERS = (".venv/bin", "node_modules/.bin")
_RUNS_CODE = re.compile(r"test|jest|mocha|python|node ")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")


class _Step(NamedTuple):
    template: str
    files: list[str]
    """What the run answers for."""
    listed: list[str]
    """Its `{files}`."""


def run_jobs(
    context: Context, jobs: Mapping[HookJob, Sequence[Path]], apart: Collection[Path] = ()
) -> Iterator[HookRun]:
    """Every step runs, whatever the others gave. Files in `apart` get a `{files}` of their own."""
    for job, files in jobs.items():
        for template in job.commands:
            for step in _steps(job, template, files, apart):
                yield _run(context, job, step)


def _steps(
    job: HookJob, template: str, files: Sequence[Path], apart: Collection[Path]
) -> Iterator[_Step]:
    used = shell.placeholders(template)
    if "file" not in used and "files" not in used:
        # A deletion, too, can break what a project-wide tool checks.
        if os.path.isdir(job.folder):
            yield _Step(template, list(map(str, files)), [])
        return
    for set_apart in (False, True):
        present = [str(f) for f in files if (f in apart) == set_apart and os.path.isfile(f)]
        for batch in process.argument_batches(
            present, MAX_BATCH_BYTES // (used.count("files") or 1)
        ):
            if "file" in used:
                yield from (_Step(template, [file], batch) for file in batch)
            else:
                yield _Step(template, batch, batch)


def _run(context: Context, job: HookJob, step: _Step) -> HookRun:
    values = {"file": step.files[:1], "files": step.listed, "projectRoot": [str(job.folder)]}
    command = shell.fill(step.template, values, str(job.project))
    setting = "on_edit_timeout_seconds" if job.hook == "onEdit" else "on_stop_timeout_seconds"
    timeout: float = getattr(context.config.hooks, setting)
    if job.hook == "onStop":
        context.progress(Progress(step.template))
    started = time.time()
    status: Literal["passed", "failed", "timeout"] = "failed"
    exit_code = None
    try:
        finished = process.run(
            ["/bin/sh", "-c", "--", command.script],
            cwd=job.folder,
            env={
                **context.variables,
                "PATH": _search_path(context, job, step.template),
                "PWD": str(job.folder),
                **command.environment,
            },
            timeout=timeout,
            cancel=context.cancel,
            merge_stderr=True,
            capture_limit=MAX_OUTPUT_BYTES,
            dies_with_us=True,
        )
    except ToolError as error:
        output = str(error)
    else:
        output = _COLOUR_CODE.sub("", finished.stdout.decode(errors="replace"))
        if finished.timed_out:
            status = "timeout"
            output += f"\n[Killed after {timeout:g} s. The limit is hooks.{setting}.]"
        else:
            status, exit_code = "failed" if finished.exit_code else "passed", finished.exit_code
    return HookRun(
        hook=job.hook,
        command=command.shown,
        cwd=str(job.folder),
        config=str(job.config),
        files=step.files,
        status=status,
        exit_code=exit_code,
        output=output,
        duration_ms=round((time.time() - started) * 1000),
        started=started,
        template=step.template,
    )


def _search_path(context: Context, job: HookJob, command: str) -> str:
    """As in npm scripts, a package's own programs come first, then those installed above it.

    Those of a project that was never trusted come last, so that none replaces one of the user's.
    """
    above = [folder for folder in job.folder.parents if folder.is_relative_to(job.project)]
    folders = list(dict.fromkeys([job.folder, *above, job.project]))
    # A new worktree borrows the main checkout's linters. Its tests would run that checkout's code.
    if not _RUNS_CODE.search(command):
        folders += filter(None, map(main_checkout, list(folders)))
    local = [str(folder / name) for folder in folders for name in _PROGRAM_FOLDERS]
    usable = [each for each in local if os.pathsep not in each and os.path.isdir(each)]
    if usable and not (context.trust_all or trust.is_trusted(job.folder)):
        return os.pathsep.join([*os.get_exec_path(), *usable])
    return os.pathsep.join([*usable, *os.get_exec_path()])
