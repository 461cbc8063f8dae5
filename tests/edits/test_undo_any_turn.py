"""Any mix of moves, links, ignore rules, switches and line ends, and then an undo.

Every file from before the turn is back as it was, or the answer names it and the undo deleted no
copy of it. Whatever else differs from before is named too.
"""

import os
import random
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import codes

pytestmark = pytest.mark.needs("git")

TRACKED = ["a.txt", "b.txt", "app/main.txt", "app/deep/c.txt", "lib/d.txt"]
UNTRACKED = ["draft.txt", "app/draft.txt", "keys/deploy.txt"]
IGNORED = [".env", "app/local.cfg", "data/one.db", "data/two.db", "excluded.txt"]
RULES = [".env", "/app/local.cfg", "data/"]
LINE_ENDS = [("\n", "\n"), ("\r\n", "\r\n"), ("\r\n", "\n")]


def entries(root):
    """Each file's mode and bytes, each symlink's target and each folder's mode."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in (*folders, *files)):
            content = path.read_bytes() if path.is_file() and not path.is_symlink() else None
            found[path] = os.readlink(path) if path.is_symlink() else (path.stat().st_mode, content)
    return found


def contents(tree):
    return [entry[1] for entry in tree.values() if isinstance(entry, tuple) and entry[1]]


def holds(tree, content):
    return any(each.startswith(content) for each in contents(tree))


class Agent:
    def __init__(self, project, outside, chance):
        self.project, self.outside, self.chance = project, outside, chance
        self.root = project.root
        self.steps, self.moved_in = [], None

    def act(self):
        tree = entries(self.root)
        files = sorted(p for p in tree if not p.is_dir() and not p.name.startswith(".git"))
        folders = sorted(p for p in tree if p.is_dir() and not p.is_symlink())
        file, other = self.chance.sample(files, 2)
        folder = self.chance.choice(folders or [self.root / "none"])
        new = self.chance.choice([self.root, folder]) / f"new{len(self.steps)}"
        line = f"step {len(self.steps)}\n"
        actions = {
            "make": lambda: new.write_text(line),
            "make a folder": new.mkdir,
            "append": lambda: self.append(file, line),
            "delete": file.unlink,
            "move": lambda: file.rename(new),
            "move over": lambda: file.replace(other),
            "move and append": lambda: self.append(file.rename(new), line),
            "copy and delete": lambda: (shutil.copyfile(file, new), file.unlink()),
            "move in": lambda: setattr(self, "moved_in", self.outside.rename(new)),
            "move a folder": lambda: folder.rename(new),
            "move a folder and link": lambda: folder.symlink_to(folder.rename(new)),
            "delete a folder": lambda: shutil.rmtree(folder),
            "folder to link": lambda: (shutil.rmtree(folder), folder.symlink_to(self.root / "lib")),
            "file to folder": lambda: (file.unlink(), file.mkdir(), (file / "x").write_text(line)),
            "file to link": lambda: (file.unlink(), file.symlink_to(other)),
            "chmod a folder": lambda: folder.chmod(0o750),
            "ignore": lambda: self.append(self.root / ".gitignore", f"{file.name}\n"),
            "ignore nothing": lambda: (self.root / ".gitignore").write_text(""),
            "exclude nothing": lambda: (self.root / ".git/info/exclude").write_text(""),
            "switch": lambda: self.project.git("switch", "older"),
            "stash": lambda: self.project.git("stash", "-u"),
            "commit": self.project.commit,
        }
        name = self.chance.choice(sorted(actions))
        self.steps.append(
            (name, *(str(p.relative_to(self.root)) for p in (file, other, folder, new)))
        )
        with suppress(OSError, subprocess.CalledProcessError):
            actions[name]()

    def append(self, path, line):
        with open(path, "a") as file:
            file.write(line)


def lay_out(project, chance):
    def write(name):
        first, second = chance.choice(LINE_ENDS)
        project.write(name, f"{name}{first}is mine{second}".encode())

    project.write(".gitattributes", chance.choice(["", "* text=auto", "* text eol=crlf"]))
    for name in TRACKED:
        write(name)
    project.commit()
    project.git("config", "core.autocrlf", chance.choice(["false", "true", "input"]))
    project.git("branch", "older")
    project.write(".gitignore", "\n".join([*RULES, ""]))
    project.write("b.txt", "newer\n")
    project.commit()
    project.write(".git/info/exclude", "excluded.txt\n")
    for name in (*UNTRACKED, *IGNORED):
        write(name)
    project.write("lib/d.txt", "uncommitted\n")
    (project.root / "empty").mkdir()
    (project.root / "keys").chmod(0o700)


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", "25"))))
def test_no_byte_from_before_the_turn_is_lost_in_silence(turns, project, workbench, home, seed):
    chance = random.Random(seed)
    outside = home / "download.txt"
    outside.write_text("from outside\n")
    lay_out(project, chance)
    time.sleep(0.02)  # a tick of the file system's clock
    before, agent = entries(project.root), Agent(project, outside, chance)

    turns.begin()
    reports_calls = chance.random() < 0.5
    for _ in range(chance.randint(2, 6)):
        agent.act()
        if reports_calls:
            turns.call("tool_used", name="Bash")
    turns.end()
    left = entries(project.root)
    response = workbench.call("undo", {"apply": True})
    after = entries(project.root)

    named = [Path(note.path) for note in response.diagnostics if note.path]
    differing = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    unnamed = [
        path
        for path in differing
        if not any(path.is_relative_to(name) or name.is_relative_to(path) for name in named)
    ]
    deleted = [
        content
        for content in contents(before)
        if holds(left, content) and not holds(after, content)
    ]
    if agent.moved_in in left and left[agent.moved_in][1] == b"from outside\n":
        assert holds(after, b"from outside\n"), agent.steps
    story = f"{agent.steps} {reports_calls=} {[(d.path, d.message) for d in response.diagnostics]}"
    assert not unnamed, f"{unnamed} after {story}"
    assert not deleted, f"{deleted} after {story}"
    assert not {"FILE_CHANGED", "STATE_UNAVAILABLE", "INTERNAL_ERROR"} & {*codes(response)}, story
