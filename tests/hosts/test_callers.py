"""Which tree an MCP call acts on, when a subagent in a worktree shares the server."""

import json

import pytest

from tests.hook.payloads import Host, InProcessHost
from tests.hook.test_worktrees import add_worktree
from tests.hosts.test_mcp import SHOP, converse, text_of
from tests.turns.support import Turns
from workbench.frontends.mcp_roots import place_call

RENAME = {"name": "total", "newName": "amount", "apply": True}


@pytest.fixture
def parent(project):
    project.write("shop.py", SHOP)
    project.commit()
    host = InProcessHost(project)
    host.prompt()
    return host


def located(project, cwd, tool, arguments):
    call = {"tool_name": tool, "tool_input": arguments}
    return Host(project).send("locate", "PreToolUse", cwd=cwd, **call)


def test_the_hook_names_the_caller_and_the_server_acts_there(project, parent, workbench):
    side = add_worktree(project, "../side")
    InProcessHost(project, "a newer session").prompt()
    [reply] = located(project, side.root, "mcp__workbench__rename", RENAME).values()
    assert reply.keys() == {"hookEventName", "updatedInput"}

    async def conversation(client):
        assert not (await client.call_tool("rename", reply["updatedInput"])).is_error

    converse(project, conversation)
    assert "amount" in (side.root / "shop.py").read_text()
    assert (project.root / "shop.py").read_text() == SHOP
    newer, own = Turns(workbench, project).log()
    assert ([call.name for call in own.calls], newer.calls) == (["rename"], [])


def test_the_hook_leaves_other_tools_alone(project):
    assert located(project, ".", "mcp__other__rename", RENAME) == {}


def test_an_unknown_caller_may_read_but_not_write_while_a_subagent_works(project, parent):
    side = add_worktree(project, "../side")
    parent.shell("true", cwd=side.root, agent_id="a1")

    async def conversation(client):
        refused = await client.call_tool("rename", RENAME)
        assert (refused.is_error, "ROOTS_UNKNOWN" in text_of(refused)) == (True, True)
        read = await client.call_tool("def", {"name": "total"})
        assert (read.is_error, "ROOTS_UNKNOWN" in text_of(read)) == (False, True)
        assert not (await client.call_tool("rename", RENAME | {"path": str(side.root)})).is_error

    converse(project, conversation)
    assert (project.root / "shop.py").read_text() == SHOP


def is_refused(workbench):
    return place_call(workbench, {}, None, acts=True).doubt is not None


@pytest.mark.parametrize("ends", ["with its result", "with the turn"])
def test_the_refusal_lasts_while_the_subagent_does(project, parent, workbench, ends):
    side = add_worktree(project, "../side")
    parent.shell("true", cwd=side.root)
    assert not is_refused(workbench)
    parent.shell("true", cwd=side.root, agent_id="a1")
    assert (is_refused(workbench), is_refused(workbench.following(side.root))) == (True, False)
    if ends == "with the turn":
        parent.stop()
    else:
        result = {"status": "completed", "agentId": "a1"}
        parent.send("accumulate", "PostToolUse", tool_name="Agent", tool_response=result)
    assert not is_refused(workbench)


def test_a_subagent_that_reaches_into_a_worktree_works_there(project, parent, workbench):
    add_worktree(project, "../side")
    parent.shell("echo x > a.txt", agent_id="a1")
    assert not is_refused(workbench)
    parent.shell("cd ../side && echo x > a.txt", agent_id="a1")
    assert is_refused(workbench)


def test_another_sessions_subagent_in_its_parents_tree_stops_nobody(project, parent, workbench):
    other = InProcessHost(add_worktree(project, "../side"), "other")
    other.prompt()
    other.shell("true", agent_id="a1")
    assert not is_refused(workbench)


def test_setup_adds_the_hook_for_our_tools_only(project):
    project.cli("setup", "claude")
    [group] = json.loads((project.root / ".claude/settings.json").read_text())["hooks"][
        "PreToolUse"
    ]
    assert group["matcher"] == "mcp__workbench__.*"
    assert group["hooks"][0]["command"].endswith("hook locate")
