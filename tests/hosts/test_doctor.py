import json
import os
import shutil
import sqlite3
import subprocess
import venv
from contextlib import closing

import pytest

from tests.support import WORKBENCH, codes, wait_until
from workbench.install.doctor import report
from workbench.journal.database import journal_path

pytestmark = pytest.mark.needs("rg", "git")


def doctor(project, **env):
    run = project.cli("doctor", "--json", env=env)
    response = json.loads(run.stdout)
    assert run.returncode == (0 if response["ok"] else 1)
    assert "INTERNAL_ERROR" not in codes(response)
    response["checks"] = {check["name"]: check for check in response["data"]["checks"]}
    response["said"] = "\n".join(each["message"] for each in response["diagnostics"])
    return response


def faulty(response):
    checks = response["checks"].values()
    return {check["name"]: check["status"] for check in checks if check["status"] != "ok"}


def test_a_healthy_project_shows_versions_and_is_left_as_it_was(project):
    project.write("a.py", "def total(): ...\n")
    project.cli("index")
    run = project.cli("doctor")
    assert run.returncode == 0
    for fact in ("ast-grep 0.", "ripgrep 1", "git version", "1 of 1 file indexed", "No problems"):
        assert fact in run.stdout
    assert os.listdir(project.root) == ["a.py"]


def test_a_check_that_takes_too_long_is_ended_and_the_others_go_on(workbench, monkeypatch):
    def endless(context):
        yield "begun"
        wait_until(lambda: context.cancel.cancelled)
        context.cancel.check()

    monkeypatch.setattr(report, "CHECK_TIMEOUT_SECONDS", 0.01)
    monkeypatch.setattr(report, "_EXAMINERS", {"slow": endless, "next": lambda context: ["fine"]})
    response = report.examine(workbench)
    assert [(c.status, c.facts) for c in response.data.checks] == [
        ("warning", ["begun"]),
        ("ok", ["fine"]),
    ]
    assert codes(response) == ["TIMEOUT"]


def test_a_missing_program_is_a_fault_only_where_it_is_needed(project, home):
    assert faulty(doctor(project, PATH=str(home))) == {"rg": "error"}

    project.write(".workbench.toml", "ripgrep.enabled = false\n")
    project.write("Cargo.toml", "[workspace]\n")
    project.commit()
    response = doctor(project, PATH=str(home))
    assert faulty(response) == {"git": "error", "cargo": "error"}
    assert "Install git" in response["said"]


def test_one_fault_hides_no_other(project):
    project.write(".workbench.toml", "[hooks\n")
    project.write(".pi/edit-hooks.json", '{"onStopp": {}}')
    project.write(".mcp.json", "{")
    journal_path().parent.mkdir()
    journal_path().write_text("not a database, " * 100)

    response = doctor(project)
    expected = {"config": "error", "hooks": "error", "journal": "error", "claude": "warning"}
    assert faulty(response) == expected | {"copilot": "warning"}  # Both read .mcp.json.
    assert "Did you mean 'onStop'?" in response["said"]
    assert "Move it away" in response["said"]
    assert journal_path().read_text().startswith("not a database")


def test_trust_is_followed_from_absent_to_given_to_outdated(project):
    project.write(".pi/edit-hooks.json", '{"onStop": {"*.py": "true"}}')
    assert "workbench trust" in doctor(project)["said"]
    project.cli("trust")
    assert faulty(doctor(project)) == {}
    project.write(".pi/edit-hooks.json", "{}")
    assert codes(doctor(project)) == ["CONFIG_CHANGED"]


def test_a_journal_from_a_newer_release_is_named(project):
    journal_path().parent.mkdir()
    with closing(sqlite3.connect(journal_path())) as journal:
        journal.execute("PRAGMA user_version = 999")
    assert "Upgrade workbench" in doctor(project)["said"]


def test_settings_that_name_a_lost_installation_or_an_old_extension(project):
    project.cli("setup", "claude")
    project.cli("setup", "pi")
    assert doctor(project)["checks"]["claude"]["facts"][0].startswith("connected")

    entry = {"command": "/gone/workbench", "args": ["mcp"]}
    project.write(".mcp.json", json.dumps({"mcpServers": {"workbench": entry}}))
    extension = project.root / ".pi/extensions/workbench.ts"
    extension.write_text(extension.read_text() + "// of an older release\n")
    response = doctor(project)
    assert faulty(response) == {"claude": "error", "pi": "warning"}
    assert "/gone/workbench" in response["said"]


def test_a_running_daemon_is_seen(project):
    argv = [*WORKBENCH, "daemon", "--root", project.root]
    with subprocess.Popen(argv, stderr=subprocess.PIPE) as daemon:
        try:
            daemon.stderr.readline()
            assert doctor(project)["checks"]["daemon"]["facts"][0].startswith("running")
        finally:
            daemon.terminate()


def test_nothing_of_the_project_runs(project, home):
    trap = project.write("bin/trap", f"#!/bin/sh\ntouch '{home}/ran'\n")
    trap.chmod(0o755)
    for name in ("rg", "git", "cargo", "rustc", "ast-grep", "workbench", "claude"):
        shutil.copy(trap, trap.with_name(name))
    project.write("Cargo.toml", "[workspace]\n")
    project.write("rust-toolchain.toml", f"[toolchain]\npath = '{project.root}'\n")
    project.write(".pi/edit-hooks.json", '{"onStop": {"*": "./bin/trap"}}')
    entry = {"command": str(trap.with_name("workbench")), "args": ["mcp"]}
    project.write(".mcp.json", json.dumps({"mcpServers": {"workbench": entry}}))
    project.commit()
    project.git("config", "core.fsmonitor", f"'{trap}'")

    doctor(project, PATH=f"bin:{os.environ['PATH']}")
    assert not (home / "ran").exists()


def test_a_hook_whose_program_is_not_installed_is_named(project):
    commands = ["cd .", "X=1 true", "local-linter {files}", "no-such-linter {files}"]
    project.write(".pi/edit-hooks.json", json.dumps({"onStop": {"*.py": commands}}))
    project.write("web/node_modules/.bin/local-linter", "")
    project.cli("trust")
    (fault,) = doctor(project)["diagnostics"]
    assert "no-such-linter" in fault["message"]


def test_a_project_whose_tests_cannot_start_is_named_with_the_remedy(project):
    project.write("api/pyproject.toml", "[tool.pytest.ini_options]\n")
    project.write("api/uv.lock", 'name = "pytest"\n')
    project.write("api/test_a.py", "def test_a(): ...\n")
    project.write("web/package.json", '{"scripts": {"test": "vitest"}}')
    project.write("web/a.test.js", "test('a', () => {})\n")
    response = doctor(project, VIRTUAL_ENV="")
    assert faulty(response) == {"tests": "warning"}
    assert "no Python environment that works. Run `uv sync`" in response["said"]
    assert "npm install" in response["said"]

    venv.create(project.root / "api/.venv", symlinks=True)
    assert "pytest is not installed for api. Run `uv sync`" in doctor(project)["said"]
