"""A turn is what changed since it began, wherever HEAD went."""

import subprocess

import pytest

from tests.support import Project, codes
from tests.turns.support import FAILS_ON_BAD, use_hooks

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def shell(project):
    """In a repository whose branch `upstream` has one commit more, which no hook would pass."""
    use_hooks(project, {"onStop": {"*.py": FAILS_ON_BAD}})
    for name in ("a.py", "b.py", "theirs.py"):
        project.write(name, "one\n")
    project.commit()
    project.git("config", "user.name", "test")
    project.git("config", "user.email", "test@example.invalid")

    def run(script):
        subprocess.run(["sh", "-ec", script], cwd=project.root, check=True, capture_output=True)

    run("git switch -c upstream; echo BAD > theirs.py; git commit -am theirs; git switch main")
    return run


EDIT = "echo BAD >> a.py; git commit -am x"
CONFLICT = "git switch upstream; echo up > a.py; git commit -am up; git switch main; "
CONFLICT += "echo down > a.py; echo two > b.py; git commit -am down"
JJ = "git update-ref --no-deref -m 'export from jj' HEAD"
OLD_COMMIT = (
    "git switch upstream; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit --amend -m old; "
    "git switch main"
)
RESOLVE = "echo BAD > a.py; git add a.py; GIT_EDITOR=true git"


@pytest.mark.parametrize(
    ("earlier", "script", "checked"),
    [
        ("", EDIT, ["a.py"]),
        (OLD_COMMIT, f"git read-tree -m -u upstream; {JJ} upstream", []),
        (
            OLD_COMMIT,
            "git read-tree -m -u upstream; echo BAD >> a.py; git add a.py; "
            f"{JJ} $(git commit-tree -p upstream -m x $(git write-tree))",
            ["a.py"],
        ),
        ("", "echo BAD >> a.py; git commit -a --amend -m x", ["a.py"]),
        ("", f"{EDIT}; echo 2 > b.py; git commit -a --amend -m y", ["a.py", "b.py"]),
        ("", f"{EDIT}; git switch upstream; git switch main", ["a.py"]),
        ("", f"{EDIT}; git pull --rebase . upstream", ["a.py"]),
        ("", f"{EDIT}; git pull --no-rebase --no-edit . upstream", ["a.py"]),
        ("", f"git switch -c work; {EDIT}; git switch main; git merge work", ["a.py"]),
        ("", f"git switch upstream; {EDIT}", ["a.py"]),
        ("", "git switch upstream; echo BAD >> a.py; git commit -a --amend -m x", ["a.py"]),
        ("", f"{EDIT}; git reset --soft HEAD~1; git commit -m y", ["a.py"]),
        ("", "echo BAD >> a.py; git stash; git switch upstream; git stash pop", ["a.py"]),
        ("", "git mv a.py c.py; echo BAD >> c.py; git commit -am x", ["c.py"]),
        ("", "git init new; cd new; echo BAD > n.py; git add .; git $ME commit -m x", ["new/n.py"]),
        ("git config core.logAllRefUpdates false; rm -r .git/logs", EDIT, ["a.py"]),
        (CONFLICT, f"git rebase upstream || true; {RESOLVE} rebase --continue", ["a.py"]),
        (
            "echo mine > theirs.py; git commit -am mine",
            "echo BAD > a.py; git commit -a --amend -m x; git pull --rebase -X ours . upstream",
            ["a.py"],
        ),
        (CONFLICT, f"git merge upstream || true; {RESOLVE} commit", ["a.py"]),
        ("git update-index --assume-unchanged a.py b.py", "echo BAD >> a.py", ["a.py"]),
        ("", "git update-index --skip-worktree a.py b.py; echo BAD >> a.py", ["a.py"]),
        ("", f"{EDIT}; git switch upstream; git rebase upstream main", ["a.py"]),
        (CONFLICT, "git merge upstream || true; echo BAD > a.py", ["a.py"]),
        ("", "git merge --no-ff --no-commit upstream", []),
        ("", "git switch upstream", []),
        ("", "git pull . upstream", []),
        ("", "git reset --hard upstream", []),
        ("", "git switch upstream; git reset --soft main; git reset --hard", []),
        ("", "git clone -b upstream . copy", []),
        ("", f"{EDIT}; git reset --hard HEAD~1", []),
        (EDIT, "git rebase upstream", []),
        ("echo BAD > a.py", "git commit -am x", []),
        ("echo BAD > a.py", "git commit -am x; git switch upstream", []),
        ("echo BAD > a.py; echo BAD > new.py", "git stash -u", []),
        ("echo BAD > a.py", "git stash; git pull . upstream; git stash pop", []),
    ],
)
def test_the_agents_work_is_checked_and_what_git_brought_is_not(
    turns, shell, earlier, script, checked
):
    shell(earlier)
    turns.begin()
    shell(f"ME='-c user.name=t -c user.email=t@example.invalid'; {script}")
    response = turns.end()
    assert turns.names(response.data.files) == checked
    assert codes(response) == ["HOOK_FAILED"] * bool(checked)


def test_a_commit_left_on_another_branch_is_told_and_not_passed(turns, shell):
    turns.begin()
    shell(f"git switch -c work; {EDIT}; git switch main")
    response = turns.end()
    assert (codes(response), response.data.files) == (["EDIT_NOT_CHECKED"], [])
    assert turns.log()[0].status == "unchecked"


def test_the_first_commit_of_a_repository_is_checked(turns, project):
    project.git("init")
    project.write("earlier.py", "one\n")
    turns.begin()
    project.write("a.py", "one\n")
    project.commit()
    assert turns.ended_files() == ["a.py"]


def test_a_nested_repository_takes_the_hooks_around_it(turns, project, shell):
    inner = Project(project.root / "inner")
    inner.write("a.py", "one\n")
    inner.commit()
    turns.begin()
    inner.write("a.py", "BAD\n")
    assert "inner/a.py:BAD" in turns.end().data.follow_up


def test_a_first_edit_without_a_prompt_stays_when_it_is_committed_on_a_branch(turns, shell):
    turns.edit("a.py", "BAD\n")
    shell("git switch -c work; git commit -am x")
    assert turns.ended_files() == ["a.py"]


def test_an_edit_stays_the_agents_own_through_a_stash(turns, shell):
    turns.begin()
    for script in ("echo two > a.py", "git stash", "git stash pop"):
        shell(script)
        turns.call("tool_used", name="Bash", summary=script)
    turns.end()
    assert [file.owner for file in turns.log()[0].files] == ["own"]
