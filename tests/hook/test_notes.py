"""The person's notes on their way to an agent, and an agent's wait for a permission."""

import json

import pytest

from tests.hook.payloads import Host, InProcessHost
from tests.turns.support import Turns, use_settings
from workbench.checking.wording import MAX_REPORT_CHARACTERS
from workbench.journal import pruning, sessions
from workbench.journal.database import Journal, journal_path
from workbench.service.notes import Draft, Notes
from workbench.service.workbench import Call
from workbench.turns.notes import MAX_TEXT_BYTES


@pytest.fixture
def note(host, workbench):
    host.prompt()
    host.write("a é.py", "\ufefffirst = 1\r\nsecond = 2\r\n")

    def send(text="Why $(this)?", **arguments):
        return workbench.call("note", {"path": "a é.py", "line": 2, "text": text, **arguments})

    return send


def told(reply):
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")


EVENTS = {
    "read": lambda host: Host(host.project).tool("Read", file_path="a é.py"),
    "edit": lambda host: host.write("b.py", "b = 1\n"),
    "Gemini's tool": lambda host: host.tool("run_shell_command", "AfterTool", command="ls"),
    "stop": lambda host: host.stop(),
    "prompt": lambda host: host.prompt(),
}


@pytest.mark.parametrize("event", EVENTS.values(), ids=EVENTS)
def test_a_note_arrives_once_with_its_code(host, note, workbench, event):
    assert note(line=1, endLine=2).data.delivered is None
    assert "a é.py:1-2\n> first = 1\n> second = 2\nWhy $(this)?" in told(event(host))
    assert Notes(workbench).sent(Call()).data[0].delivered
    assert "Why" not in told(event(host)) + told(host.stop())


def test_the_turn_tools_deliver_to_an_agent_without_a_name(workbench, project):
    turns = Turns(workbench, project)
    turns.begin()
    turns.edit("a.py")
    events = turns.begin, lambda: turns.edit("b.py"), lambda: turns.call("tool_used", name="ls")
    for number, event in enumerate(events):
        assert project.cli("note", "a.py:1", f"Remark {number}").returncode == 0
        assert event().data.feedback.endswith(f"\n\na.py:1\n> x = 1\nRemark {number}")


def test_a_note_goes_to_the_last_author_and_to_no_subagent(host, note, project):
    other = InProcessHost(project, "other")
    other.prompt()
    other.write("a é.py", "first = 1\nsecond = 3\n")
    assert note().data.session == "other"
    assert note("For you", session=host.session).ok
    assert not told(other.send("accumulate", "PostToolUse", tool_name="Read", agent_id="sub"))
    assert told(other.stop()).endswith("> second = 3\nWhy $(this)?")
    assert "Why" not in told(host.stop())


def test_a_note_uses_no_retry(host, note, log):
    note()
    assert host.stop()["decision"] == "block"
    host.write("b.py", "BAD\n")
    assert "retry 1 of 3" in told(host.stop())
    assert {(turn.request, turn.retry) for turn in log()} == {(1, 0)}


def test_long_notes_arrive_whole_over_several_events(host, note):
    host.write("b.py", "BAD\n" * 5000)
    texts = [letter * MAX_TEXT_BYTES for letter in "xy"]
    assert all(note(text).ok for text in texts)
    replies = [told(host.stop()) for _ in texts]
    for text, reply in zip(texts, replies, strict=True):
        assert text in reply
        assert "Checks failed" in reply
        assert len(reply) < MAX_REPORT_CHARACTERS + 100
    assert "1 more note" in replies[0]


@pytest.mark.parametrize(
    "wrong",
    [
        {"line": 3},
        {"endLine": 1},
        {"text": " "},
        {"text": "é" * MAX_TEXT_BYTES},
        {"session": "nobody"},
        {"path": "gone.py"},
        {"path": ".pi/edit-hooks.json"},
        {"path": "../outside.py"},
    ],
)
def test_a_note_that_cannot_arrive_is_refused(note, workbench, wrong):
    refused = note(**wrong)
    assert (refused.exit_code, "A bug" in refused.summary) == (2, False)
    assert Notes(workbench).sent(Call()).data == []


def test_drafts_keep_the_code_that_the_person_saw(host, note, workbench):
    drafts = [Draft("a é.py", 7, 7, "Bring it back.", "-removed()"), Draft("a é.py", 1, 1, "Odd.")]
    copied = Notes(workbench).as_text(drafts)
    assert copied == "a é.py:7\n> -removed()\nBring it back.\n\na é.py:1\n> first = 1\nOdd."
    assert Notes(workbench).send(drafts, host.session, Call()).ok
    assert told(host.stop()).endswith(copied)


def test_secrets_privacy_and_forget_cover_notes(host, note, project, workbench):
    assert "[masked]" in note(f"Use ghp_{'a1' * 15}").summary
    use_settings("journal.keep_prompts = false\n")
    note("A private remark")
    assert "A private remark" in told(host.stop())
    assert {(each.text, each.quote) for each in Notes(workbench).sent(Call()).data} == {("", "")}
    note("An unread remark")
    assert project.cli("forget").returncode == 0
    assert b"remark" not in journal_path().read_bytes()


def test_pruning_spares_an_unread_note(host, note, workbench, monkeypatch):
    monkeypatch.setitem(pruning.MAX_ROWS, "notes", 1)
    InProcessHost(host.project, "away").prompt()
    note("Unread", session="away")
    note("Read")
    host.stop()
    assert [each.text for each in Notes(workbench).sent(Call()).data] == ["Unread"]


@pytest.mark.parametrize("event", ["read", "stop"])
def test_a_wait_for_permission_lasts_until_the_next_event(host, note, workbench, project, event):
    def waiting():
        with workbench.resources.get(Journal).reading() as connection:
            return sessions.waiting_since(connection, str(project.root))[host.session]

    host.send("wait", "Notification", notification_type="idle_prompt")
    assert not waiting()
    request = {"session_id": host.session, "hook_event_name": "PermissionRequest"}
    answer = project.cli("hook", "wait", stdin=json.dumps(request))
    assert (answer.returncode, answer.stdout) == (0, "")
    assert waiting()
    EVENTS[event](host)
    assert not waiting()
