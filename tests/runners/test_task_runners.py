"""Each Python task runner starts the tests itself, with the variables that it sets."""

import os

import pytest

from tests.runners.projects import RUNNERS, counts, installed, run, write_all

pytestmark = pytest.mark.tasks

PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
TEST = "import os\ndef test_mode(): assert os.environ['MODE'] == 'test'\ndef test_other(): pass\n"
TASKS = {
    "just test": {
        "justfile": "set dotenv-load\n\n[group('a')]\n@test *args='':\n  pytest {{args}}\n"
    },
    "pdm run test": {
        "pyproject.toml": PROJECT
        + '[tool.pdm.scripts]\ntest = { cmd = ["pytest", "-q"], env_file = ".env" }\n'
    },
    "poe test": {
        "pyproject.toml": PROJECT
        + '[tool.poe.tasks]\ntest = { cmd = "pytest ${PWD}", envfile = ".env" }\n'
    },
    "hatch run test": {
        "hatch.toml": '[envs.default]\npath = ".venv"\ndetached = true\n'
        'env-vars = { MODE = "test" }\nscripts = { test = "pytest {args:.}" }\n'
    },
    "pipenv run test": {"Pipfile": '[scripts]\ntest = "pytest"\n'},
    "pixi run test": {
        "pixi.toml": "[workspace]\nchannels = []\n"
        'platforms = ["linux-64", "linux-aarch64", "osx-arm64"]\n'
        '[tasks]\ntest = { cmd = "pytest", env = { MODE = "test" } }\n'
    },
    "make test": {
        "Makefile": "test:\n\ttox\n",
        "tox.ini": "[testenv]\nskip_install = true\nallowlist_externals = pytest\n"
        "setenv = MODE = test\ncommands = pytest\n",
    },
}


@pytest.mark.parametrize("command", TASKS)
def test_the_task_runs_whole_and_is_watched(command, project, workbench, monkeypatch):
    tools = installed("tasks", "venv/bin")
    pixi = installed("pixi", "bin") if "pixi" in command else tools
    monkeypatch.setenv("PATH", os.pathsep.join([str(tools), str(pixi), os.environ["PATH"]]))
    monkeypatch.setenv("PDM_CHECK_UPDATE", "false")
    write_all(project, {"test_a.py": TEST, ".env": "MODE=test\n", **TASKS[command]})
    project.write(".gitignore", ".venv\n.pixi\n.pdm-python\n*.lock\n")
    (project.root / ".venv").symlink_to(RUNNERS / "tasks/venv")
    response = run(workbench)
    assert (response.commands, counts(response)) == ([command], (2, 0, 0)), response.diagnostics
    assert response.data.verdict == "proven"
