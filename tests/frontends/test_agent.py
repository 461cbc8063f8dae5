import json
import os
import signal
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

from tests.support import codes
from workbench.frontends.jsonlines.requests import MAX_LINE_BYTES, BadRequest, parse_request


@pytest.fixture
def agent(project, start_agent):
    project.write("src/cart.py", "def total():\n    return 1\n\n\ntotal()\n")
    project.write("notes.txt", "")
    project.write("build/out.py", "")
    project.write(".gitignore", "build/\n")
    return start_agent()


def test_a_response_has_the_contracts_shape(agent, project):
    response = agent.ask("callers", {"name": "total", "path": "src"})
    assert set(response) == {
        *("id", "ok", "attention", "summary", "data"),
        *("diagnostics", "suggestions", "commands", "metadata"),
    }
    assert (response["ok"], response["attention"]) == (True, False)
    assert response["summary"] == "1 call of total in 1 file"
    assert response["data"]["calls"][0]["path"] == str(project.root / "src/cart.py")
    assert set(response["metadata"]) == {"durationMs", "truncated"}


def test_text_replaces_data_and_has_relative_paths(agent):
    response = agent.ask("def", {"name": "total"}, format="text")
    assert "data" not in response
    assert response["text"].startswith("src/cart.py:1:5: function total")


def test_cut_text_names_the_file_that_holds_all_of_it(agent, project):
    project.write("long.py", "def long():\n" + "    pass\n" * 3000 + "    return 'the end'\n")
    response = agent.ask("def", {"name": "long"}, format="text")
    assert response["metadata"]["truncated"]
    assert "the end" not in response["text"]
    assert "the end" in Path(response["metadata"]["fullOutput"]).read_text()


def test_unreadable_lines_are_answered_and_the_process_carries_on(agent):
    lines = {
        b"{nope": "malformed",
        b'{"id": 1, "tool": "\xff"}': "not UTF-8",
        b"[" * 100_000: "nested too deeply",
        b"[1]": "not a JSON object",
        b'{"id": [], "tool": "tools"}': "`id`",
        b" " * (MAX_LINE_BYTES + 1): "8,388,608 bytes",
    }
    for line, cause in lines.items():
        agent.send_line(line)
        response = agent.receive()
        assert (response["id"], codes(response)) == (None, ["INVALID_REQUEST"])
        assert cause in response["summary"]
    assert agent.ask("tools")["ok"]


def test_each_bad_request_gets_its_code(agent):
    for tool, args, code, hint in [
        ("calers", {}, "UNKNOWN_TOOL", "'callers'"),
        ("def", {"nme": "x"}, "INVALID_ARGUMENT", "'name'"),
        ("def", {}, "INVALID_ARGUMENT", "`name`"),
        ("def", {"name": 5}, "INVALID_ARGUMENT", "`name`"),
        ("def", {"name": "x", "maxResults": 10_001}, "INVALID_ARGUMENT", "10000"),
        ("outline", {"path": "missing"}, "PATH_NOT_FOUND", "does not exist"),
        ("outline", {"path": ".."}, "PATH_OUTSIDE_ROOTS", "outside the roots"),
        ("outline", {"path": "notes.txt"}, "NOT_INDEXED", "supported language"),
        ("outline", {"path": "build"}, "NOT_INDEXED", "ignored"),
        ("outline", {"path": "build/out.py"}, "NOT_INDEXED", "ignored"),
    ]:
        response = agent.ask(tool, args)
        assert (response["ok"], response["attention"], codes(response)) == (False, True, [code])
        assert hint in response["summary"]


def test_a_bom_crlf_and_a_missing_last_newline_are_fine(project):
    lines = '\ufeff{"id": "a", "tool": "status"}\r\n\r\n{"id": "b", "tool": "status"}'
    done = project.cli("agent", stdin=lines)
    answers = map(json.loads, done.stdout.splitlines())
    assert sorted((answer["id"], answer["ok"]) for answer in answers) == [("a", True), ("b", True)]
    assert done.returncode == 0


