import json
import shutil
import signal
import socket
import stat
import subprocess
from pathlib import Path

import pytest

import workbench
from tests.support import WORKBENCH, Project, codes
from workbench.service.daemon_client import short_address, socket_path


@pytest.fixture
def start_daemon(project):
    project.write("a.py", "def total(): ...\ntotal()\n")
    daemons = []

    def start(*roots):
        flags = [f"--root={root}" for root in roots]
        daemons.append(subprocess.Popen([*WORKBENCH, "daemon", *flags], stderr=subprocess.PIPE))
        assert daemons[-1].stderr.readline().startswith(b"Serving")
        return daemons[-1]

    yield start
    for daemon in daemons:
        with daemon:
            daemon.kill()


def connect():
    connection = socket.socket(socket.AF_UNIX)
    with short_address(socket_path()) as address:
        connection.connect(address)
    return connection


def ask(project, *arguments):
    response = json.loads(project.cli(*arguments, "--json").stdout)
    del response["metadata"]["durationMs"]
    return response


def test_answers_are_the_same_with_and_without_it(project, tmp_path, start_daemon):
    questions = [
        *([tool, "total"] for tool in ("def", "callers", "references", "symbols", "impact")),
        ["def", "totl"],
        ["outline"],
        ["outline", "notes.txt"],
    ]
    project.write("a.py", "def total(): ...\ntotal()\n")
    project.write("notes.txt", "")
    alone = [ask(project, *question) for question in questions]
    start_daemon(tmp_path)
    assert [ask(project, *question, "--daemon") for question in questions] == alone
    assert project.cli("def", "totl", "--daemon").returncode == 1
    project.write("b.py", "total()\n")
    assert ask(project, "callers", "total", "--daemon")["data"]["total"] == 2


def test_without_a_covering_daemon_clients_work_alone_unless_told_not_to(
    project, tmp_path, start_daemon
):
    assert "is not running" in ask(project, "def", "total", "--daemon")["summary"]
    start_daemon(Project(tmp_path / "other").write("b.py", "").parent)
    assert codes(ask(project, "def", "total", "--daemon")) == ["TOOL_UNAVAILABLE"]
    assert ask(project, "def", "total")["data"]["total"] == 1


def test_the_socket_is_private_and_serves_only_the_index(project, start_daemon):
    start_daemon(project.root)
    assert stat.S_IMODE(socket_path().stat().st_mode) == 0o600
    with connect() as connection, connection.makefile("rwb") as stream:
        for tool, expected in (("status", []), ("turn_end", ["TOOL_UNAVAILABLE"])):
            stream.write(json.dumps({"id": 1, "tool": tool}).encode() + b"\n")
            stream.flush()
            assert codes(json.loads(stream.readline())) == expected


def test_roots_come_from_trace_json_and_the_environment_overrides(
    project, home, tmp_path, start_daemon, monkeypatch
):
    trace = Project(home).write(".pi/agent/trace.json", json.dumps({"roots": [str(project.root)]}))
    start_daemon()
    assert ask(project, "def", "total", "--daemon")["ok"]
    trace.write_text('{"roots": ["/missing"]}')
    monkeypatch.setenv("TRACE_PATH", str(project.root))
    monkeypatch.setenv("TRACE_SOCKET", str(home / "other.sock"))
    monkeypatch.setenv("TRACE_DB", str(home / "other.sqlite"))
    start_daemon()
    assert ask(project, "status", "--daemon")["data"]["index"]["path"] == str(home / "other.sqlite")
    assert (home / "other.sock").exists()


@pytest.mark.parametrize(
    ("roots", "cause"),
    [
        ([], "No roots"),
        (["{}/missing"], "does not exist"),
        (["sub"], "relative"),
        (["{}", "{}/sub/.."], "duplicate"),
        (["{}/sub", "{}"], "overlap"),
    ],
)
def test_bad_roots_are_refused(project, roots, cause):
    project.write("sub/a.py", "")
    done = project.cli("daemon", *(f"--root={root.format(project.root)}" for root in roots))
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_second_daemon_is_refused_and_a_stale_socket_is_replaced(project, start_daemon):
    first = start_daemon(project.root)
    assert "already running" in project.cli("daemon", f"--root={project.root}").stderr
    assert ask(project, "def", "total", "--daemon")["ok"]
    first.kill()
    first.wait()
    assert ask(project, "def", "total")["data"]["total"] == 1
    start_daemon(project.root)
    assert ask(project, "def", "total", "--daemon")["ok"]


def test_a_slow_client_holds_up_neither_others_nor_sigterm(project, start_daemon):
    daemon = start_daemon(project.root)
    with connect() as silent, connect() as deaf:
        silent.sendall(b'{"id": 1, "to')
        deaf.sendall(b'{"id": 1, "tool": "tools"}\n' * 1000)
        assert ask(project, "def", "total", "--daemon")["ok"]
        daemon.terminate()
        assert daemon.wait(60) == 0
    assert not socket_path().exists()


def test_a_client_does_not_wait_for_a_stopped_daemon(project, start_daemon):
    start_daemon(project.root).send_signal(signal.SIGSTOP)
    assert ask(project, "def", "total")["data"]["total"] == 1


def test_setup_systemd_writes_and_removes_the_user_unit(project, home):
    unit = home / ".config/systemd/user/workbench.service"
    assert "ExecStart=" in project.cli("setup", "systemd", "--dry-run").stdout
    assert not unit.exists()
    project.cli("setup", "systemd")
    assert "-m workbench daemon" in unit.read_text()
    project.cli("setup", "systemd", "--remove")
    assert not unit.exists()


def test_a_daemon_of_another_build_is_not_used(project, tmp_path, start_daemon, monkeypatch):
    release = shutil.copytree(Path(workbench.__file__).parent, tmp_path / "older/workbench")
    with open(release / "index/tools/callers.py", "a") as file:
        file.write("# another build\n")
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(release.parent))
        start_daemon(project.root)
    response = ask(project, "callers", "total")
    assert (response["data"]["total"], codes(response)) == (1, ["DAEMON_OUTDATED"])
