"""Whether each project's test runner could start. Nothing of the project is run."""

from collections.abc import Iterator
from pathlib import Path

from workbench.core.config_files import PROJECT_CONFIG
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.tool import Context
from workbench.install.doctor.deadline import CHECK_TIMEOUT_SECONDS, within_deadline
from workbench.proof.harness_project import HarnessProject
from workbench.proof.runner import Project
from workbench.runners.python.environment import missing_pytest
from workbench.runners.table import projects_at


def runners(context: Context) -> Iterator[str | Diagnostic]:
    found = within_deadline(context, lambda bounded: list(_examined(bounded)))
    if found is None:
        message = f"No tests were found in {CHECK_TIMEOUT_SECONDS} s. Run this in one project."
        yield Diagnostic("TIMEOUT", "warning", message)
    else:
        yield from found or ["no project with tests"]


def _examined(context: Context) -> Iterator[str | Diagnostic]:
    # cargo has a check of its own.
    try:
        projects = projects_at(context, context.roots.project).projects
    except ToolError as error:
        if error.diagnostic.path != str(context.roots.project / PROJECT_CONFIG) or "suites" in str(
            error
        ):
            raise
        yield "not looked for, since the config is broken"
        return
    for project in (each for each in projects if each.runner != "cargo"):
        yield f"{project.root}: {project.runner}"
        if lack := project.why_it_cannot_run() or _lack_of_pytest(project):
            yield Diagnostic(Fault.TOOL_UNAVAILABLE.value, "warning", lack, str(project.root))


def _lack_of_pytest(project: Project) -> str | None:
    """Only of a virtual environment does its folder tell all that is installed."""
    if not (isinstance(project, HarnessProject) and project.runner == "pytest"):
        return None
    harness = project.harness
    python = harness.toolchain().program
    environment = Path(python).parent.parent
    is_closed = "site-packages = false" in harness.tree.text(environment / "pyvenv.cfg")
    if harness.own_command or not is_closed or any(environment.glob("lib/*/site-packages/pytest")):
        return None
    return missing_pytest(harness.tree, project.root, python)
