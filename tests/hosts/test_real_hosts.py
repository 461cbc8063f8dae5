"""From `workbench setup` to a working agent, in each real host."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.hosts.real_hosts import EVERY_HOST
from tests.hosts.slow_crate import MANIFEST
from workbench.journal.database import journal_path

pytestmark = [pytest.mark.hosts, pytest.mark.parametrize("kind", EVERY_HOST)]


def test_the_model_is_offered_the_tools_and_gets_their_text(connect, model, kind):
    host = connect(kind, trusted=False)
    host.prompt(host.use("def", name="total"), host.use("outline", path="gone"), "Done.")

    offered = json.dumps(model.requests[0]["tools"])
    assert "callers" in offered
    assert "turn_end" not in offered
    assert "rust_test" not in offered
    assert "return sum(items)" in model.news(1)
    assert "PATH_NOT_FOUND" in model.news(2)
    with closing(sqlite3.connect(journal_path())) as journal:
        calls = journal.execute("SELECT name, ok, turn NOTNULL FROM tool_calls").fetchall()
    assert calls == [("def", 1, 1), ("outline", 0, 1)]


def test_a_failing_stop_sends_the_agent_back_and_its_fix_is_checked(connect, model, kind):
    host = connect(kind)
    host.prompt(
        host.write("new one.py", "a = 1\nb = 2  # TODO first\n"),
        "Done.",
        host.write("new one.py", "a = 1  # TODO second\n"),
        "Done now.",
        host.write("new one.py", "a = 1\n"),
        "Done at last.",
    )
    assert "lines=2" in model.news(1)
    assert "unfinished first" in model.news(2)
    assert "unfinished second" in model.news(4)


def test_a_note_reaches_the_model_at_a_tool_call_and_at_a_stop(connect, project, model, kind):
    def after_note(text, step):
        return lambda: project.cli("note", "new.py:1", text).check_returncode() or step

    host = connect(kind)
    host.prompt(
        host.write("new.py", "answer = 41\n"),
        after_note("First remark", host.shell("true")),
        after_note("Second remark", "Done."),
        "Noted.",
    )
    assert model.news(2).count("answer = 41\nFirst remark") == 1
    assert ("First remark" in model.news(3), "Second remark" in model.news(3)) == (False, True)


def test_an_agent_that_never_mends_it_is_let_go_after_three_retries(connect, model, kind):
    host = connect(kind)
    host.prompt(host.write("new.py", "# TODO it\n"), "Done.", "No.", "Still no.", "Never.")
    assert "unfinished it" in model.news(4)


def test_the_journal_has_the_prompt_the_answer_and_a_failed_command(connect, project, kind):
    host = connect(kind)
    host.prompt(host.shell("echo x = 1 > made.py; echo oops; exit 3"), "All done.")
    [turn] = json.loads(project.cli("turn_log", "--json").stdout)["data"]["turns"]
    said = "All done." if kind.tells_last_message else None
    assert (turn["host"], turn["prompt"], turn.get("message") or None) == (kind.name, "go", said)
    [call] = turn["calls"]
    assert (call["ok"], "oops" in call["output"]) == (False, True)
    assert [(file["owner"], file["kept"]) for file in turn["files"]] == [("own", True)]


@pytest.mark.needs("cargo")
def test_the_completion_gate_holds_a_turn_until_the_tests_have_run(connect, project, model, kind):
    project.write("Cargo.toml", MANIFEST)
    project.write("src/lib.rs", "")
    project.write(".gitignore", "target\n")
    project.write(".workbench.toml", "cargo.completion_gate = true\n")
    subprocess.run(["cargo", "generate-lockfile", "--offline", "-q"], cwd=project.root, check=True)
    host = connect(kind)
    host.approve_tools()
    host.prompt(
        host.write("tests/sum.rs", "#[test]\nfn sums() {\n    assert_eq!(1 + 1, 2);\n}\n"),
        "Done.",
        host.use("rust_validation_bundle", execute=True),
        "Validated.",
    )
    assert "rust_validation_bundle" in model.news(2)
