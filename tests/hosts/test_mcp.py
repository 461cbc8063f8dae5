"""`workbench mcp`, through the SDK's client and, for how it ends, through bare pipes."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import mcp_types
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.hosts.slow_crate import MANIFEST, slow_crate, slow_test_pid
from tests.support import WORKBENCH, is_running, wait_until
from workbench.journal.database import journal_path

SHOP = "def total(items):\n    return sum(items)\n"
# On the safe side: o200k_base spends a token on every 4.3 characters of this listing.
CHARACTERS_PER_TOKEN = 3.5


def converse(project, conversation, *flags, **options):
    async def main():
        server = StdioServerParameters(
            command=WORKBENCH[0],
            args=[*WORKBENCH[1:], "mcp", *flags],
            cwd=project.root,
            env=dict(os.environ),
        )
        async with (
            stdio_client(server, sys.__stderr__) as pipes,
            ClientSession(*pipes, **options) as client,
        ):
            await client.initialize()
            await conversation(client)

    asyncio.run(asyncio.wait_for(main(), 200))


async def offered(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


def text_of(result):
    (block,) = result.content
    return block.text


@pytest.mark.needs("cargo", "rg")
def test_what_a_model_is_offered(project):
    async def conversation(client):
        tools = await offered(client)
        assert {"def", "callers", "ast_grep", "ripgrep"} <= tools.keys()
        assert not {"turn_begin", "file_edited", "turn_end", "cancel", "rust_test"} & tools.keys()
        assert "undo" not in tools
        for name, tool in tools.items():
            hints = tool.annotations
            asks = [not hints.read_only_hint, hints.destructive_hint, hints.open_world_hint]
            assert asks == [name in ("rewrite", "rename", "test")] * 3

        project.write("Cargo.toml", MANIFEST)
        tools = await offered(client)
        assert tools["rust_test"].annotations.destructive_hint
        whole = [[tool.name, tool.description, tool.input_schema] for tool in tools.values()]
        assert len(json.dumps(whole, separators=(",", ":"))) / CHARACTERS_PER_TOKEN < 4500

    converse(project, conversation)


def test_results_are_text_faults_are_errors_and_calls_are_journalled(project):
    project.write("shop.py", SHOP)

    async def conversation(client):
        found = await client.call_tool("def", {"name": "total"})
        assert (found.is_error, found.structured_content) == (False, None)
        assert "shop.py:1" in text_of(found)
        for tool, arguments, code in [
            ("def", None, "INVALID_ARGUMENT"),
            ("def", {"name": 3}, "INVALID_ARGUMENT"),
            ("turn_end", {}, "UNKNOWN_TOOL"),
            ("outline", {"path": ".."}, "PATH_OUTSIDE_ROOTS"),
        ]:
            refusal = await client.call_tool(tool, arguments)
            assert refusal.is_error
            assert code in text_of(refusal)

    converse(project, conversation)
    with closing(sqlite3.connect(journal_path())) as journal:
        calls = journal.execute("SELECT name, ok FROM tool_calls ORDER BY id").fetchall()
    assert (calls[0], calls[-1]) == (("def", 1), ("outline", 0))


@pytest.mark.needs("rg")
@pytest.mark.skipif(sys.platform == "darwin", reason="its file systems take only UTF-8 names")
def test_odd_file_names_reach_the_client_in_text_and_in_json(project):
    for name in (os.fsdecode(b"caf\xe9.py"), "two\nlines.py", "\x1b[31m.py"):
        project.write(name, SHOP)

    async def conversation(client):
        for tool, arguments in [
            ("def", {"name": "total"}),
            ("status", {}),
            ("ripgrep", {"pattern": "total"}),
        ]:
            result = await client.call_tool(tool, arguments)
            assert not result.is_error
            assert "caf\ufffd.py" in text_of(result)
        assert len(result.structured_content["data"]["matches"]) == 3

    converse(project, conversation, "--json")


def test_tools_follow_the_client_into_a_worktree_and_nowhere_else(project, home):
    project.write("shop.py", SHOP)
    project.commit()
    project.git("worktree", "add", "-b", "side", "../my side")
    side = project.root.parent / "my side"
    (side / "shop.py").write_text(SHOP.replace("sum", "max"))
    (home / "shop.py").write_text(SHOP.replace("sum", "min"))
    roots = []

    async def list_roots(context):
        return mcp_types.ListRootsResult(roots=[mcp_types.Root(uri=r.as_uri()) for r in roots])

    async def conversation(client):
        for root, arguments, body in [
            (project.root, {}, "sum"),
            (side, {}, "max"),
            (home, {}, "sum"),
            (project.root, {"path": str(side)}, "max"),
        ]:
            roots[:] = [root]
            found = await client.call_tool("def", {"name": "total", **arguments})
            assert f"{body}(items)" in text_of(found)

    converse(project, conversation, list_roots_callback=list_roots)


def test_answers_fit_what_hosts_show(project):
    project.write("a.py", f"old('{'x' * 100}')\n" * 1000)

    async def conversation(client):
        for replacement, limit in (("new($A)", 40_000), ("new($A", 10_000)):
            asked = {"pattern": "old($A)", "replacement": replacement, "apply": limit == 10_000}
            text = text_of(await client.call_tool("rewrite", asked))
            assert limit / 2 < len(text) < limit
            assert "Rewrite old($A)" in text

    converse(project, conversation)


def test_a_broken_config_is_named_by_each_call_until_it_is_mended(project):
    project.write(".workbench.toml", "[hooks")

    async def conversation(client):
        assert "def" in await offered(client)
        assert "INVALID_CONFIG" in text_of(await client.call_tool("outline", {}))
        project.write(".workbench.toml", "")
        assert "INVALID_CONFIG" not in text_of(await client.call_tool("outline", {}))

    converse(project, conversation)


@pytest.mark.needs("cargo")
def test_a_long_call_reports_progress_delays_no_other_and_can_be_cancelled(project):
    slow_crate(project)
    project.write("shop.py", SHOP)
    steps = []

    async def note(progress, total, message):
        steps.append(progress)

    async def conversation(client):
        call = client.call_tool("rust_test", {"execute": True}, progress_callback=note)
        running = asyncio.create_task(call)
        pid = await asyncio.to_thread(slow_test_pid, project)
        assert "sum(items)" in text_of(await client.call_tool("def", {"name": "total"}))
        running.cancel()
        await asyncio.to_thread(wait_until, lambda: not is_running(pid))
        assert "def" in await offered(client)

    converse(project, conversation)
    assert steps
    assert steps == sorted(set(steps))


def opening_then(tool, arguments):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "pipe", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)


def test_requests_piped_in_are_answered_before_it_exits(project):
    project.write("shop.py", SHOP)
    run = project.cli("mcp", stdin="not json\n" + opening_then("def", {"name": "total"}))
    assert run.returncode == 0
    assert "sum(items)" in json.loads(run.stdout.splitlines()[-1])["result"]["content"][0]["text"]


@pytest.mark.needs("cargo")
@pytest.mark.parametrize("ending", ["host dies", "SIGTERM"])
def test_no_child_is_left(project, ending):
    slow_crate(project)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*WORKBENCH, "mcp"], cwd=project.root, text=True, **pipes) as server:
        server.stdin.write(opening_then("rust_test", {"execute": True}))
        server.stdin.flush()
        pid = slow_test_pid(project)
        if ending == "SIGTERM":
            server.terminate()
        else:
            server.stdin.close()
            server.stdout.close()
        assert server.wait(60) == (128 + signal.SIGTERM if ending == "SIGTERM" else 0)
        assert server.stderr.read() == ""
    wait_until(lambda: not is_running(pid))


def test_a_client_of_the_newer_protocol_is_asked_for_its_roots_by_a_result(project):
    project.write("shop.py", SHOP)
    project.commit()
    project.git("worktree", "add", "../side")
    side = project.root.parent / "side"
    (side / "shop.py").write_text(SHOP.replace("sum", "max"))
    envelope = {"protocolVersion": "2026-07-28", "clientCapabilities": {"roots": {}}}
    call = {"name": "def", "arguments": {"name": "total"}}
    call["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}
    answered = call | {"inputResponses": {"roots": {"roots": [{"uri": side.as_uri()}]}}}
    requests = (
        {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        for number, params in enumerate((call, answered))
    )
    run = project.cli("mcp", stdin="".join(json.dumps(each) + "\n" for each in requests))
    results = {reply["id"]: reply["result"] for reply in map(json.loads, run.stdout.splitlines())}
    assert results[0]["inputRequests"]["roots"]["method"] == "roots/list"
    assert "max(items)" in results[1]["content"][0]["text"]


def test_only_the_chosen_tools_are_listed_and_served(project):
    async def conversation(client):
        assert (await offered(client)).keys() == {"def", "test"}
        assert "UNKNOWN_TOOL" in text_of(await client.call_tool("map", {}))

    converse(project, conversation, "--tools", "def,test")
    refused = project.cli("mcp", "--tools", "def,calers")
    assert (refused.returncode, "callers" in refused.stderr) == (2, True)


def test_a_host_that_gave_up_on_the_newer_protocol_is_served_in_the_older(project):
    envelope = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}
    client = {"capabilities": {}, "clientInfo": {"name": "host", "version": "1"}}
    messages = [
        {"id": 1, "method": "server/discover", "params": {"_meta": meta}},
        {"id": 2, "method": "initialize", "params": {"protocolVersion": "2025-11-25", **client}},
        {"method": "notifications/initialized"},
        {"id": 3, "method": "tools/list"},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
    replies = map(json.loads, project.cli("mcp", stdin=lines).stdout.splitlines())
    results = {reply["id"]: reply.get("result") for reply in replies}
    assert results[2]["protocolVersion"] == "2025-11-25"
    assert "def" in [tool["name"] for tool in results[3]["tools"]]
