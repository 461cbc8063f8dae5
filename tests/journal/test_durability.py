"""Many writers, killed writers, and a journal that cannot be written."""

import os
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support import UNPRIVILEGED, WORKBENCH, codes, wait_until
from tests.turns.support import FAILS_ON_BAD, Turns, use_global_hooks, use_hooks
from workbench.journal.database import journal_path
from workbench.journal.schema import FORMAT_VERSION


@pytest.fixture
def turns(workbench, project):
    return Turns(workbench, project)


def sql(statement):
    journal_path().parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(journal_path())) as connection, connection:
        return connection.execute(statement).fetchall()


def test_concurrent_processes_lose_nothing(start_agent, project, turns):
    agents = [start_agent() for _ in range(4)]
    for number, agent in enumerate(agents):
        for step in range(15):
            path = project.write(f"{number}/{step}.txt", "text\n")
            agent.send("file_edited", {"path": str(path), "session": "shared"})
            agent.send("outline", {"path": "nowhere"})
    assert [agent.finish() for agent in agents] == [0] * 4
    [turn] = turns.log()
    assert len(turn.files) == 60
    assert sql("SELECT count(*) FROM tool_calls") == [(60,)]


def test_every_answered_edit_survives_kill_9(start_agent, project, turns):
    answered = set()
    for attempt in range(3):
        agent = start_agent()
        paths = [str(project.write(f"{attempt}/{step}.txt", "text\n")) for step in range(100)]
        for path in paths:
            agent.send("file_edited", {"path": path})
        answered |= {path for path in paths[: 5 + attempt * 7] if agent.receive()["ok"]}
        agent.process.kill()
        agent.process.wait()
    assert sql("PRAGMA integrity_check") == [("ok",)]
    [turn] = turns.log()
    assert len(answered) == 36
    assert answered <= {file.path for file in turn.files if file.origin == "reported"}


def test_a_turn_killed_in_its_hooks_is_checked_by_the_next_process(start_agent, project, turns):
    waits = "touch started; until test -e go; do sleep 0.02; done; false"
    use_hooks(project, {"onStop": {"*.py": waits}})
    turns.edit("a.py")
    agent = start_agent()
    agent.send("turn_end")
    wait_until((project.root / "started").exists)
    agent.process.kill()
    project.write("go", "")
    assert "retry 1 of 3" in turns.end().data.follow_up


def test_an_edit_reported_while_the_hooks_run_is_checked_next(start_agent, project, turns):
    use_hooks(project, {"onStop": {"*.py": "touch started; until test -e go; do sleep 0.02; done"}})
    turns.edit("a.py")
    agent = start_agent()
    agent.send("turn_end")
    wait_until((project.root / "started").exists)
    turns.edit("late.py")
    project.write("go", "")
    assert agent.receive()["ok"]
    assert turns.ended_files() == ["late.py"]


def test_a_newer_journal_is_refused_and_left_untouched(turns, workbench):
    sql(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    content = journal_path().read_bytes()
    response = turns.call("turn_log")
    assert codes(response) == ["STATE_UNAVAILABLE"]
    assert "newer workbench" in response.summary
    assert not turns.end().ok
    assert workbench.call("outline", {}).ok
    workbench.close()
    assert journal_path().read_bytes() == content


@pytest.mark.parametrize("fault", ["read-only folder", "a folder in its place", "no database"])
def test_without_a_journal_a_running_agent_is_still_checked(start_agent, project, fault):
    use_global_hooks({"onEdit": {"*.py": "true"}, "onStop": {"*.py": FAILS_ON_BAD}})
    journal_path().parent.mkdir()
    if fault == "read-only folder":
        journal_path().parent.chmod(0o500)
    elif fault == "no database":
        journal_path().write_text("something else, and long enough to be read as a header" * 4)
    else:
        journal_path().mkdir()
    agent = start_agent(launcher=UNPRIVILEGED)
    assert codes(agent.ask("turn_begin")) == ["STATE_UNAVAILABLE"]
    edited = agent.ask("file_edited", {"path": str(project.write("a.py", "x = 1\n"))})
    assert edited["data"]["runs"][0]["status"] == "passed"
    project.write("b.py", "BAD\n")
    follow_ups = [agent.ask("turn_end")["data"]["followUp"] for _ in range(4)]
    assert [each is None for each in follow_ups] == [False, False, False, True]


def test_a_disk_that_fills_mid_turn_loses_no_verdict_and_no_entry(turns, project, workbench):
    use_hooks(project, {"onStop": {"*.py": "seq 4000; false"}})
    turns.edit("a.py")
    workbench.close()

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (36 * 1024, 36 * 1024))

    done = subprocess.run(
        [*WORKBENCH, "hook", "check"],
        input="{}",
        cwd=project.root,
        capture_output=True,
        text=True,
        preexec_fn=little_room,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},  # The limit would cut such files short.
    )
    assert done.returncode == 0
    assert "STATE_UNAVAILABLE" in done.stdout
    assert "seq 4000" in done.stdout
    assert '"decision"' not in done.stdout
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert turns.ended_files() == ["a.py"]


def test_a_journal_upgraded_under_an_open_connection_is_left_untouched(turns):
    turns.begin()
    sql(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    assert "newer workbench" in turns.call("turn_log").summary
    assert codes(turns.edit("a.py")) == ["STATE_UNAVAILABLE"]
    assert sql("SELECT count(*) FROM turn_files") == [(0,)]


@pytest.mark.parametrize(("silent_seconds", "checked"), [(60, ["a.py"]), (2 * 3600, [])])
def test_only_a_recently_interrupted_turn_owns_later_edits(turns, project, silent_seconds, checked):
    turns.begin()
    sql(f"UPDATE turns SET active = active - {silent_seconds}")
    project.write("a.py", "x = 1\n")
    turns.begin()
    assert turns.ended_files() == checked
