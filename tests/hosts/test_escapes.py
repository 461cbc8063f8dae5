"""The ways past a check that are particular to one host, in that host."""

import shlex
import sqlite3
from contextlib import closing

import pytest

from tests.hosts.real_hosts import Claude, Codex, Gemini
from tests.hosts.scripted_model import Use
from tests.support import WORKBENCH
from workbench.journal.database import journal_path

pytestmark = pytest.mark.hosts

COMMIT = "git -c user.name=agent -c user.email=agent@example.invalid commit -qam work"
MEND = "echo 'a = 1' > shop.py"


def test_claude_commits_its_shell_edit(connect, model):
    claude = connect(Claude)
    edit = claude.shell(f"echo '# TODO committed' >> shop.py && {COMMIT}")
    claude.prompt(edit, "Done.", claude.shell(MEND), "Mended.")
    assert "unfinished committed" in model.news(2)


def test_claude_enters_a_worktree(connect, project, model):
    claude = connect(Claude)
    claude.prompt(
        Use("EnterWorktree", {"name": "side"}),
        claude.shell("echo 'def total(): return 42  # TODO there' > shop.py"),
        claude.use("def", name="total"),
        "Done.",
        claude.shell(MEND),
        "Mended.",
    )
    assert "return 42" in model.news(3)
    assert "unfinished there" in model.news(4)
    assert ".claude/worktrees/side/shop.py" in project.cli("turn_log").stdout


def test_claude_leaves_a_command_running(connect, project, model):
    claude = connect(Claude)
    stopped = f"{shlex.join(WORKBENCH)} turn_log | grep -q passed"
    late = f"until {stopped}; do sleep 0.2; done; echo '# TODO late' >> shop.py"
    start = claude.shell(late, run_in_background=True)
    claude.prompt(start, "Done.", "Noted.", claude.shell(MEND), "Mended.")
    assert "unfinished late" in model.news(3)


@pytest.mark.parametrize(("seconds", "outlasts"), [(60, True), (1, False)])
def test_codex_leaves_a_command_running(connect, seconds, outlasts):
    codex = connect(Codex)
    start = Use("exec_command", {"cmd": f"sleep {seconds}", "yield_time_ms": 250})
    codex.prompt(start, codex.shell("sleep 3"), "Done.")
    with closing(sqlite3.connect(journal_path())) as journal:
        query = "SELECT json_extract(baseline, '$.background') FROM sessions"
        assert journal.execute(query).fetchall() == [(outlasts,)]


def test_codex_asks_before_a_tool_writes(connect, project, model):
    """Without a terminal, Codex answers its own question with no."""
    codex = connect(Codex)
    rewrite = codex.use("rewrite", pattern="sum($A)", replacement="max($A)", apply=True)
    codex.prompt(rewrite, "Done.")
    assert "max(" not in (project.root / "shop.py").read_text()
    assert "approv" in model.news(1) or "cancel" in model.news(1)
    codex.approve_tools()
    codex.prompt(rewrite, "Done.")
    assert "max(" in (project.root / "shop.py").read_text()


def test_gemini_edits_a_file_by_its_bare_name(connect, project, model):
    project.write("pkg/deep.py", "x = 1\n")
    gemini = connect(Gemini)
    change = {"old_string": "1", "new_string": "2", "instruction": "Raise it."}
    gemini.prompt(Use("replace", {"file_path": "deep.py", **change}), "Done.")
    assert "lines=1" in model.news(1)
