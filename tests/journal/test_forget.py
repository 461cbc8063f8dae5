"""After `forget`, nothing in the state folder tells of the project."""

import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from tests.journal.test_secrets import holders
from tests.support import Project, codes
from tests.turns.support import Turns
from workbench.core import overflow
from workbench.core.folders import cache_folder
from workbench.core.project_cache import make_cache_of
from workbench.files import cache
from workbench.journal import test_runs
from workbench.journal.database import Journal, journal_path
from workbench.service.forgetting import forget
from workbench.service.workbench import Workbench


def work_in(project, word):
    with Workbench(cwd=project.root) as workbench:
        turns = Turns(workbench, project)
        turns.call("turn_begin", prompt=f"{word} ask")
        turns.edit("a.py", f"def {word}(): pass\n")
        turns.end()
        assert workbench.call("def", {"name": word}).data.definitions
    cache.save(project.root / "api", "results", {"said": word})


@pytest.mark.parametrize("is_gone", [False, True])
def test_every_trace_goes_and_a_neighbour_keeps_its_own(project, home, is_gone):
    project.write("b.py", "")
    project.commit()
    project.git("worktree", "add", "-q", "../side")
    side, neighbour = project.root.parent / "side", Project(f"{project.root}-2")
    neighbour.write("b.py", "")
    work_in(project, "private")
    work_in(neighbour, "public")
    Project(make_cache_of(side)).write("mirror/a.py", "private")
    with closing(Journal()) as journal:
        test_runs.add_run(journal, str(side), "go", None, 0, "test", '"private run"')
    overflow.save_full_output("private output")
    for name in ("projects/0123.results", "index-0123.sqlite", "../journal.sqlite.lost-1-wal"):
        (cache_folder() / name).write_text("private")
    if is_gone:
        shutil.rmtree(project.root)
        shutil.rmtree(side)
    with closing(sqlite3.connect(journal_path())) as idle_reader:
        idle_reader.execute("SELECT count(*) FROM turns").fetchall()
        assert "Cleared 1 turn" in neighbour.cli("forget", str(project.root)).stderr
        assert holders(home, "private") == holders(home, f"{project.root}/") == []
    assert "public ask" in neighbour.cli("turn_log").stdout
    assert cache.load(neighbour.root / "api", "results", str) == {"said": "public"}
    assert neighbour.cli("def", "public").returncode == 0


def test_a_mistyped_folder_clears_nothing(project):
    project.write("b.py", "")
    project.commit()
    work_in(project, "private")
    (lost := journal_path().with_name("journal.sqlite.lost-1")).touch()
    done = project.cli("forget", "typo")
    assert (done.returncode, "nothing is recorded" in done.stderr) == (2, True)
    assert lost.exists()
    assert "private ask" in project.cli("turn_log").stdout


def test_a_damaged_journal_goes_too(project, home):
    work_in(project, "private")
    with open(journal_path(), "r+b") as file:
        file.write(b"not a database, " * 10)
    assert "deleted the damaged journals" in project.cli("forget").stderr
    assert holders(home, "private") == []


def test_a_foreign_file_in_place_of_the_index_stays(project):
    theirs = project.write("notes.db", "not an index, " * 100)
    assert project.cli("forget", env={"TRACE_DB": os.fspath(theirs)}).returncode == 0
    assert theirs.exists()


def test_it_says_so_where_a_reader_keeps_the_old_pages_alive(project, workbench, monkeypatch):
    monkeypatch.setattr("workbench.journal.database.BUSY_TIMEOUT_SECONDS", 0.05)
    work_in(project, "private")
    with closing(sqlite3.connect(journal_path())) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM turns").fetchall()
        response = workbench.perform(partial(forget, folder=project.root))
    assert codes(response) == ["STATE_UNAVAILABLE"]
