"""Small projects with the real runners from .cache/runners, and shorthand for the two tools."""

import os
from pathlib import Path

import pytest

RUNNERS = Path(__file__).resolve().parents[2] / ".cache/runners"
IN_CI = bool(os.environ.get("CI"))


def installed(age, name):
    """`age` is "newest", "oldest" or "tasks". A missing one skips the test, or fails it in CI."""
    path = RUNNERS / age / name
    if not path.exists():
        stop = pytest.fail if IN_CI else pytest.skip
        stop(f"{path} is missing. Run `make runners`.")
    return path


def with_pytest(project, age="newest", folder="."):
    (project.root / folder).mkdir(parents=True, exist_ok=True)
    (project.root / folder / ".venv").symlink_to(installed(age, "venv"))


def with_node(project, age="newest"):
    """The packages are linked one by one, so that the runners' caches stay in the project."""
    modules = project.root / "node_modules"
    modules.mkdir()
    for entry in installed(age, "node_modules").iterdir():
        if entry.name == ".bin" or not entry.name.startswith("."):
            (modules / entry.name).symlink_to(entry)


def write_all(project, files):
    for name, text in files.items():
        project.write(name, text)


def edit(project, name, old, new):
    text = (project.root / name).read_text()
    assert old in text
    return project.write(name, text.replace(old, new))


def run(workbench, **arguments):
    return workbench.call("test", {"execute": True, **arguments})


def evidence(workbench, **arguments):
    return workbench.call("evidence", arguments)


def verdict(workbench, **arguments):
    return evidence(workbench, **arguments).data.verdict


def counts(response):
    return response.data.passed, response.data.failed, response.data.skipped


def gaps(response):
    return {gap.name: (gap.reason, gap.severity) for gap in response.data.not_run}
