"""What runs until it is stopped: `test --watch`, and the UI on a terminal that goes away."""

import os
import pty
import subprocess
import threading
from queue import Queue

import pytest

from tests.support import WORKBENCH
from tests.turns.support import trust_project
from workbench.service import changes
from workbench.service.changes import ChangeFeed

# A run logs what it saw outside the project. One that sees "slow" is edited while it runs.
SCRIPT = """\
cat value.txt $(find . -name deep.txt) >> ../runs.log
if grep -q slow value.txt; then echo edited > value.txt; fi
"""


@pytest.fixture
def suite(project):
    project.write(".workbench.toml", '[[tests.suites]]\nname = "s"\ncommand = "sh run.sh"\n')
    project.write("value.txt", "first\n")
    project.write("run.sh", SCRIPT)
    project.commit()
    trust_project(project)
    return project.root.parent / "runs.log"


def test_watch_runs_after_each_change_also_in_a_new_folder_or_during_a_run(project, suite):
    command = [*WORKBENCH, "test", "--watch"]
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE, text=True) as watch:
        deadline = threading.Timer(60, watch.terminate)
        deadline.start()

        def wait_for(words):
            next(_ for _ in watch.stderr if suite.exists() and suite.read_text().endswith(words))

        try:
            wait_for("first\n")
            project.write("value.txt", "slow\n")
            wait_for("slow\nedited\n")
            for word in ("new\n", "newer\n"):
                project.write("a/b/deep.txt", word)
                wait_for(word)
        finally:
            deadline.cancel()
            watch.terminate()


@pytest.mark.parametrize("written", ["value.txt", "out-$$.txt"])
def test_what_a_run_writes_makes_no_loop(project, suite, workbench, monkeypatch, written):
    project.write("run.sh", f"echo $$ > {written}\n")
    feed, runs = ChangeFeed(workbench), []
    monkeypatch.setattr(feed, "_wakes", lambda folders: [True] * 8)
    feed.follow_with_tests(lambda: runs.append(workbench.call("test", {"execute": True})))
    assert all(run.data.executed for run in runs)
    assert 1 <= len(runs) <= 1 + changes.MAX_RERUNS_FOR_OWN_WRITES


def test_a_name_that_is_not_utf8_does_not_end_the_feed(project, workbench, monkeypatch):
    monkeypatch.setattr(changes, "RETRY_SECONDS", 0)
    feed, counts = ChangeFeed(workbench), Queue()
    thread = threading.Thread(target=feed.follow_tree, args=[counts.put])
    thread.start()
    try:
        for number in range(3):
            while counts.get(timeout=60).data.files != number:
                pass
            subprocess.run(["touch", b"\xff%d" % number], cwd=project.root, check=False)
            project.write(f"{number}.py", "x = 1\n")
    finally:
        feed.stop()
        thread.join()


def test_the_ui_ends_with_its_terminal_though_no_signal_comes(project):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*WORKBENCH, "ui"], cwd=project.root, **streams) as ui:
        os.close(theirs)
        try:
            while b"Symbols" not in os.read(ours, 1 << 16):
                pass
            os.close(ours)
            assert ui.wait(30)
        finally:
            ui.kill()
