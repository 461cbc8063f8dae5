"""Finding the packages whose tests run under Vitest, Jest, mocha or `node --test`."""

import re
from collections.abc import Sequence, Set
from pathlib import Path

from workbench.core.tool import Context
from workbench.core.untyped_data import Table, table
from workbench.languages.javascript.suites import is_test_file
from workbench.proof.harness import Harness
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.package_scripts import manifest_fault, read_manifest
from workbench.runners.commands.tasks import package_tasks
from workbench.runners.node.harness import (
    JestHarness,
    MochaHarness,
    NodeTestHarness,
    VitestHarness,
)
from workbench.runners.node.imports import SCRIPT_SUFFIXES

SUITE_HARNESSES: dict[str, type[Harness]] = {
    each.runner: each for each in (VitestHarness, JestHarness, MochaHarness, NodeTestHarness)
}

_RUNNER_CALL = re.compile(
    r"(?<![\w.:-])(?:(?P<vitest>vitest(?:\.mjs)?)|(?P<mocha>(?:_|ts-)?mocha(?:\.js)?)"
    r"|(?P<jest>jest(?:\.js)?|(?:react-scripts|craco|react-app-rewired) test)"
    r"|(?P<node>--test))(?![\w.:/-])"
)
_DELEGATES = re.compile(r"\b(turbo|lerna|nx|lage|workspaces?)\b|\s(-r|-ws|--recursive|--filter)\b")


def node_projects(context: Context, tree: SourceTree) -> list[Harness]:
    """A package that names no runner of its own belongs to the project around it."""
    harnesses: list[Harness] = []
    manifests = {each: read_manifest(tree, each) for each in tree.folders_with("package.json")}
    scripts = {folder: _test_script(tree, folder) for folder in manifests}
    for folder, manifest in manifests.items():
        around = {each.runner for each in harnesses if each.root in folder.parents}
        inner = tuple(f"{each}/" for each in manifests if folder in each.parents and scripts[each])
        files = (p for p in tree.own_files(folder) if p.endswith(SCRIPT_SUFFIXES))
        tests = [path for path in files if is_test_file(path.removeprefix(f"{folder}/"))]
        own_tests = [path for path in tests if not path.startswith(inner)]
        call = _RUNNER_CALL.search(scripts[folder])
        runner = call.lastgroup if call and (tests or not around) else None
        if not call and own_tests and not (inner and _DELEGATES.search(scripts[folder])):
            runner = _implied_runner(tree, folder, manifest, own_tests, around)
        if runner:
            harnesses.append(SUITE_HARNESSES[runner](context, tree, folder))
    return harnesses


def _test_script(tree: SourceTree, folder: Path) -> str:
    """The text of the `test` script, followed by that of each script which it may start."""
    scripts = package_tasks(tree, folder)
    return scripts.text_from("test") if scripts.has("test") else ""


def _implied_runner(
    tree: SourceTree, folder: Path, manifest: Table, tests: Sequence[str], around: Set[str]
) -> str | None:
    """The runner that a package's settings, dependencies or tests point to."""
    if manifest_fault(tree, folder):
        # The harness only has to say what is wrong.
        call = _RUNNER_CALL.search(tree.text(folder / "package.json"))
        return call.lastgroup if call else "node"
    names = " ".join(path.name for path in folder.iterdir())
    needed = {*table(manifest, "dependencies"), *table(manifest, "devDependencies")} - around
    for runner in ("vitest", "jest", "mocha"):
        has_config = re.search(rf"(^| )({runner}\.(config|workspace)|\.{runner}rc)\.", names)
        if runner in manifest or has_config or runner in needed:
            return runner
    is_unclaimed = not around and not _test_script(tree, folder)
    return "node" if is_unclaimed and any(b"node:test" in tree.read(p) for p in tests) else None
