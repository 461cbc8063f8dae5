"""Every runner, and the projects that they find."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workbench.core import trust
from workbench.core.config import SuiteConfig
from workbench.core.config_files import PROJECT_CONFIG, load_config, parse_settings
from workbench.core.diagnostics import Diagnostic, Fault, ToolError, unknown_name
from workbench.core.roots import canonical
from workbench.core.tool import Context
from workbench.core.untyped_data import table
from workbench.proof.harness import Harness
from workbench.proof.harness_project import HarnessProject
from workbench.proof.runner import Project, Runner
from workbench.proof.source_tree import SourceTree
from workbench.runners.cargo.runner import cargo_projects
from workbench.runners.gotest.harness import GoHarness, go_projects
from workbench.runners.junit import JUnitHarness
from workbench.runners.node.discovery import node_projects
from workbench.runners.node.harness import JestHarness, VitestHarness
from workbench.runners.pytest.discovery import pytest_projects
from workbench.runners.pytest.harness import PytestHarness

RUNNERS: tuple[Runner, ...] = (pytest_projects, node_projects, go_projects, cargo_projects)

SUITE_HARNESSES: dict[str, Callable[[Context, SourceTree, Path, SuiteConfig], Harness]] = {
    "pytest": PytestHarness,
    "vitest": VitestHarness,
    "jest": JestHarness,
    "go": GoHarness,
    "junit": JUnitHarness,
}


class FoundProjects(NamedTuple):
    tree: SourceTree
    scope: Path
    projects: list[Project]
    """Outermost first."""
    notes: list[Diagnostic]


def projects_at(
    context: Context, path: str | Path | None, runner: str | None = None
) -> FoundProjects:
    """The projects at or below a path, and those of the innermost around it that it concerns."""
    scope = context.roots.resolve(path, own_only=True)
    tree = SourceTree(context, scope.root)
    suites, notes = _configured(context, tree)
    taken = {suite.root for suite in suites}
    found = (project for find in RUNNERS for project in find(context, tree))
    every = sorted([*suites, *(p for p in found if p.root not in taken)], key=lambda p: p.root)
    tree.project_roots.update(project.root for project in every)
    tree.remember()
    if runner:
        known = sorted({project.runner for project in every})
        if runner not in known:
            raise ToolError(Fault.INVALID_ARGUMENT, unknown_name("runner", runner, known))
        every = [project for project in every if project.runner == runner]
    around = [project for project in every if scope.path.is_relative_to(project.root)]
    around = [project for project in around if project.root == around[-1].root]
    below = [project for project in every if scope.path in project.root.parents]
    if around and around[0].root != scope.path:
        testing = [project for project in around if project.has_tests_in(str(scope.path))]
        concerned = [project for project in around if project.depends_on(str(scope.path))]
        around = testing if testing or below else concerned or around
    return FoundProjects(tree, scope.path, [*around, *below], notes)


def _configured(context: Context, tree: SourceTree) -> tuple[list[Project], list[Diagnostic]]:
    file = context.roots.project / PROJECT_CONFIG
    version = trust.version_in_force(file, trust_all=context.trust_all)
    suites, notes = context.config.tests.suites, []
    if not version.trusted and table(parse_settings(file, version.text)[0], "tests").get("suites"):
        suites = load_config(None)[0].tests.suites
        message = f"The suites in {file} do not run until you review them with `workbench trust`."
        notes.append(Diagnostic(Fault.UNTRUSTED.value, "error", message, str(file)))
    projects: dict[tuple[Path, str], Project] = {}
    for suite in suites:
        root = canonical(suite.path, file.parent)
        if not (root.is_relative_to(file.parent) and root.is_dir()):
            raise _bad_suite(file, f"the path {suite.path!r} is no folder of the project")
        if suite.runner == "junit" and not (
            suite.command and (suite.report or "{report}" in suite.command)
        ):
            raise _bad_suite(file, "a junit suite needs a command, and `report` or {report} in it")
        project = HarnessProject(SUITE_HARNESSES[suite.runner](context, tree, root, suite))
        if projects.setdefault((root, project.runner), project) is not project:
            raise _bad_suite(file, f"two suites in {suite.path!r} need a `name` each")
    return list(projects.values()), notes


def _bad_suite(file: Path, problem: str) -> ToolError:
    message = f"{file}: in tests.suites, {problem}. Correct it, and run `workbench trust`."
    return ToolError(Fault.INVALID_CONFIG, message, path=str(file))
