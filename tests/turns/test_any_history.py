"""Any mix of edits, commits, amends, stashes, switches and two agents.

Each agent must end with exactly the files that hold its own edits: every edit is a line that
names its author, so the files on the disk say who has to be checked for what.
"""

import random
import subprocess

import pytest

from tests.turns.support import Turns

pytestmark = pytest.mark.needs("git")

FILES = [f"{letter}.txt" for letter in "abcdef"]
GIT_STEPS = [
    ("commit", "-am", "step"),
    ("commit", "-a", "--amend", "-m", "step"),
    ("stash",),
    ("stash", "pop"),
    ("switch", "main"),
    ("switch", "other"),
    ("add", "-A"),
]


def attempt(project, *arguments):
    """A step that git refuses is no step. Neither is one that would end in a conflict."""
    try:
        project.git(*arguments)
    except subprocess.CalledProcessError:
        if project.git("ls-files", "--unmerged"):
            project.git("reset", "--merge")


def holding_edits_of(project, name):
    return [f for f in sorted(project.root.glob("*.txt")) if f"{name} " in f.read_text()]


@pytest.mark.parametrize("seed", range(16))
def test_each_edited_file_is_checked_and_no_other(project, workbench, seed):
    chance = random.Random(seed)
    for name in (*FILES, "brought.txt", "mine.txt"):
        project.write(name, "one\n")
    project.commit()
    project.git("switch", "-c", "other")
    project.write("brought.txt", "two\n")
    project.commit()
    project.git("switch", "main")
    project.write("mine.txt", "the user's own work\n")
    agents = [Turns(workbench, project, name) for name in ("ann", "bob")]
    own_files = {"ann": FILES[:3], "bob": FILES[3:]}
    for agent in agents:
        agent.begin()

    steps, reported = [], {agent: set() for agent in agents}
    for number in range(14):
        agent = chance.choice(agents)
        if chance.random() < 0.5:
            path = project.root / chance.choice(own_files[agent.session])
            path.write_text(f"{path.read_text()}{agent.session} {number}\n")
            steps.append((agent.session, path.name))
            if chance.random() < 0.3:
                agent.call("file_edited", path=str(path))
                reported[agent].add(str(path))
                continue
        else:
            steps.append((agent.session, *chance.choice(GIT_STEPS)))
            attempt(project, *steps[-1][1:])
        agent.call("tool_used", name="Bash")

    for agent in chance.sample(agents, 2):
        edited = [str(path) for path in holding_edits_of(project, agent.session)]
        checked = agent.end().data.files
        # A file that the agent reported is checked even when a stash has taken its edit away.
        assert [f for f in checked if f in edited or f not in reported[agent]] == edited, str(steps)
