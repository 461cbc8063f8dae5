"""The measuring scripts run rarely, so a move in the source could break them unseen."""

import ast
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
SCRIPTS = sorted([*TESTS.glob("benchmarks/*.py"), *TESTS.glob("oracles/*.py")])


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_all_that_a_script_imports_from_the_project_exists(script):
    imports = (n for n in ast.walk(ast.parse(script.read_bytes())) if isinstance(n, ast.ImportFrom))
    for statement in imports:
        if statement.module.startswith(("workbench", "tests")):
            module = import_module(statement.module)
            for name in (each.name for each in statement.names):
                assert hasattr(module, name) or find_spec(f"{statement.module}.{name}")
