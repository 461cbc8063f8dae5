"""Finding the Python projects that have tests, and the runner that each one uses."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from workbench.core.tool import Context
from workbench.languages.python.manifests import PYTEST_SETTINGS, configures_pytest, declares
from workbench.languages.python.suites import PYTESTS_FILE, PythonTestReader, declares_tests
from workbench.proof.command import OwnCommand
from workbench.proof.harness import Harness
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.tasks import tasks_in
from workbench.runners.python.environment import environment_of, installed
from workbench.runners.python.harness import (
    DjangoHarness,
    PytestHarness,
    PythonHarness,
    UnittestHarness,
)

SUITE_HARNESSES: dict[str, type[Harness]] = {
    "pytest": PytestHarness,
    "unittest": UnittestHarness,
    "django": DjangoHarness,
}
_OWN_FILES = (*PYTEST_SETTINGS, "setup.py", "requirements.txt", "Pipfile", "pixi.toml")


def python_projects(context: Context, tree: SourceTree) -> list[Harness]:
    """A test file belongs to the nearest folder with a manifest, or else to the top."""
    sites = [f for f in tree.folders_with("manage.py") if _is_django_site(tree, f)]
    # Those that the tests keep beside them belong to the project around.
    folders = {
        f
        for f in (tree.root, *tree.folders_with(*_OWN_FILES), *sites)
        if f == tree.root or f.name not in ("test", "tests") or configures_pytest(tree.manifests, f)
    }
    tests: dict[Path, list[str]] = {}
    for path in tree.own_files(tree.root):
        if PythonTestReader.is_test_file(tree.key(path), partial(tree.read, path)):
            owner = next(folder for folder in Path(path).parents if folder in folders)
            if owner in tests or declares_tests(tree.read(path)):
                tests.setdefault(owner, []).append(path)
    # Settings without tests of their own may only serve the projects below them.
    configured = {folder for folder in folders if configures_pytest(tree.manifests, folder)}
    roots = {*tests, *(f for f in configured if not any(f in root.parents for root in tests))}
    harnesses: list[Harness] = []
    for root in sorted(roots):
        kind = DjangoHarness if root in sites else _runner_of(tree, root, tests.get(root, []))
        harnesses.append(kind(context, tree, root))
    return harnesses


def around(harnesses: Sequence[Harness], command: OwnCommand) -> Harness | None:
    """A project for a workspace's command, where one start of a runner may cover many members."""
    inner = [h for h in harnesses if isinstance(h, PythonHarness) and command in h.candidates]
    if not (inner and command.mentions(PythonHarness.program_words)):
        return None
    harness = type(inner[0])(inner[0].context, inner[0].tree, command.folder)
    harness.nested, harness.candidates = [each.root for each in inner], [command]
    harness.stands_for_command = True
    return harness


def _is_django_site(tree: SourceTree, folder: Path) -> bool:
    """One whose tests run through manage.py. pytest can only run them with its Django plugin."""
    if "django" not in tree.text(folder / "manage.py"):
        return False
    if re.search(r"manage\.py +test", task := _test_task(tree, folder)):
        return True
    is_set_up = any(configures_pytest(tree.manifests, each) for each in tree.upwards(folder))
    return not (is_set_up or "pytest" in task or _declares(tree, folder, "pytest-django"))


def _runner_of(tree: SourceTree, root: Path, tests: Sequence[str]) -> type[PythonHarness]:
    task = _test_task(tree, root)
    if "unittest" in task and "pytest" not in task:
        return UnittestHarness
    if (
        "pytest" in task
        or configures_pytest(tree.manifests, root)
        or _declares(tree, root, "pytest")
    ):
        return PytestHarness
    environment = environment_of(tree, root)
    if environment and installed(environment, "pytest") and any(map(PYTESTS_FILE.search, tests)):
        return PytestHarness
    needs_pytest = (re.search(rb"(?m)^(async )?def test|pytest", tree.read(path)) for path in tests)
    is_unittest = not any(needs_pytest) and any(b"unittest" in tree.read(path) for path in tests)
    return UnittestHarness if is_unittest else PytestHarness


def _test_task(tree: SourceTree, folder: Path) -> str:
    texts = (text for each in tasks_in(tree, folder) for text in each.reached_from("test").values())
    return "\n".join(texts)


def _declares(tree: SourceTree, root: Path, package: str) -> bool:
    """Whether a manifest in or around a project names a package."""
    files = (p for f in tree.upwards(root) for p in (*f.glob("*"), *f.glob("requirements/*")))
    return declares(tree.manifests, files, package)
