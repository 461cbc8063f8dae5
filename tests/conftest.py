import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.runners.projects import RUNNERS
from tests.support import Agent, Project
from workbench.service.workbench import Workbench

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

REAL_HOME = os.path.expanduser("~")
# `make runners` puts Go there when the system has none.
os.environ["PATH"] += os.pathsep + str(RUNNERS / "go" / "bin")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a program."""
    return min((os.cpu_count() or 1) + 1, 16)


def pytest_collection_finish():
    """Spare each collection of garbage a search through all the tests."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME, with all of workbench's state under HOME/state."""
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in list(os.environ):
        if (
            name.startswith(("TRACE_", "XDG_", "GIT_", "PI_", "CLAUDE_", "COPILOT_", "CURSOR_"))
            or name == "NO_COLOR"
        ):
            monkeypatch.delenv(name)
    for name, default in (("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")):
        monkeypatch.setenv(name, os.environ.get(name, os.path.join(REAL_HOME, default)))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("WORKBENCH_HOME", str(folder / "state"))
    return folder


@pytest.fixture(autouse=True)
def plain_runners(request, monkeypatch):
    """As on a developer's machine. CI would make Vitest and Jest stricter by themselves."""
    if request.node.get_closest_marker("install") or request.node.get_closest_marker("hosts"):
        return  # They install packages, with the machine's own settings.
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
def project(tmp_path):
    root = tmp_path.resolve() / "project"
    root.mkdir()
    return Project(root)


@pytest.fixture
def workbench(project):
    with Workbench([project.root], cwd=project.root) as service:
        yield service


@pytest.fixture
def start_agent(project):
    agents = []

    def start(*flags, cwd=project.root, env=None, launcher=()):
        agents.append(Agent(flags, cwd, env, launcher))
        return agents[-1]

    yield start
    for agent in agents:
        agent.kill()
