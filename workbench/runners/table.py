"""Every runner, and the projects that they find."""

import copy
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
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
from workbench.proof.project import Project
from workbench.proof.run_lock import one_run_at_a_time
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.own import TestTask, offer, suite_command, test_tasks
from workbench.runners.exit_code import ExitCodeHarness
from workbench.runners.python import discovery as python
from workbench.runners.python.environment import python_toolchain

_NOT_PROJECTS = {"test", "tests", "doc", "docs", "example", "examples"}


class FoundProjects(NamedTuple):
    tree: SourceTree
    scope: Path
    projects: list[Project]
    """Outermost first."""
    notes: list[Diagnostic]
    tasks: list[TestTask]
    """The `test` scripts and tasks of the whole tree that are in use."""


def projects_at(
    context: Context, path: str | Path | None, runner: str | None = None
) -> FoundProjects:
    """The projects at or below a path, and those of the innermost around it that it concerns."""
    scope = context.roots.resolve(path, own_only=True)
    tree = SourceTree(context, scope.root)
    suites, notes = _configured(context)
    every, tasks = _projects(context, tree, suites)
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
    return FoundProjects(tree, scope.path, [*around, *below], notes, tasks)


@contextmanager
def projects_to_run(
    context: Context,
    path: str | Path | None,
    runner: str | None = None,
    concerning: Set[str] | None = None,
) -> Iterator[FoundProjects]:
    """As `projects_at`, while no other process runs the tests of those that concern some files."""
    found = projects_at(context, path, runner)
    wanted = [p for p in found.projects if concerning is None or any(map(p.depends_on, concerning))]
    commands = (c for p in wanted for c in p.harness.candidates)
    folders = {
        *(project.harness.root for project in wanted),
        *(command.folder for command in commands),
    }
    with one_run_at_a_time(context, folders) as has_waited:
        yield projects_at(context, path, runner) if has_waited else found


def _harnesses(context: Context, tree: SourceTree) -> Iterator[Harness]:
    """Ask each runner for its projects. Loading one takes time, so its manifest must be there."""
    yield from python.python_projects(context, tree)
    if tree.folders_with("package.json"):
        from workbench.runners.node.discovery import node_projects

        yield from node_projects(context, tree)
    if tree.folders_with("go.mod"):
        from workbench.runners.gotest.harness import go_projects

        yield from go_projects(context, tree)
    if tree.folders_with("Cargo.toml"):
        from workbench.runners.cargo.harness import cargo_projects

        yield from cargo_projects(context, tree)


def _projects(
    context: Context, tree: SourceTree, suites: Sequence[tuple[Path, SuiteConfig]]
) -> tuple[list[Project], list[TestTask]]:
    found = list(_harnesses(context, tree))
    for harness in found:
        kin = (each.root for each in found if each.family == harness.family)
        harness.nested = [root for root in kin if harness.root in root.parents]
    taken = {root for root, _ in suites}
    harnesses = [each for each in found if each.root not in taken]
    configured: list[Harness] = []
    for root, suite in suites:
        configured += _of_suite(context, tree, root, suite, found)
    replaced = {root for root, suite in suites if suite.command}
    tasks = test_tasks(context, tree, {each.root for each in (*found, *configured)})
    tasks = [each for each in tasks if each.command.folder not in replaced]
    for harness in (*harnesses, *(each for each in configured if not each.suite.command)):
        offer(harness, tasks)
        outer = (c for each in configured for c in each.candidates if c.is_suite)
        around = {c.key: c for c in outer if c.folder in harness.root.parents}
        harness.candidates = [*around.values(), *harness.candidates]
    harnesses += configured
    for task in tasks:
        command = task.command
        if not task.is_plain and _needs_own_project(task, harnesses, tree):
            harnesses.append(
                python.around(harnesses, command) or ExitCodeHarness(context, tree, command)
            )
    projects = [Project(each, tree.root) for each in harnesses]
    for project in projects:
        project.peers = projects
    used = {command.file for each in harnesses for command in each.candidates}
    in_use = [each for each in tasks if each.is_plain or each.command.file in used]
    return sorted(projects, key=lambda each: each.root), in_use


