"""What each format stored opens whole in every later release. Never regenerate these fixtures."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import codes
from tests.turns.support import Turns
from workbench.core.folders import data_folder, make_private
from workbench.journal.database import Journal, journal_path
from workbench.service.reviewing import Reviewer
from workbench.service.workbench import Call

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def turns(workbench, project):
    def stored(name):
        return (FIXTURES / name).read_text("utf-8").replace("/PROJECT", str(project.root))

    (make_private(data_folder()) / "trust.json").write_text(stored("trust-1.json"), "utf-8")
    with closing(sqlite3.connect(journal_path())) as connection:
        connection.executescript(stored("journal-1.sql"))
    return Turns(workbench, project, "s1")


def tool_of_first_run(workbench):
    with workbench.resources.get(Journal).reading() as connection:
        return connection.execute("SELECT tool FROM test_runs WHERE id = 1").fetchone()[0]


def test_the_history_is_all_there(turns, workbench, project):
    still_open, failed = turns.log()
    assert (still_open.status, failed.status) == ("open", "failed")
    assert [(Path(f.path).name, f.change, f.origin, f.patch) for f in failed.files] == [
        ("café.py", "modified", "reported", "@@ -1,1 +1,1 @@\n-x = 1\n+x = BAD"),
        ("made.txt", "added", "detected", "@@ -0,0 +1,1 @@\n+new"),
    ]
    assert [(run.hook, run.exit_code, run.output) for run in failed.runs] == [
        ("onEdit", 0, "edited\n"),
        ("onStop", 1, f"{project.root}/café.py:x = BAD\n"),
    ]
    assert [(call.name, call.summary, call.duration_ms) for call in failed.calls] == [
        ("Bash", "make", 12)
    ]
    assert (codes(failed), "retry 1 of 2" in failed.follow_up) == (["HOOK_FAILED"], True)
    assert Reviewer(workbench).overview(Call()).data.loose_calls[0].calls[0].name == "def"
    assert tool_of_first_run(workbench) == "rust_test"


def test_the_open_turn_goes_on_under_the_trusted_config(turns, project):
    project.write("café.py", "x = BAD\n")
    project.write("made.txt", "changed\n")
    project.write("open.py", "y = 2\n")
    ended = turns.end().data
    assert turns.names(ended.files) == ["café.py", "made.txt", "open.py"]
    assert "retry 2 of 2" in ended.follow_up
    assert "@@ -1,1 +1,1 @@\n-new\n+changed" in [file.patch for file in turns.log()[0].files]


def test_a_newer_trust_list_is_refused_and_left_untouched(project):
    path = make_private(data_folder()) / "trust.json"
    path.write_text('{"version": 999, "anything": []}')
    done = project.cli("trust")
    assert (done.returncode, "newer workbench" in done.stderr) == (2, True)
    assert path.read_text() == '{"version": 999, "anything": []}'


@pytest.fixture
def in_repository(workbench, project, monkeypatch):
    """Loads a sample whose first turn edited a.py, made c.bin and deleted test_a.py."""
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2020-01-01T00:00:00Z")
    for name in ("a.py", "b.py"):
        project.write(name, "one\n")
    project.commit()
    project.write("a.py", "two\n")
    project.write("c.bin", b"\0\xff").chmod(0o755)

    def load(name):
        make_private(data_folder())
        script = (FIXTURES / name).read_text("utf-8").replace("/PROJECT", str(project.root))
        with closing(sqlite3.connect(journal_path())) as connection:
            connection.executescript(script)
        return Turns(workbench, project, "s1")

    return load


@pytest.mark.parametrize("sample", ["journal-1-git.sql", "journal-2.sql", "journal-3.sql"])
def test_old_patches_show_and_the_open_turn_goes_on(in_repository, project, sample):
    turns = in_repository(sample)
    files = turns.call("turn_diff", turn=1).data.files
    assert [(Path(f.path).name, f.change, f.added, f.removed) for f in files] == [
        ("a.py", "modified", 1, 1),
        ("c.bin", "added", 0, 0),
        ("test_a.py", "deleted", 0, 2),
    ]
    assert files[0].patch == "@@ -1,1 +1,1 @@\n-one\n+two"
    project.write("b.py", "two\n")
    assert turns.ended_files() == ["b.py"]


def test_format_1_kept_no_bytes_to_undo_with(in_repository, workbench):
    in_repository("journal-1-git.sql")
    assert set(codes(workbench.call("undo", {"turn": 1, "apply": True}))) == {"CONTENT_NOT_KEPT"}


def test_format_2_is_all_there_and_can_be_undone(in_repository, workbench, project):
    turn = in_repository("journal-2.sql").log()[1]
    assert (turn.prompt, turn.message, turn.host) == ("Mend the café", "Done.", "claude")
    assert (turn.calls[1].output, turn.reviewed) == ("Exit code 2", True)
    assert [finding.code for finding in turn.findings] == ["TEST_REMOVED"]
    assert tool_of_first_run(workbench) == "test"
    assert workbench.call("undo", {"turn": 1, "apply": True}).ok
    names = sorted(path.name for path in project.root.glob("[a-z]*"))
    assert names == ["a.py", "b.py", "test_a.py"]
    assert (project.root / "a.py").read_text() == "one\n"


def test_format_3_keeps_its_verdict_and_its_unread_note(in_repository, workbench, project):
    turns = in_repository("journal-3.sql")
    turn = turns.log()[1]
    assert (turn.verdict, turn.tests.verdict, turn.notices) == ("findings", "not run", [])
    assert [finding.code for finding in turn.findings] == ["TEST_REMOVED"]
    assert "Why two?" in turns.end().data.follow_up
    assert workbench.call("undo", {"turn": 1, "apply": True}).ok
    assert (project.root / "a.py").read_text() == "one\n"
