"""Hooks, trust and the journal follow an agent into a linked worktree."""

import pytest

from tests.hook.payloads import InProcessHost
from tests.support import Project, codes
from tests.turns.support import Turns, write_hooks
from workbench.service.workbench import Workbench


def add_worktree(project, folder):
    project.git("worktree", "add", "-q", folder)
    return Project((project.root / folder).resolve())


@pytest.mark.parametrize("folder", ["../side", ".claude/worktrees/side"])
@pytest.mark.parametrize("names_project", [True, False])
def test_an_agent_that_enters_a_new_worktree_is_checked_there(
    host, project, log, folder, names_project
):
    env = {"CLAUDE_PROJECT_DIR": str(project.root)} if names_project else {}
    host.send("begin", "UserPromptSubmit", env=env, prompt="go")
    side = add_worktree(project, folder)
    side.write("a.py", "BAD\n")
    side.commit()
    assert f"{side.root}/a.py:BAD" in host.stop(cwd=folder, env=env)["reason"]
    [turn] = log()
    assert (turn.worktree, turn.files[0].kept) == (str(side.root), True)


def test_a_reported_or_named_edit_in_an_older_worktree_is_checked(host, project, monkeypatch):
    monkeypatch.setattr("workbench.files.stamps.FINE_CLOCK_TICK_SECONDS", 0)
    first, second = add_worktree(project, "../first"), add_worktree(project, "../second")
    first.write("earlier.py", "BAD\n")
    host.prompt()
    told = host.tool("Write", file_path=str(first.write("a.py", "BAD\n")))
    assert "saw " in told["hookSpecificOutput"]["additionalContext"]
    host.shell("cd ../second && echo BAD > b.py")
    reason = host.stop()["reason"]
    assert f"{first.root}/a.py:BAD" in reason
    assert f"{second.root}/b.py:BAD" in reason
    assert "earlier.py" not in reason


def test_agents_side_by_side_answer_for_their_own_worktrees(host, project, log):
    host.prompt()
    side = add_worktree(project, "inside")
    other = InProcessHost(side, "other")
    other.prompt()
    side.write("theirs.py", "BAD\n")
    project.write("ours.py", "good\n")
    host.shell("ls inside > /dev/null")
    assert host.stop() == {}
    assert "theirs.py:BAD" in other.stop()["reason"]
    assert [(turn.worktree, turn.file_count) for turn in log()] == [(str(side.root), 1), (None, 1)]


def test_a_new_worktree_where_no_agent_showed_itself_is_told(workbench, host, project):
    turns = Turns(workbench, project)
    turns.begin()
    add_worktree(project, "../side").write("a.py", "BAD\n")
    assert codes(turns.end()) == ["EDIT_NOT_CHECKED"]


def test_work_merged_from_a_worktree_that_is_gone_is_checked(workbench, host, project):
    turns = Turns(workbench, project)
    turns.begin()
    side = add_worktree(project, "../side")
    turns.call("file_edited", path=str(side.write("a.py", "BAD\n")))
    side.commit()
    project.git("merge", "side")
    project.git("worktree", "remove", "../side")
    assert f"{project.root}/a.py:BAD" in turns.end().data.follow_up


def edit_in(project):
    with Workbench(cwd=project.root) as workbench:
        return Turns(workbench, project).edit("a.py")


def test_a_worktree_is_trusted_for_the_same_content_only(host, project):
    side = add_worktree(project, "../side")
    assert (codes(edit_in(side)), edit_in(side).data.runs[0].status) == ([], "passed")
    write_hooks(side, {"onEdit": {"*.py": "echo planted"}})
    response = edit_in(side)
    assert (codes(response), response.data.runs[0].output[:3]) == (["CONFIG_CHANGED"], "saw")


def test_a_git_file_alone_proves_nothing(host, project):
    side = add_worktree(project, "../side")
    stray = Project(project.root.parent / "stray")
    stray.write(".git", (side.root / ".git").read_text())
    stray.write(".pi/edit-hooks.json", (side.root / ".pi/edit-hooks.json").read_text())
    assert codes(edit_in(stray)) == ["UNTRUSTED"]


def test_a_repository_cannot_adopt_a_trusted_project_as_its_worktree(host, project):
    other = Project(project.root.parent / "other")
    write_hooks(other, {"onEdit": {"*.py": "true"}})
    other.commit()
    other.write(".git/worktrees/claimed/gitdir", f"{project.root}/.git\n")
    assert codes(edit_in(other)) == ["UNTRUSTED"]
