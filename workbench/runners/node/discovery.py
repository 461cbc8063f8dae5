"""Finding the packages whose tests run under Vitest or Jest."""

import re
from pathlib import Path

from workbench.core.tool import Context
from workbench.core.untyped_data import Table, table
from workbench.proof.harness_project import HarnessProject
from workbench.proof.source_tree import SourceTree
from workbench.runners.launch import ShellStep
from workbench.runners.node.harness import JestHarness, NodeHarness, VitestHarness
from workbench.runners.node.imports import SCRIPT_SUFFIXES, looks_like_test
from workbench.runners.node.script import TestScript, own_scripts, read_manifest

_HARNESSES: dict[str, type[NodeHarness]] = {"vitest": VitestHarness, "jest": JestHarness}


def node_projects(context: Context, tree: SourceTree) -> list[HarnessProject]:
    """A package that names no runner of its own belongs to the project around it."""
    harnesses: list[NodeHarness] = []
    manifests = {
        folder: read_manifest(tree, folder) for folder in tree.folders_with("package.json")
    }
    scripts = {folder: own_scripts(manifest, folder) for folder, manifest in manifests.items()}
    for folder, manifest in manifests.items():
        around = {each.runner for each in harnesses if each.root in folder.parents}
        inner = tuple(f"{each}/" for each in manifests if folder in each.parents and scripts[each])
        files = (p for p in tree.own_files(folder) if p.endswith(SCRIPT_SUFFIXES))
        tests = [path for path in files if looks_like_test(path.removeprefix(f"{folder}/"))]
        chosen = scripts[folder]
        if not chosen and any(not path.startswith(inner) for path in tests):
            runners = (name for name in _HARNESSES if _names(tree, folder, manifest, name, around))
            chosen = [TestScript(name, ShellStep([name])) for name in runners][:1]
        for script in chosen if tests or not around else ():
            harnesses.append(_HARNESSES[script.runner](context, tree, folder))
            harnesses[-1].script = script
    for harness in harnesses:
        harness.nested = [each.root for each in harnesses if harness.root in each.root.parents]
    return [HarnessProject(harness) for harness in harnesses]


def _names(tree: SourceTree, folder: Path, manifest: Table, runner: str, around: set[str]) -> bool:
    config = re.compile(rf"{re.escape(str(folder))}/{runner}\.(config|workspace)\.\w+")
    if runner in manifest or any(map(config.fullmatch, tree.below(folder))):
        return True
    is_needed = any(runner in table(manifest, key) for key in ("dependencies", "devDependencies"))
    return is_needed and runner not in around