def test_tools_describe_themselves(agent):
    tools = {tool["name"]: tool for tool in agent.ask("tools")["data"]["tools"]}
    assert tools["def"]["readOnly"]
    assert tools["def"]["inputSchema"]["required"] == ["name"]
    assert "$ref" not in json.dumps(tools)


def start_endless_hook(project, start_agent):
    project.write(".pi/edit-hooks.json", '{"onStop": {"*.py": "sleep 600 #"}}')
    agent = start_agent("--trust")
    agent.ask("turn_begin")
    agent.ask("file_edited", {"path": str(project.write("a.py", "def a(): pass\n"))})
    return agent, agent.send("turn_end")


def test_a_long_request_delays_no_other_and_can_be_cancelled(project, start_agent):
    agent, slow = start_endless_hook(project, start_agent)
    assert agent.ask("def", {"name": "a"})["data"]["total"] == 1
    cancelling = agent.send("cancel", {"id": slow})
    answers = {answer["id"]: answer for answer in (agent.receive(), agent.receive())}
    assert answers[cancelling]["data"] == {"cancelled": True}
    assert codes(answers[slow]) == ["CANCELLED"]


@pytest.fixture
def ctrl_c_not_ignored():
    """A suite started as a background job ignores SIGINT, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_ends_quietly(project, start_agent, ctrl_c_not_ignored):
    agent, _ = start_endless_hook(project, start_agent)
    agent.process.send_signal(signal.SIGINT)
    assert agent.process.wait(60) == 130
    assert agent.process.stderr.read() == b""


def test_a_closed_pipe_ends_quietly(agent):
    agent.process.stdout.close()
    agent.send("tools")
    assert agent.finish() == 0
    assert agent.process.stderr.read() == b""


def test_a_reader_that_stops_reading_cannot_keep_the_process_from_ending(agent):
    for _ in range(100):
        agent.send("tools")
    agent.process.stdout.read(1)
    agent.process.terminate()
    assert agent.process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals one thread by its id")
def test_a_signal_that_another_thread_takes_still_ends_it(agent):
    agent.ask("def", {"name": "total"})
    threads = set(map(int, os.listdir(f"/proc/{agent.process.pid}/task")))
    os.kill(min(threads - {agent.process.pid}), signal.SIGTERM)
    assert agent.process.wait(60) == 128 + signal.SIGTERM


def test_pipelined_requests_each_get_exactly_one_response(agent):
    def send_all():
        for _ in range(2000):
            agent.send("def", {"name": "total"})
        agent.process.stdin.close()

    threading.Thread(target=send_all).start()
    answers = [json.loads(line) for line in agent.process.stdout]
    assert sorted(answer["id"] for answer in answers if answer["ok"]) == list(range(1, 2001))
    assert agent.process.wait(60) == 0


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
REQUESTS = st.dictionaries(st.sampled_from(["id", "tool", "args", "format", "cwd", "x"]), JSON)


@given(st.binary() | REQUESTS.map(lambda request: json.dumps(request).encode()))
def test_any_line_is_a_request_or_a_refusal(line):
    try:
        assert isinstance(parse_request(line).tool, str)
    except BadRequest as refusal:
        code = refusal.diagnostic.code
    else:
        return
    assert code == "INVALID_REQUEST"


@given(st.data())
def test_no_arguments_make_a_reading_tool_meet_a_bug(project, workbench, data):
    project.write("a.py", "def a(): a()\n")
    tools = [tool for tool in workbench.call("tools", {}).data.tools if tool.read_only]
    tool = data.draw(st.sampled_from([t for t in tools if t.input_schema["properties"]]))
    arguments = dict.fromkeys(tool.input_schema["required"], "a")
    names = st.sampled_from(list(tool.input_schema["properties"]))
    arguments |= data.draw(st.dictionaries(names, st.text() | JSON, max_size=2))
    assert "INTERNAL_ERROR" not in codes(workbench.call(tool.name, arguments))
