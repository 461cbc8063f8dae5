import json
import os

import pytest

from tests.support import Project, codes
from workbench.core.config_files import load_config


@pytest.fixture
def user(home):
    return Project(home / "state")


def test_the_project_beats_the_user_key_by_key(project, user):
    user.write("config.toml", "[ripgrep]\nmax_results = 5\nmax_result_length = 900\n")
    project.write(".workbench.toml", "[ripgrep]\nmax_results = 7\n")
    config, notes = load_config(project.root)
    assert (config.ripgrep.max_results, config.ripgrep.max_result_length, notes) == (7, 900, [])


def test_a_bom_and_crlf_change_nothing(project):
    project.write(".workbench.toml", "\ufeff# café\r\n[hooks]\r\nretry_budget = 1\r\n")
    assert load_config(project.root)[0].hooks.retry_budget == 1


def test_an_unknown_key_is_named_with_the_nearest(project, workbench):
    project.write(".workbench.toml", "[ripgrep]\nmax_reslts = 7\n")
    response = workbench.call("status", {})
    assert response.ok
    assert "'ripgrep.max_reslts'. Did you mean 'ripgrep.max_results'" in str(response.diagnostics)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[ripgrep]\nenabled = 'yes'\n", "ripgrep.enabled"),
        ("\n[ripgrep\n", "line 2"),
        ("a = 1".encode("utf-16"), "not UTF-8"),
        (b"#" * 2_000_000, "larger than"),
    ],
    ids=["type", "syntax", "encoding", "size"],
)
def test_a_fault_names_the_file_and_the_cause(project, workbench, content, cause):
    path = project.write(".workbench.toml", content)
    response = workbench.call("status", {})
    assert codes(response) == ["INVALID_CONFIG"]
    assert str(path) in response.summary
    assert cause in response.summary


def test_a_fifo_as_config_does_not_hang(project, workbench):
    os.mkfifo(project.root / ".workbench.toml")
    assert "not a regular file" in workbench.call("status", {}).summary


@pytest.mark.parametrize("source", ["config.toml", "trace.json", "TRACE_PATH"])
def test_the_user_can_add_roots(tmp_path, home, user, workbench, monkeypatch, source):
    library = Project(tmp_path.resolve() / "library")
    path = library.write("lib.py", "def far(): pass\n")
    question = {"name": "far", "path": str(path)}
    assert codes(workbench.call("def", question)) == ["PATH_OUTSIDE_ROOTS"]
    roots = json.dumps([str(library.root)])
    if source == "config.toml":
        user.write(source, f"roots = {roots}")
    elif source == "trace.json":
        Project(home).write(".pi/agent/trace.json", f'{{"roots": {roots}}}')
    else:
        monkeypatch.setenv(source, str(library.root))
    assert workbench.call("def", question).data.total == 1


def test_a_project_cannot_add_roots(tmp_path, project, workbench):
    project.write(".workbench.toml", f"roots = {json.dumps([str(tmp_path)])}")
    response = workbench.call("outline", {"path": str(tmp_path)})
    assert codes(response) == ["PATH_OUTSIDE_ROOTS", "INVALID_CONFIG"]
