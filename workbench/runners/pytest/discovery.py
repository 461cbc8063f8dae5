"""Finding the Python projects that have tests."""

import re
from pathlib import Path

from workbench.core.tool import Context
from workbench.proof.harness_project import HarnessProject
from workbench.proof.source_tree import SourceTree
from workbench.runners.pytest.census import declares_tests
from workbench.runners.pytest.harness import PytestHarness
from workbench.runners.pytest.settings import SETTINGS_FILES, configures_pytest

_TEST_FILE = re.compile(r".*/(test_[^/]*|[^/]*_test|tests?/.*)\.py")


def pytest_projects(context: Context, tree: SourceTree) -> list[HarnessProject]:
    """A test file belongs to the nearest folder with a manifest, or else to the top."""
    folders = {
        tree.root,
        *tree.folders_with(*SETTINGS_FILES, "setup.py", "requirements.txt", "Pipfile"),
    }
    # Those that the tests keep beside them belong to the project around.
    folders = {
        f
        for f in folders
        if f == tree.root or f.name not in ("test", "tests") or configures_pytest(tree, f)
    }
    roots: set[Path] = set()
    for path in tree.own_files(tree.root):
        if _TEST_FILE.fullmatch(f"/{tree.key(path)}"):
            owner = next(folder for folder in Path(path).parents if folder in folders)
            if owner not in roots and declares_tests(tree.read(path)):
                roots.add(owner)
    # Settings without tests of their own may only serve the projects below them.
    configured = {folder for folder in folders if configures_pytest(tree, folder)}
    roots |= {f for f in configured if not any(f in root.parents for root in roots)}
    harnesses = [PytestHarness(context, tree, root) for root in sorted(roots)]
    for harness in harnesses:
        harness.nested = [root for root in roots if harness.root in root.parents]
    return [HarnessProject(harness) for harness in harnesses]
