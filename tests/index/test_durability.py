import json
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

import workbench as package
from tests.index.asking import answer, write_many
from tests.support import UNPRIVILEGED, WORKBENCH, Project, codes, is_running, wait_until
from workbench.service.workbench import Workbench


@pytest.fixture(autouse=True)
def database(home, monkeypatch):
    monkeypatch.setenv("TRACE_DB", str(home / "index.sqlite"))
    return home / "index.sqlite"


def shared_calls(project, **options):
    response = json.loads(project.cli("callers", "shared", "--json", **options).stdout)
    assert response["diagnostics"] == []
    return response["data"]["total"]


def sql(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def has_contents(database):
    """Workers start before the tables are made."""
    with suppress(sqlite3.OperationalError):
        return database.exists() and sql(database, "SELECT 1 FROM contents")


def children(pid):
    rows = subprocess.check_output(["ps", "-A", "-o", "ppid=,pid="], text=True).splitlines()
    return [int(child) for parent, child in map(str.split, rows) if int(parent) == pid]


@pytest.mark.needs("ps")
def test_kill_9_during_indexing_leaves_no_worker_and_a_usable_index(project, database):
    for number in range(60):
        project.write(f"m{number}.py", f"def f{number}(): shared()\n" + "a = b(c)\n" * 3000)
    with subprocess.Popen([*WORKBENCH, "index"], cwd=project.root) as indexing:
        workers = wait_until(lambda: children(indexing.pid))
        wait_until(lambda: has_contents(database))
        indexing.kill()
    wait_until(lambda: not any(map(is_running, workers)))
    assert shared_calls(project) == 60


DAMAGE = {
    "garbage": lambda path: path.write_bytes(b"not a database" * 999),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "pages": lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(99 * 4096, b"\xff")),
    "schema": lambda path: sql(path, "PRAGMA user_version = 1"),
    "table": lambda path: sql(path, "DROP TABLE facts"),
    "row": lambda path: sql(path, "UPDATE facts SET data = x'c1'"),
    "snapshot": lambda path: sql(path, "UPDATE trees SET snapshot = x'c1'"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_mends_itself(project, database, damage):
    write_many(project, 3)
    assert shared_calls(project) == 3
    DAMAGE[damage](database)
    assert shared_calls(project) == 3


def test_a_running_process_outlives_the_removal_of_its_index(project, workbench, database):
    write_many(project, 3)
    assert answer(workbench, "callers", name="shared").total == 3
    for path in database.parent.glob("index.sqlite*"):
        path.unlink()
    project.write("many/a.py", "other()\n")
    assert shared_calls(project) == 3
    assert answer(workbench, "callers", name="shared").total == 3


def test_a_changed_query_file_rebuilds_the_index(project, tmp_path):
    release = tmp_path / "release/workbench"
    shutil.copytree(Path(package.__file__).parent, release)
    write_many(project, 3)

    def parsed():
        done = project.cli("index", "--json", env={"PYTHONPATH": str(release.parent)})
        return json.loads(done.stdout)["data"]["index"]["parsed"]

    assert (parsed(), parsed()) == (3, 0)
    with open(next(release.rglob("python.scm")), "a") as query:
        query.write("; changed\n")
    assert parsed() == 3


def test_entries_of_a_deleted_tree_are_pruned(project, tmp_path, database):
    other = Project(tmp_path / "other")
    write_many(other, 5)
    write_many(project, 2)
    assert (shared_calls(other), shared_calls(project)) == (5, 2)
    with Workbench([project.root], cwd=project.root) as running:
        assert answer(running, "callers", name="shared").total == 2
        shutil.rmtree(other.root)
        assert shared_calls(project) == 2
        assert sql(database, "SELECT count(*) FROM modules") == [(2,)]
        assert answer(running, "callers", name="shared").total == 2


def test_a_read_only_state_folder_costs_only_speed(project, home, start_agent, monkeypatch):
    monkeypatch.delenv("TRACE_DB")
    write_many(project, 3)
    (home / "state").mkdir(mode=0o500)
    agent = start_agent(launcher=UNPRIVILEGED)
    first, second = (agent.ask("callers", {"name": "shared"}) for _ in range(2))
    assert (codes(first), codes(second)) == (["INDEX_IN_MEMORY"], [])
    assert first["data"] == second["data"]
    assert first["data"]["total"] == 3


def test_a_disk_that_fills_up_costs_only_speed(project, start_agent):
    for number in range(40):
        names = "".join(f"name_{number}_{each}()\n" for each in range(1500))
        project.write(f"m{number}.py", names + "shared()\n")
    agent = start_agent(launcher=["sh", "-c", 'ulimit -f 600; exec "$@"', "sh"])
    response = agent.ask("callers", {"name": "shared"})
    assert (response["data"]["total"], codes(response)) == (40, ["INDEX_IN_MEMORY"])


def test_agents_share_one_index_while_files_churn(project, start_agent):
    write_many(project)
    agents = [start_agent() for _ in range(4)]
    stop = threading.Event()

    def churn():
        version = 0
        while not stop.wait(0.002):
            version += 1
            draft = project.write("draft", "\n" * (version % 50) + "def moving(): shared()\n")
            draft.replace(project.root / "moving.py")

    project.write("moving.py", "def moving(): shared()\n")
    writer = threading.Thread(target=churn)
    writer.start()
    try:
        for _ in range(15):
            for agent in agents:
                agent.send("callers", {"name": "shared"})
            for response in [agent.receive() for agent in agents]:
                assert response["diagnostics"] == []
                assert response["data"]["total"] == 41
                assert all("shared()" in call["text"] for call in response["data"]["calls"])
    finally:
        stop.set()
        writer.join()


@pytest.mark.parametrize("kind", ["text", "database"])
def test_a_file_that_something_else_made_is_never_replaced(project, database, kind):
    write_many(project, 3)
    if kind == "text":
        database.write_text("my notes " * 999)
    else:
        sql(database, "CREATE TABLE orders (id)")
    before = database.read_bytes()
    response = json.loads(project.cli("callers", "shared", "--json").stdout)
    assert (response["data"]["total"], codes(response)) == (3, ["INDEX_IN_MEMORY"])
    assert database.read_bytes() == before
