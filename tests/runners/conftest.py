import os

import pytest

from tests.runners.projects import RUNNERS
from tests.turns.support import Turns


@pytest.fixture(autouse=True)
def plain_runners(monkeypatch):
    """As on a developer's machine. CI would make Vitest and Jest stricter by themselves."""
    for name in list(os.environ):
        if name.startswith(("PYTEST_", "PYTHON", "UV_", "POETRY_", "COV_")) or name in (
            "VIRTUAL_ENV",
            "CONDA_PREFIX",
            "GOFLAGS",
            "CI",
            "GITHUB_ACTIONS",
        ):
            monkeypatch.delenv(name)
    # Loading xdist and pytest-cov is a third of a small run.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("GOCACHE", str(RUNNERS / "go-build"))
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("CGO_ENABLED", "0")


@pytest.fixture
def installed_plugins(plain_runners, monkeypatch):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")


@pytest.fixture
def turns(project, workbench):
    return Turns(workbench, project)
