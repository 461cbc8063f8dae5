"""What a Python project says about running its tests."""

import os
import re
from pathlib import Path

from workbench.core.untyped_data import table
from workbench.proof.source_tree import SourceTree
from workbench.runners.launch import ShellStep, make_recipe, script_steps
from workbench.runners.pytest.environment import read_toml

SETTINGS_FILES = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
_SCRIPT_TABLES = (
    ("pdm", "scripts"),
    ("poe", "tasks"),
    ("taskipy", "tasks"),
    ("rye", "scripts"),
    ("hatch", "envs", "default", "scripts"),
)


def configures_pytest(tree: SourceTree, folder: Path) -> bool:
    present = [name for name in SETTINGS_FILES if tree.lists(folder / name)]
    section = re.compile(r"^\[(tool[.:])?pytest\b", re.M)
    return any("pytest" in name or section.search(tree.text(folder / name)) for name in present)


def own_invocation(tree: SourceTree, root: Path) -> ShellStep:
    """The arguments and variables that the project's `test` script gives pytest."""
    tools = table(read_toml(tree, root / "pyproject.toml"), "tool")
    scripts = [table(tools, *keys).get("test") for keys in _SCRIPT_TABLES]
    scripts.append(table(read_toml(tree, root / "Pipfile"), "scripts").get("test"))
    for script in (*scripts, make_recipe(tree.text(root / "Makefile"))):
        text = script.get("cmd") if isinstance(script, dict) else script
        steps = (
            list(script_steps(re.sub(r"\{args:?([^}]*)\}", r"\1", text), root))
            if isinstance(text, str)
            else []
        )
        calls = [(step, end) for step in steps if (end := pytest_word(step))]
        if len(calls) == 1 and all(step.words[0] != "cd" for step in steps):
            (step, end), variables = calls[0], table(script, "env")
            return ShellStep(
                step.words[end:], {**{k: str(v) for k, v in variables.items()}, **step.env}
            )
    return ShellStep()


def pytest_word(step: ShellStep) -> int:
    """Where pytest's own arguments begin, or 0 if the command does not run it."""
    names = [os.path.basename(word) for word in step.words]
    is_elsewhere = not {"install", "add", "docker", "docker-compose", "echo"}.isdisjoint(names)
    return (
        0
        if is_elsewhere
        else next((n for n, w in enumerate(names, 1) if w in ("pytest", "py.test")), 0)
    )
