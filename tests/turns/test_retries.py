import pytest

from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, use_hooks, use_settings


@pytest.fixture(autouse=True)
def hooks(project):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})


def sent_back(turns, stops):
    return [turns.end().data.follow_up is not None for _ in range(stops)]


def test_a_failed_file_is_checked_again_until_it_passes(turns, project):
    turns.edit("a.py", "BAD\n")
    assert "a.py:BAD" in turns.end().data.follow_up
    turns.begin()
    assert not turns.end().ok
    project.write("a.py", "good\n")
    assert turns.end().ok
    assert turns.end().data.runs == []


def test_edits_between_stops_do_not_stretch_the_budget(turns):
    outcomes = []
    for attempt in range(4):
        turns.edit("a.py", f"BAD{attempt}\n")
        outcomes += sent_back(turns, 1)
    assert outcomes == [True, True, True, False]


def test_a_prompt_renews_the_budget(turns):
    turns.edit("a.py", "BAD\n")
    sent_back(turns, 2)
    turns.begin()
    assert sent_back(turns, 4) == [True, True, True, False]


def test_a_spent_failure_only_notifies_until_its_file_changes(turns, project):
    use_settings("[hooks]\nretry_budget = 1")
    turns.edit("a.py", "BAD\n")
    assert sent_back(turns, 3) == [True, False, False]
    turns.begin()
    turns.edit("b.py")
    response = turns.end()
    assert (response.ok, response.data.follow_up) == (False, None)
    assert codes(response) == ["HOOK_FAILED", "RETRY_BUDGET_SPENT"]
    turns.edit("b.py", "BAD\n")
    follow_up = turns.end().data.follow_up
    assert ("b.py" in follow_up, "a.py" in follow_up) == (True, False)
    turns.begin()
    turns.edit("b.py")
    project.write("a.py", "BAD again\n")
    assert "a.py:BAD again" in turns.end().data.follow_up


def test_sessions_have_their_own_budgets(turns):
    other = turns.other("other")
    turns.edit("a.py", "BAD\n")
    sent_back(turns, 3)
    other.edit("b.py", "BAD\n")
    assert sent_back(other, 1) + sent_back(turns, 1) == [True, False]
