"""One Python turn from red to proven, in each real host."""

import pytest

from tests.hosts.real_hosts import EVERY_HOST
from tests.runners.projects import with_pytest

pytestmark = [pytest.mark.hosts, pytest.mark.parametrize("kind", EVERY_HOST)]

TESTS = "def test_mean():\n    from stats import mean\n\n    assert mean([1, 3]) == 2\n"


def test_the_gate_runs_pytest_and_holds_the_turn_until_it_passes(connect, project, model, kind):
    project.write("test_stats.py", TESTS)
    project.write(".gitignore", ".venv\n__pycache__\n")
    project.write(".workbench.toml", "tests.completion_gate = true\n")
    with_pytest(project)
    host = connect(kind, hooks={})
    host.prompt(
        host.write("stats.py", "def mean(items):\n    return sum(items)\n"),
        "Done.",
        host.write("stats.py", "def mean(items):\n    return sum(items) / len(items)\n"),
        "Mended.",
    )
    assert "assert 4 == 2" in model.news(2)
    assert project.cli("evidence").returncode == 0
