"""Only the person begins a prompt, and a stop judges all that no stop has let go."""

import pytest

from tests.hook.test_worktrees import add_worktree
from tests.journal.test_durability import sql
from tests.runners.projects import with_pytest
from tests.turns.support import trust_project, use_settings

CART = "def total(prices):\n    return sum(prices)\n"
KEPT = "from cart import total\n\n\ndef test_empty():\n    assert total([]) == 0\n"
TESTS = KEPT + "\n\ndef test_total():\n    assert total([2, 3]) == 5\n"
NOT_THE_PERSONS = [
    {"prompt": "<task-notification>\n<status>completed</status>\n</task-notification>"},
    {"prompt": "wake up", "source": "system"},
    {"prompt": "look into it", "turn_id": "t2", "agent_id": "a1"},
]


@pytest.fixture
def audited(host, project):
    use_settings('[hooks]\naudit = "block"')
    project.write("cart.py", CART)
    project.write("test_cart.py", TESTS)
    project.write(".gitignore", ".venv\n__pycache__\n")
    project.commit()
    host.prompt()
    return host


@pytest.mark.parametrize("fields", NOT_THE_PERSONS)
def test_a_hosts_own_prompt_leaves_the_turn_and_its_budget_alone(host, log, fields):
    host.prompt("mend it")
    host.write("a.py", "BAD\n")
    host.send("begin", "UserPromptSubmit", **fields)
    assert "retry 1 of 3" in host.stop()["reason"]
    host.send("begin", "UserPromptSubmit", **fields)
    assert "retry 2 of 3" in host.stop()["reason"]
    assert [(turn.prompt, turn.retry) for turn in log()] == [("mend it", 1), ("mend it", 0)]


def test_a_notice_after_the_stop_belongs_to_the_last_prompt(host, log):
    host.prompt("mend it")
    host.stop()
    host.send("begin", "UserPromptSubmit", **NOT_THE_PERSONS[0])
    assert [(turn.prompt, turn.request) for turn in log()] == [("mend it", 1)] * 2


@pytest.mark.parametrize("interruptions", [1, 3])
def test_an_interrupted_turn_is_audited_at_the_next_stop_and_no_later(audited, interruptions):
    audited.write("test_cart.py", KEPT)
    for _ in range(interruptions):
        audited.prompt("no, wait")
    audited.write("test_cart.py", f"{KEPT}# more\n")
    assert "TEST_REMOVED" in audited.stop()["reason"]
    assert "decision" not in audited.stop()
    audited.prompt()
    assert audited.stop() == {}


def test_a_new_prompt_is_sent_back_only_for_a_new_finding(audited):
    audited.write("test_cart.py", KEPT)
    assert "test_total" in audited.stop()["reason"]
    audited.prompt("that is fine")
    audited.write("test_cart.py", "from cart import total\n")
    assert "test_empty" in audited.stop()["reason"]
    audited.prompt("so is that")
    assert "decision" not in audited.stop()


def test_what_the_person_restored_or_trusted_in_between_is_no_finding(audited, project):
    audited.write("test_cart.py", KEPT)
    assert "TEST_REMOVED" in audited.stop()["reason"]
    project.write("test_cart.py", TESTS)
    trust_project(project)
    audited.prompt()
    assert audited.stop() == {}


@pytest.mark.parametrize("was_sent_back", [False, True])
def test_a_test_broken_before_an_interruption_is_no_older_failure(
    audited, project, workbench, was_sent_back
):
    with_pytest(project)
    project.write(".workbench.toml", "tests.completion_gate = true\n")
    project.commit()
    trust_project(project)
    audited.stop()
    audited.stop()
    audited.prompt()
    audited.write("cart.py", CART.replace("sum", "len"))
    if was_sent_back:
        audited.stop()
    else:
        workbench.call("test", {"execute": True})
    audited.prompt("and another thing")
    assert "test_total" in audited.stop()["reason"]


def test_a_patch_line_with_a_long_run_of_spaces_is_read(host, log):
    host.tool("apply_patch", command=f"*** Add File: a{' ' * 300_000}b \n")
    assert log()[0].calls[0].name == "apply_patch"


def test_a_shell_edit_is_checked_however_long_ago_it_was_interrupted(host):
    host.prompt()
    host.shell("echo BAD > a.py")
    sql("UPDATE turns SET active = active - 86400")
    host.prompt()
    assert "a.py:BAD" in host.stop()["reason"]


def test_a_worktree_that_failed_is_still_gated_after_the_next_prompt(audited, project):
    project.write(".workbench.toml", "tests.completion_gate = true\n")
    project.commit()
    trust_project(project)
    audited.stop()
    audited.prompt()
    side = add_worktree(project, "../side")
    with_pytest(side)
    audited.tool("Write", file_path=str(side.write("cart.py", CART.replace("sum", "len"))))
    assert "test_total" in audited.stop()["reason"]
    audited.prompt("and another thing")
    assert "test_total" in audited.stop()["reason"]


def test_a_stops_notices_fit_in_ten_lines_with_the_gravest_first(audited, project):
    todos = "".join(f"# TODO: step {number}\n" for number in range(12))
    project.write("cart.py", f"{todos}{CART}import parcel_rates\n")
    lines = audited.stop()["systemMessage"].splitlines()
    assert len(lines) == 10
    assert "UNDECLARED_IMPORT" in lines[0]
    assert "Not shown: 4 TODO_ADDED" in lines[-1]
