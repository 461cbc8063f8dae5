"""What the extension does beyond the other hosts' settings, in the real Pi."""

import json
import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest

from tests.hosts.real_hosts import Pi
from tests.hosts.scripted_model import Use
from tests.hosts.slow_crate import slow_crate, slow_test_pid
from tests.support import is_running, wait_until

pytestmark = pytest.mark.hosts


@contextmanager
def session(pi):
    """Pi in its RPC mode, as a function that sends a command and reads up to an event."""
    argv, pipe = [*pi.argv, "--mode", "rpc"], subprocess.PIPE
    with subprocess.Popen(argv, cwd=pi.project.root, env=pi.env, stdin=pipe, stdout=pipe) as run:

        def send(until, **command):
            run.stdin.write(json.dumps(command).encode() + b"\n")
            run.stdin.flush()
            events = [json.loads(run.stdout.readline())]
            while events[-1]["type"] != until:
                events.append(json.loads(run.stdout.readline()))
            return events

        watchdog = threading.Timer(300, run.terminate)
        watchdog.start()
        try:
            yield send
        finally:
            watchdog.cancel()
            run.terminate()


def test_one_process_serves_all_is_restarted_when_it_dies_and_ends_with_pi(connect, model):
    pi = connect(Pi, {"onEdit": {"*.py": "echo parent=$PPID"}})

    def parent(number):
        return int(re.search(r"parent=(\d+)", model.news(number))[1])

    def kill_then_write():
        os.kill(parent(1), signal.SIGKILL)
        wait_until(lambda: not is_running(parent(1)))
        return pi.write("@c.py", "")

    edit = Use("edit", {"path": "shop.py", "edits": [{"oldText": "sum", "newText": "max"}]})
    pi.prompt(pi.write("a.py", ""), edit, kill_then_write, pi.use("def", name="total"), "Done.")
    assert parent(1) == parent(2) != parent(3)
    assert "max(items)" in model.news(4)
    wait_until(lambda: not is_running(parent(3)))


def test_an_edit_with_nothing_to_report_keeps_its_own_result(connect, model, home):
    pi = connect(Pi, {})
    outside = str(home / "note.py")
    pi.prompt(pi.write("a.py", ""), pi.write(outside, ""), pi.write("b.py", "def (:\n"), "Done.")
    results = [request["messages"][-1]["content"] for request in model.requests[1:]]
    assert ["\n" in result for result in results] == [False, False, True]
    assert "b.py:1" in results[2]


def test_an_untrusted_project_tells_the_user_and_sends_nobody_back(connect):
    pi = connect(Pi, trusted=False)
    assert "workbench trust" in pi.prompt(pi.write("a.py", "# TODO\n"), "Done.").stderr


def test_a_missing_installation_is_named_and_pi_works_on(connect, project):
    pi = connect(Pi)
    extension = project.root / ".pi/extensions/workbench.ts"
    extension.write_text(re.sub(r"WORKBENCH = .*", 'WORKBENCH = ["/gone"];', extension.read_text()))
    assert "workbench setup pi" in pi.prompt(pi.write("a.py", ""), "Done.").stderr
    assert (project.root / "a.py").exists()


def test_a_new_prompt_renews_the_retry_budget(connect, model):
    pi = connect(Pi)
    with session(pi) as send:
        for content in ("# TODO one\n", "# TODO two\n"):
            model.script, model.requests = [pi.write("a.py", content)], []
            events = send("agent_settled", type="prompt", message="go")
            assert len(model.requests) == 2 + 3
            assert any(event.get("method") == "notify" for event in events)


@pytest.mark.needs("cargo")
def test_aborting_ends_a_running_tool(connect, project, model):
    slow_crate(project)
    pi = connect(Pi)
    model.script = [pi.use("rust_test", execute=True)]
    with session(pi) as send:
        send("tool_execution_update", type="prompt", message="go")
        pid = slow_test_pid(project)
        assert "CANCELLED" in json.dumps(send("tool_execution_end", type="abort"))
        wait_until(lambda: not is_running(pid))
