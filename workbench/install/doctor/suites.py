"""Whether the gate is at work, and each project's tests could start. Nothing is run."""

from collections.abc import Iterator
from pathlib import Path

from workbench.core import trust
from workbench.core.config_files import PROJECT_CONFIG
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.tool import Context
from workbench.proof.project import Project
from workbench.proof.report import distinct
from workbench.runners.python.environment import missing_pytest
from workbench.runners.table import projects_at


def runners(context: Context) -> Iterator[str | Diagnostic]:
    try:
        projects = projects_at(context, context.roots.project).projects
    except ToolError as error:
        is_of_config = error.diagnostic.path == str(context.roots.project / PROJECT_CONFIG)
        if not is_of_config or "suites" in str(error):
            raise
        yield "not looked for, since the config is broken"
        return
    config, root = context.config, context.roots.project
    is_on = config.tests.completion_gate or config.cargo.completion_gate
    if not projects:
        yield "no project with tests"
        if is_on:
            yield _idle("The gate is on, but no tests were found, so it covers nothing.", root)
    elif not (is_on and trust.is_trusted(root)):
        state = "the project is not trusted" if is_on else "it is off"
        yield _idle(f"The gate runs no tests, since {state}.", root)
    for project in distinct(projects):
        yield f"{project.root}: {project.runner}, through {project.command_line()}"
        # cargo has a check of its own.
        lack = project.runner != "cargo" and (
            project.why_it_cannot_run() or _lack_of_pytest(project)
        )
        if lack:
            yield Diagnostic(Fault.TOOL_UNAVAILABLE.value, "warning", lack, str(project.root))
        elif is_on and (reason := _why_idle(project)):
            yield _idle(reason, project.root)


def _idle(reason: str, folder: Path) -> Diagnostic:
    return Diagnostic("GATE_IDLE", "warning", f"{reason} Run `workbench setup`.", str(folder))


def _why_idle(project: Project) -> str | None:
    command = project.choose_command()
    if command and not command.is_approved:
        return (
            f"The gate does not start `{command.line}`, which was not shown when you trusted this."
        )
    last = project.history.last_unnarrowed
    if last is None:
        return f"The tests of {project.root.name} have never run here, so they may not work."
    if not (last.proof.passed or any(last.passed_by_file.values())):
        return f"No test of {project.root.name} passed in the last run, so a break would not show."
    return None


def _lack_of_pytest(project: Project) -> str | None:
    """Only of a virtual environment does its folder tell all that is installed."""
    if project.runner != "pytest":
        return None
    harness = project.harness
    python = harness.toolchain().program
    environment = Path(python).parent.parent
    is_closed = "site-packages = false" in harness.tree.text(environment / "pyvenv.cfg")
    if harness.own_command or not is_closed or any(environment.glob("lib/*/site-packages/pytest")):
        return None
    return missing_pytest(harness.tree, project.root, python)
