"""What the Turns pane reads and does."""

from tests.support import codes
from tests.turns.support import FAILS_ON_BAD, use_hooks
from workbench.service.reviewing import Reviewer
from workbench.service.workbench import Call
from workbench.turns.reviewing.own_checks import rerun_turn, run_on_changes


def test_calls_join_the_open_turn_and_the_rest_stay_visible(turns, workbench):
    workbench.call("outline", {})
    first = turns.other("first").begin().data.turn
    second = turns.other("second").begin().data.turn
    workbench.call("def", {"name": "a"}, Call(session="first"))
    workbench.call("callers", {"name": "a"})
    turns.other("first").end()
    turns.other("second").end()
    workbench.call("symbols", {"query": "a"})

    def calls(entries):
        return [(each.id, [call.name for call in each.calls]) for each in entries]

    loose = Reviewer(workbench).overview(Call()).data.loose_calls
    assert calls(loose) == [(0, ["outline"]), (second, ["symbols"])]
    assert calls(turns.log()) == [(second, ["callers"]), (first, ["def"])]


def test_the_log_pages_and_filters_by_session(turns):
    ids = [turns.other(name).begin().data.turn for name in "aba"]
    assert [turn.id for turn in turns.other("a").log()] == [ids[2], ids[0]]
    page = turns.call("turn_log", maxResults=1, offset=1)
    assert ([turn.id for turn in page.data.turns], page.data.total) == ([ids[1]], 3)
    assert page.truncated


def test_a_rerun_is_a_turn_of_its_own_and_spends_no_retry(turns, project, workbench):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    turns.edit("a.py", "BAD\n")
    failed = turns.end().data.turn
    again = workbench.perform(lambda context: rerun_turn(context, failed))
    assert (again.ok, again.data.kind, again.data.status) == (False, "rerun", "failed")
    assert "retry 2 of 3" in turns.end().data.follow_up
    project.write("a.py", "good\n")
    mended = workbench.perform(lambda context: rerun_turn(context, failed)).data
    assert (mended.runs[0].status, mended.verdict) == ("passed", "unchecked")


def test_hooks_run_on_the_uncommitted_changes(turns, project, workbench):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    project.write("committed.py", "BAD\n")
    assert codes(workbench.perform(run_on_changes)) == ["TOOL_UNAVAILABLE"]
    project.commit()
    project.write("a.py", "good\n")
    turn = workbench.perform(run_on_changes).data
    assert (turn.runs[0].status, turns.names(turn.runs[0].files)) == ("passed", ["a.py"])
    assert turn.files[0].patch.endswith("+good")
