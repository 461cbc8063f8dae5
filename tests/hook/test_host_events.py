"""What each host's events put in the journal."""

import json
import subprocess
import sys

import pytest

from tests.hook.payloads import InProcessHost
from tests.support import Project
from tests.turns.support import use_settings

BASH = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
GEMINI_SHELL = {"tool_name": "run_shell_command", "tool_input": {"command": "pytest"}}


def test_each_hosts_failed_command_is_kept_with_the_end_of_its_output(host, home, log):
    item = {"type": "CommandExecution", "id": "call_1", "exit_code": 3}
    transcript = Project(home).write("rollout.jsonl", json.dumps({"payload": {"item": item}}))
    codex = {**BASH, "turn_id": "t1", "transcript_path": str(transcript), "tool_response": "oops\n"}
    gemini = {"llmContent": "Output: oops\nExit Code: 3\n", "returnDisplay": "oops"}
    host.send("accumulate", "PostToolUseFailure", **BASH, error="x" * 9000 + "\noops")
    host.send("accumulate", "PostToolUse", **codex, tool_use_id="call_1")
    host.send("accumulate", "AfterTool", **GEMINI_SHELL, tool_response=gemini)
    host.send("accumulate", "PostToolUse", **codex, tool_use_id="call_2")
    *failed, passed = log()[0].calls
    assert [(call.ok, call.output[-4:]) for call in failed] == [(False, "oops")] * 3
    assert (len(failed[0].output), passed.ok, passed.output) == (4000, True, None)


@pytest.mark.parametrize("keeps", [True, False])
def test_prompts_messages_and_output_are_kept_unless_the_user_says_no(host, home, log, keeps):
    use_settings(f"[journal]\nkeep_prompts = {str(keeps).lower()}")
    host.send("begin", "UserPromptSubmit", prompt="private ask \ud83d", prompt_id="1")
    host.send("accumulate", "PostToolUseFailure", **BASH, error="private output")
    host.stop(last_assistant_message="private answer")
    [turn] = log()
    kept = (turn.prompt, turn.calls[0].output, turn.message)
    assert kept == (("private ask ?", "private output", "private answer") if keeps else (None,) * 3)
    assert turn.host == "claude"
    stored = b"".join(path.read_bytes() for path in (home / "state").glob("journal*"))
    assert (b"private" in stored) == keeps


@pytest.mark.parametrize(
    ("script", "at_stop", "with_prompt"),
    [
        ("true", {"background_tasks": [{"id": "b1"}]}, {"prompt": "go on"}),
        ("true", {}, {"prompt": "<task-notification>done</task-notification>"}),
        ("true", {}, {"prompt": "done", "source": "system"}),
        ("true > /dev/null 2>&1 &", {}, {"prompt": "go on"}),
    ],
)
def test_a_write_after_the_stop_counts_where_a_command_was_left_running(
    host, project, script, at_stop, with_prompt
):
    host.prompt()
    host.shell(script)
    assert host.stop(**at_stop) == {}
    project.write("late.py", "BAD\n")
    host.send("begin", "UserPromptSubmit", **with_prompt)
    assert "late.py:BAD" in host.stop()["reason"]


@pytest.mark.parametrize("has_ended", [False, True])
def test_codexs_transcript_tells_whether_a_command_outlasts_the_stop(
    host, project, home, has_ended
):
    entries = [{"output": "Wall time: 0.3 seconds\nProcess running with session ID 37\n"}]
    entries += [{"type": "item_completed", "item": {"process_id": "37"}}] * has_ended
    lines = "".join(json.dumps({"payload": entry}) + "\n" for entry in entries)
    host.prompt()
    host.stop(turn_id="t1", transcript_path=str(Project(home).write("rollout.jsonl", lines)))
    project.write("late.py", "BAD\n")
    host.prompt()
    assert (host.stop() == {}) == has_ended


def test_the_users_own_edit_between_turns_does_not(host, project):
    host.prompt()
    host.shell("true && echo 'a & b' 2>&1")
    host.stop(background_tasks=[])
    project.write("mine.py", "BAD\n")
    host.prompt()
    assert host.stop() == {}


def test_the_first_to_stop_is_not_blamed_for_the_others_shell_edit(host, project, log):
    other = InProcessHost(project, "other")
    host.prompt()
    other.prompt()
    other.shell("echo BAD > theirs.py")
    host.shell("echo good > ours.py")
    project.write("whose.py", "good\n")
    assert host.stop() == {}
    assert "theirs.py:BAD" in other.stop()["reason"]
    owners = {file.path.rpartition("/")[2]: file.owner for file in log()[1].files}
    assert owners == {"ours.py": "own", "whose.py": "unknown"}


def test_on_edit_runs_for_a_bare_name_and_for_an_indented_patch(host, project):
    path = project.write("pkg/deep.py", "x = 1\n")
    found = {"returnDisplay": {"filePath": str(path)}}
    edit = {"tool_name": "replace", "tool_input": {"file_path": "deep.py"}, "tool_response": found}
    patch = "  *** Begin Patch\n  *** Add File: pkg/deep.py \n+x = 1\n*** End Patch"
    for reply in (
        host.send("accumulate", "AfterTool", **edit),
        host.tool("apply_patch", command=patch),
    ):
        assert f"saw {path}" in reply["hookSpecificOutput"]["additionalContext"]


def test_a_read_in_an_open_turn_is_noted_without_the_slow_imports(host, project, log):
    host.prompt()
    event = {"session_id": host.session, "cwd": str(project.root), "duration_ms": 7}
    event |= {"tool_name": "Read", "tool_input": {"file_path": str(project.root / "é b.py")}}
    argv = [sys.executable, "-X", "importtime", "-P", "-m", "workbench", "hook", "accumulate"]
    done = subprocess.run(argv, input=json.dumps(event), capture_output=True, text=True, check=True)
    assert "quick_call" in done.stderr
    assert "msgspec" not in done.stderr
    assert [(c.name, c.summary, c.duration_ms) for c in log()[0].calls] == [("Read", "é b.py", 7)]