def _needs_own_project(task: TestTask, harnesses: Sequence[Harness], tree: SourceTree) -> bool:
    """Whether no other project answers for the exit code of a folder's task."""
    folder = task.command.folder
    if not _NOT_PROJECTS.isdisjoint(folder.relative_to(tree.root).parts):
        return False
    answered = {c.folder for each in harnesses for c in each.candidates if c.folder == each.root}
    if not answered.isdisjoint(folder.parents):
        return False
    # A task that appeared after `trust` must not cut its folder out of the project around it.
    if not task.command.is_approved and any(each.root in folder.parents for each in harnesses):
        return False
    here = [each for each in harnesses if each.root == folder]
    # Another language's script beside a project, such as a front end's, has tests of its own.
    is_foreign = task.family and not any(
        each.family in ("", task.family) or task.command in each.candidates for each in here
    )
    return not here or bool(is_foreign)


def _of_suite(
    context: Context, tree: SourceTree, root: Path, suite: SuiteConfig, found: Sequence[Harness]
) -> list[Harness]:
    from workbench.runners.gotest.harness import GoHarness
    from workbench.runners.junit import JUnitHarness
    from workbench.runners.node import discovery as node

    if suite.runner == "junit" and (suite.report or "{report}" in suite.command):
        return [JUnitHarness(context, tree, root, suite)]
    if suite.runner != "junit":
        by_name = python.SUITE_HARNESSES | node.SUITE_HARNESSES | {"go": GoHarness}
        harnesses = [by_name[suite.runner](context, tree, root, suite)]
    else:
        harnesses = [copy.copy(each) for each in found if each.root == root]
        for each in harnesses:
            label = f"{suite.name} {each.runner}" if harnesses[1:] else suite.name
            each.suite, each.runner = suite, label if suite.name else each.runner
    if not suite.command.strip():
        return harnesses
    command = suite_command(tree, root, suite, context.roots.project / PROJECT_CONFIG)
    for harness in harnesses:
        harness.candidates = [command]
    return harnesses or [ExitCodeHarness(context, tree, command, suite)]


def _configured(context: Context) -> tuple[list[tuple[Path, SuiteConfig]], list[Diagnostic]]:
    file = context.roots.project / PROJECT_CONFIG
    version = trust.version_in_force(file, trust_all=context.trust_all)
    suites, notes = context.config.tests.suites, []
    if not version.trusted and table(parse_settings(file, version.text)[0], "tests").get("suites"):
        suites = load_config(None)[0].tests.suites
        message = f"The suites in {file} do not run until you review them with `workbench trust`."
        notes.append(Diagnostic(Fault.UNTRUSTED.value, "error", message, str(file)))
    placed: dict[tuple[Path, str], SuiteConfig] = {}
    for suite in suites:
        root = canonical(suite.path, file.parent)
        if not (root.is_relative_to(file.parent) and root.is_dir()):
            raise _bad_suite(file, f"the path {suite.path!r} is no folder of the project")
        if suite.runner == "junit" and not suite.command.strip():
            raise _bad_suite(file, "a suite needs a command or a runner")
        if placed.setdefault((root, suite.name or suite.runner), suite) is not suite:
            raise _bad_suite(file, f"two suites in {suite.path!r} need a `name` each")
    return [(root, suite) for (root, _), suite in placed.items()], notes


def _bad_suite(file: Path, problem: str) -> ToolError:
    message = f"{file}: in tests.suites, {problem}. Correct it, and run `workbench trust`."
    return ToolError(Fault.INVALID_CONFIG, message, path=str(file))


def python_package_folders(tree: SourceTree, folder: Path) -> list[Path]:
    """Where the Python that tests a folder has its packages installed."""
    python = python_toolchain(tree, folder).program
    return list(Path(python).parent.parent.glob("lib/python*/*-packages")) if python else []
