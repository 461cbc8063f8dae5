"""Cursor, VS Code and Copilot CLI, by events in their documented form."""

import json
import os
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tests.hook.payloads import Host
from tests.support import Project
from tests.turns.support import use_hooks

STAMP = {"timestamp": "2026-01-01T00:00:00.000Z"}


def test_cursor_from_prompt_to_follow_up(host, project, log):
    def send(step, name, **fields):
        event = {"conversation_id": "c", "cursor_version": "3.0.0", "hook_event_name": name}
        event |= {"workspace_roots": [str(project.root)], **fields}
        return host.deliver(step, event, {"CLAUDE_PROJECT_DIR": str(project.root)})

    send("begin", "beforeSubmitPrompt", prompt="go")
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(project.write("a.py", "BAD\n"))}}
    assert "saw " in send("accumulate", "postToolUse", **edit)["additional_context"]
    shell = {"tool_name": "Shell", "tool_input": {"command": "make"}}
    send("accumulate", "postToolUse", **shell, tool_output='{"exitCode": 2, "output": "oops"}')
    assert send("check", "stop", status="aborted") == {}
    [turn] = log()
    assert (turn.host, turn.calls[1].ok, turn.calls[1].output) == ("cursor", False, "oops")
    assert turn.ended is None

    project.cli("note", "a.py:1", "A remark").check_returncode()
    assert send("begin", "beforeSubmitPrompt", prompt="go on") == {}
    assert send("accumulate", "postToolUseFailure", **shell, error_message="timed out") == {}
    follow_up = send("check", "stop", status="completed")["followup_message"]
    assert "a.py:BAD" in follow_up
    assert "A remark" in follow_up


@pytest.mark.parametrize(
    "keys", [("session_id", "hook_event_name"), ("sessionId", "hookEventName")]
)
def test_vs_code_from_prompt_to_block(host, project, log, keys):
    def send(step, name, **fields):
        event = {keys[0]: "v", keys[1]: name, "cwd": str(project.root), **STAMP, **fields}
        return host.deliver(step, event, {"CLAUDE_PROJECT_DIR": str(project.root)})

    send("begin", "UserPromptSubmit", prompt="go")
    edits = [{"filePath": str(project.write(name, "BAD\n"))} for name in ("a.py", "b.py")]
    for tool, arguments in (
        ("create_file", edits[1]),
        ("multi_replace_string_in_file", {"replacements": edits}),
    ):
        reply = send("accumulate", "PostToolUse", tool_name=tool, tool_input=arguments)
        assert f"saw {project.root}/b.py" in reply["hookSpecificOutput"]["additionalContext"]
    project.cli("note", "a.py:1", "A remark").check_returncode()
    assert send("begin", "UserPromptSubmit", prompt="go on") == {}
    block = send("check", "Stop")["hookSpecificOutput"]
    assert (block["hookEventName"], block["decision"]) == ("Stop", "block")
    assert "A remark" in block["reason"]
    assert {(turn.host, turn.session) for turn in log()} == {("vscode", "v")}


def test_codex_gets_no_key_that_would_let_the_agent_go(host):
    host.write("a.py", "BAD\n")
    assert host.stop(turn_id="t", **STAMP).keys() == {"decision", "reason"}


def test_an_event_that_two_sets_of_hooks_get_in_turn_is_served_once(host, project, log):
    host = Host(project)
    for _ in range(2):
        host.send("begin", "UserPromptSubmit", prompt="go", **STAMP)
    for _ in range(2):
        host.send("accumulate", "PostToolUse", tool_name="read_file", **STAMP)
    project.write("a.py", "BAD\n")
    assert "retry 1" in host.stop(**STAMP)["reason"]
    assert host.stop(**STAMP) == {}
    assert "retry 2" in host.stop(timestamp="2026-01-01T00:00:09.000Z")["reason"]
    assert sorted(len(turn.calls) for turn in log()) == [0, 1]


def test_an_event_with_no_stamp_is_a_repeat_only_while_its_twin_runs(host, project, home):
    waits = f"echo >> '{home}/runs'; until [ -e '{home}/go' ]; do sleep 0.1; done; false"
    use_hooks(project, {"onStop": {"*.py": waits}})
    host.write("a.py", "")
    with ThreadPoolExecutor() as pool:
        stops = [pool.submit(Host(project).stop) for _ in range(2)]
        try:
            assert next(as_completed(stops, timeout=60)).result() == {}
        finally:
            (home / "go").touch()
    assert sorted("retry 1" in stop.result().get("reason", "") for stop in stops) == [False, True]
    assert "retry 2" in Host(project).stop()["reason"]


def test_setup_finds_the_hosts_by_their_programs(project, home):
    for program in ("code", "cursor-agent", "opencode"):
        Project(home).write(f"bin/{program}", "").chmod(0o755)
    project.cli("setup", "--yes", env={"PATH": f"{home}/bin:{os.environ['PATH']}"})
    checks = json.loads(project.cli("doctor", "--json").stdout)["data"]["checks"]
    connected = {each["name"] for each in checks if "".join(each["facts"]).startswith("connected")}
    assert {"copilot", "cursor", "opencode"} <= connected
    cursor = json.loads((project.root / ".cursor/hooks.json").read_text())
    assert (cursor["version"], cursor["hooks"]["stop"][0]["loop_limit"]) == (1, None)


def test_the_edit_of_copilots_nested_subagent_is_checked_at_the_top(host, project, home):
    env = {"COPILOT_PROJECT_DIR": str(project.root)}
    (home / ".copilot/session-state" / host.session).mkdir(parents=True)
    child = {"session_id": "child", "agent_id": "child", "parent_agent_id": host.session}
    nested = {"session_id": "nested", "agent_id": "nested", "parent_agent_id": "child"}
    host.send("begin", "UserPromptSubmit", env=env, prompt="go")
    edit = {"tool_name": "Write", "tool_input": {"path": str(project.write("a.py", "BAD\n"))}}
    host.send("accumulate", "PostToolUse", env=env, **edit, **nested)
    host.send("accumulate", "PostToolUse", env=env, tool_name="Agent", **child)
    assert host.stop(env=env, **child) == {}
    assert "a.py:BAD" in host.stop(env=env)["reason"]
