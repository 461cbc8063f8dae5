"""`workbench hook`, given payloads as the hosts document them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hook.payloads import HOOKS, Host
from tests.support import Project
from tests.turns.support import use_hooks, use_settings, write_hooks


@pytest.fixture
def host(host):
    """Here each event goes to a real process."""
    return Host(host.project)


def test_an_edit_a_failing_stop_a_fix_and_a_clean_stop(host, project):
    assert host.prompt() == {}
    told = host.write("a.py", "BAD = (\n")["hookSpecificOutput"]
    assert told["hookEventName"] == "PostToolUse"
    assert f"saw {project.root}/a.py" in told["additionalContext"]
    assert "a.py:1:7: warning SYNTAX_ERROR" in told["additionalContext"]
    reply = host.stop()
    assert (reply["decision"], "a.py:BAD" in reply["reason"]) == ("block", True)
    project.write("a.py", "good = 1\n")
    assert host.stop() == {}


def test_when_the_budget_is_spent_the_user_is_told(host):
    use_settings("[hooks]\nretry_budget = 1")
    host.write("a.py", "BAD\n")
    host.prompt(host.stop()["reason"])
    reply = host.stop()
    assert list(reply) == ["systemMessage"]
    assert "RETRY_BUDGET_SPENT" in reply["systemMessage"]
    assert "a.py:BAD" in reply["systemMessage"]


def test_without_matcher_or_begin_a_read_is_no_edit_and_a_shell_edit_is(host, project, log):
    dirty = project.write("dirty.py", "BAD\n")
    assert host.tool("Read", file_path=str(dirty)) == {}
    project.write("made.py", "BAD\n")
    host.tool("Bash", command="./generate \ud83d")
    host.tool("Edit", event="PostToolUseFailure", file_path=str(dirty))
    host.tool("mcp__workbench__def", name="a")
    reason = host.stop()["reason"]
    assert ("made.py" in reason, "dirty.py" in reason) == (True, False)
    assert [(call.name, call.summary, call.ok) for call in log()[0].calls] == [
        ("Read", "dirty.py", True),
        ("Bash", "./generate \ufffd", True),
        ("Edit", "dirty.py", False),
    ]


def test_feedback_fits_the_hosts_cap(host, project):
    use_hooks(project, {"onEdit": {"*.py": ["seq 50000", "seq 50000"]}})
    assert len(host.write("a.py", "")["hookSpecificOutput"]["additionalContext"]) < 10_000


def test_untrusted_tells_the_user_and_never_blocks(project):
    write_hooks(project, HOOKS)
    host = Host(project)
    for reply in (host.write("a.py", "BAD\n"), host.stop()):
        assert list(reply) == ["systemMessage"]
        assert "workbench trust" in reply["systemMessage"]


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [([], ""), (["chek"], "{}"), (["check", "-x"], "{}"), (["begin"], "{"), (["check"], "[]")],
)
def test_our_own_faults_never_exit_2(project, arguments, stdin):
    done = project.cli("hook", *arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    assert "workbench hook" in done.stderr


def test_a_broken_settings_file_is_told_and_blocks_nothing(host):
    use_settings("[hooks")
    assert list(host.prompt()) == list(host.stop()) == ["systemMessage"]


def test_fields_of_the_wrong_type_are_passed_over(host):
    odd = {"session_id": 3, "tool_name": "Edit", "tool_input": [], "duration_ms": float("inf")}
    assert host.send("accumulate", None, **odd) == {}


def test_parallel_first_events_lose_no_edit_and_a_session_is_no_path(host, project, home, log):
    host.session = "../../escape"
    names = [f"f{number}.py" for number in range(6)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: host.write(name, "x = 1\n"), names))
    assert host.stop() == {}
    [turn] = log()
    assert [(file.origin, file.patch[-6:]) for file in turn.files] == [("reported", "+x = 1")] * 6
    assert not list(home.parent.glob("**/escape*"))


def test_an_edit_outside_the_project_is_told_and_not_checked(host, home, log):
    for name in ("scratch.py", ".claude/plans/plan.py"):
        assert host.tool("Write", file_path=str(Project(home).write(name, "BAD = ("))) == {}
    told = host.stop()["systemMessage"]
    assert ("scratch.py" in told, "plan.py" in told, log()[0].status) == (True, False, "passed")

    other = Project(home / "other")
    path = other.write("a.py", "BAD\n")
    other.commit()
    assert "PATH_OUTSIDE_ROOTS" in host.tool("Write", file_path=str(path))["systemMessage"]
    assert "EDIT_NOT_CHECKED" in host.stop()["systemMessage"]
    assert log()[0].status == "unchecked"


def test_the_turn_stays_with_the_project_when_the_agent_changes_folder(host, project):
    host.write("a.py", "BAD\n")
    project.git("init", "vendor")
    env = {"CLAUDE_PROJECT_DIR": str(project.root)}
    assert host.stop(cwd="vendor", env=env)["decision"] == "block"


def test_codex_names_its_files_inside_the_patch(host, project, log):
    project.write("old.py", "x = 1\n")
    project.commit()
    (project.root / "old.py").unlink()
    for name in ("new.py", "a b.py"):
        project.write(name, "x = 2\n")
    patch = (
        "*** Begin Patch\n*** Update File: old.py\n*** Move to: new.py\n@@\n-x = 1\n+x = 2\n"
        "*** Add File: a b.py\n+*** Add File: text.py\n*** End Patch\n"
    )
    context = host.tool("apply_patch", command=patch)["hookSpecificOutput"]["additionalContext"]
    assert context.count("\nsaw ") == 2
    assert [file.change for file in log()[0].files] == ["added", "added", "deleted"]


def test_gemini_gets_its_own_event_names(host, project):
    assert host.send("begin", "BeforeAgent", prompt="go") == {}
    project.write("a.py", "BAD\n")
    reply = host.tool("replace", event="AfterTool", file_path="a.py")
    assert reply["hookSpecificOutput"]["hookEventName"] == "AfterTool"
    assert host.send("check", "AfterAgent")["decision"] == "deny"


def test_a_flag_before_the_word_hook_never_exits_2_either(project):
    assert project.cli("--json", "hook", "check", stdin="{}").returncode == 1
