"""What happens around the stop hooks: other writes, a kill, and the audit."""

import subprocess

import pytest

from tests.support import codes, is_running, wait_until
from tests.turns.support import FAILS_ON_BAD, use_hooks, use_settings

TEST = "def test_total():\n    assert total() == 2\n"
SKIPPED = f"import pytest\n\n@pytest.mark.skip\n{TEST}"


def test_a_write_to_another_file_while_the_hooks_run_is_checked(start_agent, project, turns):
    waits = "touch started; until test -e go; do sleep 0.02; done"
    use_hooks(project, {"onStop": {"*.py": [waits, FAILS_ON_BAD]}})
    project.commit()
    turns.begin()
    turns.edit("a.py")
    agent = start_agent()
    agent.send("turn_end")
    wait_until((project.root / "started").exists)
    project.write("b.py", "BAD\n")
    project.write("go", "")
    assert "b.py:BAD" in agent.receive()["data"]["followUp"]
    assert turns.names(file.path for file in turns.log()[0].files) == ["a.py", "b.py"]
    assert "b.py:BAD" in turns.end().data.follow_up


@pytest.mark.parametrize(("last", "background"), [("true", False), ("sed -n 1p {file}", True)])
def test_a_write_during_a_files_own_hook_is_checked_unless_that_hook_may_have_made_it(
    start_agent, project, turns, last, background
):
    waits = f"touch started; until test -e go; do sleep 0.02; done; {last}"
    use_hooks(project, {"onStop": {"*.py": [FAILS_ON_BAD, waits]}})
    turns.begin()
    turns.edit("a.py")
    agent = start_agent()
    agent.send("turn_end", {"background": background})
    wait_until((project.root / "started").exists)
    project.write("a.py", "BAD\n")
    project.write("go", "")
    assert "a.py:BAD" in agent.receive()["data"]["followUp"]


def test_a_file_that_a_formatter_may_have_written_is_named(turns, project):
    use_hooks(project, {"onStop": {"*.py": "echo more >> {file}"}})
    turns.begin()
    turns.edit("a.py")
    assert turns.names(turns.end().data.rewritten) == ["a.py"]


def test_a_write_to_a_file_whose_hooks_have_run_is_checked_again(turns, project):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD, "*.txt": "sleep 0.1; echo BAD > a.py"}})
    turns.begin()
    turns.edit("a.py")
    turns.edit("b.txt")
    assert "a.py:BAD" in turns.end().data.follow_up


def test_a_claim_covers_the_content_that_was_reported(turns, project):
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    turns.begin()
    turns.other("never stops").edit("a.py", "good\n")
    project.write("a.py", "BAD\n")
    assert "a.py:BAD" in turns.end().data.follow_up


@pytest.mark.needs("ps")
def test_a_hook_command_ends_with_the_process_that_started_it(start_agent, project, turns):
    use_hooks(project, {"onStop": {"*.py": "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait"}})
    turns.edit("a.py")
    agent = start_agent()
    agent.send("turn_end")
    wait_until((project.root / "pid").exists)
    # Its guard is a second child, which starts a moment after the command.
    parents = ["ps", "-A", "-o", "ppid="]
    wait_until(
        lambda: subprocess.check_output(parents).split().count(b"%d" % agent.process.pid) > 1
    )
    agent.process.kill()
    wait_until(lambda: not is_running(int((project.root / "pid").read_text())))


@pytest.mark.parametrize(
    ("setting", "told", "sent_back"),
    [("off", 0, [False, False]), ("notify", 1, [False]), ("block", 1, [True, False])],
)
def test_the_audit_tells_the_user_or_sends_the_agent_back_once(
    turns, project, setting, told, sent_back
):
    use_settings(f"[hooks]\naudit = '{setting}'")
    project.write("test_shop.py", TEST)
    project.commit()
    turns.begin()
    project.write("test_shop.py", SKIPPED)
    for expected in sent_back:
        response = turns.end()
        assert codes(response) == ["TEST_DISABLED"] * told
        assert ("test_total" in (response.data.follow_up or "")) == expected
    assert [finding.code for finding in turns.log()[0].findings] == ["TEST_DISABLED"] * told


def test_the_audit_spans_a_prompts_retries_and_knows_what_failed(turns, project):
    use_settings("[hooks]\naudit = 'block'")
    fails_until_skipped = "grep -q skip test_shop.py || ! echo FAILED test_shop.py::test_total"
    use_hooks(project, {"onStop": {"*.py": fails_until_skipped}})
    project.write("test_shop.py", TEST)
    project.commit()
    turns.call("turn_begin", prompt="Mend total")
    turns.edit("shop.py")
    assert "FAILED" in turns.end().data.follow_up
    turns.edit("test_shop.py", SKIPPED)
    assert "after it failed" in turns.end().data.follow_up
    turns.edit("test_shop.py", TEST + "# skip\n")
    assert turns.end().diagnostics == []
    first = turns.log()[-1].id
    assert [(t.request, t.retry, t.prompt) for t in turns.log()] == [
        (first, retry, "Mend total") for retry in (2, 1, 0)
    ]
