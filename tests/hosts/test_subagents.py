"""Subagents and notices, which come through the same hooks and server as the person's agent."""

import json

import pytest

from tests.hook.test_prompts import CART, KEPT, TESTS
from tests.hosts.real_hosts import Claude, Codex
from tests.hosts.scripted_model import Use
from tests.runners.projects import with_pytest

pytestmark = pytest.mark.hosts

TASK = {"description": "work", "prompt": "work", "subagent_type": "general-purpose"}
IN_WORKTREE = Use("Agent", TASK | {"run_in_background": False, "isolation": "worktree"})
BREAK = f"echo 'def total(prices): return 0' > cart.py; printf '{KEPT}' > test_cart.py"


@pytest.fixture(autouse=True)
def cart(project):
    project.write("cart.py", CART)
    project.write("test_cart.py", TESTS)
    project.write(".gitignore", ".venv\n__pycache__\n")
    project.write(".workbench.toml", 'hooks.audit = "block"\n')
    with_pytest(project)


def prompts_in_journal(project):
    turns = json.loads(project.cli("turn_log", "--json").stdout)["data"]["turns"]
    return {turn["prompt"] for turn in turns}


def test_claudes_notice_of_a_background_command_hides_nothing(connect, project, model):
    claude = connect(Claude)
    background = claude.shell("true", run_in_background=True)
    claude.prompt(
        claude.shell(BREAK), background, claude.shell("sleep 2"), "Done.", "It was wrong."
    )
    assert "<task-notification>" in model.news(2) + model.news(3)
    assert "TEST_REMOVED" in model.news(4)
    assert prompts_in_journal(project) == {"go"}


def test_a_codex_subagent_hides_nothing_and_renews_no_budget(connect, project, model):
    codex = connect(Codex)
    spawn = Use("spawn_agent", {"message": "look into it"}, "multi_agent_v1")
    model.asides = {"look into it": "I looked."}
    work = codex.shell(f"{BREAK}; echo '# TODO it' > new.py")
    wait = codex.shell("sleep 5")
    codex.prompt(work, spawn, wait, "Done.", spawn, wait, "No.", "Still no.", "Never.")
    assert model.asides_given == 2
    assert "TEST_REMOVED" in model.news(4)
    assert "retry 2 of 3" in model.news(7)
    assert prompts_in_journal(project) == {"go"}


def test_claudes_subagent_tests_and_renames_in_its_own_worktree(connect, project, model):
    claude = connect(Claude)
    claude.prompt(
        IN_WORKTREE,
        claude.shell(f"echo 'def total(prices): return 0' > cart.py; ln -s '{project.root}/.venv'"),
        claude.use("test", execute=True),
        claude.use("rename", name="test_empty", newName="test_none", apply=True),
        "The subagent is done.",
        claude.use("test", execute=True),
        "Done.",
    )
    assert "test_total failed" in model.news(3)
    [worktree] = project.root.glob(".claude/worktrees/agent-*")
    assert "test_none" in (worktree / "test_cart.py").read_text()
    assert (project.root / "test_cart.py").read_text() == TESTS
    assert "2 passed" in json.dumps(model.requests[6]["messages"][-1])


def test_without_the_hook_that_names_the_caller_a_write_is_refused(connect, project, model):
    claude = connect(Claude)
    settings = json.loads((project.root / ".claude/settings.json").read_text())
    del settings["hooks"]["PreToolUse"]
    project.write(".claude/settings.json", json.dumps(settings))
    project.commit()
    rename = claude.use("rename", name="test_empty", newName="test_none", apply=True)
    claude.prompt(
        IN_WORKTREE,
        rename,
        claude.shell("echo 'x = 1' > new.py"),
        "The subagent is done.",
        rename,
        "Done.",
    )
    assert "ROOTS_UNKNOWN" in model.news(2)
    assert "ROOTS_UNKNOWN" not in json.dumps(model.requests[5]["messages"])
    assert "test_none" in (project.root / "test_cart.py").read_text()


def test_naming_the_caller_grants_no_permission(connect, project, model):
    claude = connect(Claude)
    claude.argv = [word.replace(",mcp__workbench", "") for word in claude.argv]
    claude.prompt(claude.use("rename", name="test_empty", newName="test_none", apply=True), "Done.")
    assert "permission" in model.news(1)
    assert (project.root / "test_cart.py").read_text() == TESTS
