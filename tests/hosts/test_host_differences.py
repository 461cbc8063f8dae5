"""What only Copilot CLI or only OpenCode does, in the real host."""

import json

import pytest

from tests.hosts.real_hosts import Copilot, OpenCode
from tests.hosts.scripted_model import Use
from tests.support import wait_until

pytestmark = pytest.mark.hosts


def turns(project):
    return json.loads(project.cli("turn_log", "--json").stdout)["data"]["turns"]


@pytest.mark.parametrize("has_own_hooks", [False, True])
def test_copilot_is_served_once_with_claude_codes_settings(connect, project, model, has_own_hooks):
    project.cli("setup", "claude")
    host = connect(Copilot)
    if not has_own_hooks:
        project.cli("setup", "copilot", "--remove")
    host.prompt(host.write("a.py", "# TODO it\n"), "Done.", host.write("a.py", "\n"), "Mended.")
    assert model.news(1).count("lines=1") == 1
    assert model.news(2).count("unfinished it") == 1
    assert "workbench-def" in json.dumps(model.requests[0]["tools"])
    assert [(turn["host"], len(turn["calls"])) for turn in turns(project)] == [("copilot", 1)] * 2


def test_copilot_gets_its_tools_beside_another_server(connect, project, model):
    project.write(".mcp.json", '{"mcpServers": {"other": {"command": "true", "args": []}}}')
    connect(Copilot).prompt("Done.")
    assert "workbench-def" in json.dumps(model.requests[0]["tools"])


def test_copilot_shows_a_note_with_the_next_prompt(connect, project, model):
    host = connect(Copilot)
    host.prompt(host.write("a.py", "a = 1\n"), "Done.")
    project.cli("note", "a.py:1", "A remark").check_returncode()
    host.argv += ["--continue"]
    host.prompt("Noted.")
    assert model.news(0).count("A remark") == 1


def test_opencode_run_is_checked_before_it_leaves_and_keeps_the_notes(connect, project, model):
    host = connect(OpenCode)
    run = host.run_once(
        host.write("a.py", "# TODO it\n"),
        lambda: project.cli("note", "a.py:1", "A remark").check_returncode() or "Done.",
    )
    assert "unfinished it" in run.stderr
    assert [turn["status"] for turn in turns(project)] == ["failed"]
    host.one_prompt += ("--continue",)
    host.run_once("Noted.")
    assert model.news(0).count("A remark") == 1


@pytest.mark.parametrize(
    ("kind", "task"),
    [
        (Copilot, {"agent_type": "general-purpose", "name": "a"}),
        (OpenCode, {"subagent_type": "general"}),
    ],
)
def test_a_subagents_edit_is_checked_in_its_parents_turn(connect, project, model, kind, task):
    host = connect(kind)
    host.prompt(
        Use("task", {"description": "Write it", "prompt": "Write a.py", **task}),
        host.write("a.py", "# TODO it\n"),
        "Written.",
        "Done.",
        host.write("a.py", "\n"),
        "Mended.",
    )
    assert "lines=1" in model.news(2)
    assert "unfinished it" in model.news(4)
    assert [turn["status"] for turn in turns(project)] == ["passed", "failed"]


def test_opencode_sends_nobody_back_after_an_abort(connect, project, model):
    host = connect(OpenCode)
    with host.server() as post:
        session = f"/session/{post('/session', {})['id']}"
        model.script = [
            host.write("a.py", "# TODO it\n"),
            lambda: post(f"{session}/abort", {}) and "Too late.",
            "Done.",
            "No.",
        ]
        for text in ("go", "go on"):
            post(f"{session}/message", {"parts": [{"type": "text", "text": text}]})
        wait_until(lambda: not model.script)
    assert "unfinished it" in model.news(3)
    assert turns(project)[-1]["status"] == "interrupted"
