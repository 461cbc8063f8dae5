"""Pruning, and noticing changes."""

from contextlib import closing

from tests.turns.support import Turns, use_hooks
from workbench.journal import calls, pruning, reviews, test_runs
from workbench.journal.database import Journal, journal_path
from workbench.journal.probe import JournalProbe


def row_counts(workbench):
    with workbench.resources.get(Journal).reading() as connection:
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for (name,) in names
            if not name.startswith("sqlite_")
        }


def test_no_table_outgrows_the_limits(workbench, project, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_ROWS", dict.fromkeys(pruning.MAX_ROWS, 2))
    use_hooks(project, {"onStop": {"*.py": "false"}})
    project.commit()
    for number in range(5):
        turns = Turns(workbench, project, f"session {number}")
        turns.edit("a.py", f"x = {number}\n")
        workbench.call("outline", {"path": "nowhere"})
        test_runs.add_run(workbench.resources.get(Journal), "/w", "go", None, 0, "test", "{}")
        with workbench.resources.get(Journal).writing() as connection:
            reviews.set_kept_marks(connection, project.root / "a.py", str(number), {"mark"})
        workbench.call("note", {"path": "a.py", "line": 1, "text": "Why?"})
        turns.end()
    counts = row_counts(workbench)
    assert {counts[table] for table in pruning.MAX_ROWS} == {2}
    assert max(counts.values()) <= 4
    assert [turn.session for turn in turns.other(None).log()] == ["session 4", "session 3"]


def test_calls_alone_lead_to_pruning(workbench, monkeypatch):
    monkeypatch.setitem(pruning.MAX_ROWS, "tool_calls", 3)
    monkeypatch.setattr(calls, "CALLS_BETWEEN_PRUNINGS", 5)
    for _ in range(10):
        workbench.call("outline", {"path": "nowhere"})
    assert row_counts(workbench)["tool_calls"] == 3


def test_the_size_limit_drops_the_oldest(workbench, project, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_BYTES", 600_000)
    project.commit()
    turns = Turns(workbench, project)
    for number in range(60):
        turns.edit("a.txt", f"{number}\n" * 5000)
        last = turns.end().data.turn
    kept = turns.log()
    assert 16 <= len(kept) < 40
    assert kept[0].id == last


def test_the_probe_sees_each_write_and_creates_nothing(workbench, project):
    with closing(JournalProbe()) as probe:
        assert [probe.changed(), probe.changed()] == [True, False]
        assert not journal_path().exists()
        turns = Turns(workbench, project)
        for write in (turns.begin, turns.end, lambda: project.cli("outline")):
            write()
            assert [probe.changed(), probe.changed()] == [True, False]
        turns.log()
        assert not probe.changed()


def test_large_turns_lose_their_bytes_before_any_turn_is_dropped(workbench, project, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_BYTES", 2_000_000)
    project.commit()
    turns = Turns(workbench, project)
    for number in range(20):
        turns.begin()
        project.write("a.bin", bytes([0, number]) * 100_000)
        turns.end()
    kept = [turn.files[0].not_kept for turn in turns.log()]
    assert (len(kept), kept[0], kept[-1]) == (20, None, "expired")
    assert workbench.call("undo", {"apply": True}).ok
