"""How soon the UI answers a key, on a pseudo-terminal, when its lists are long."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager
from statistics import median
from unittest import mock

from tests.benchmarks.rows import Row
from tests.support import Project
from workbench.files.file_state import state_of
from workbench.journal import turns
from workbench.journal.database import Journal
from workbench.journal.turn_files import FileVersions
from workbench.service.workbench import Workbench
from workbench.turns.tracking.file_rows import FileRecorder

F4, F5, PAGE_DOWN = b"\x1bOS", b"\x1b[15~", b"\x1b[6~"
KEYS = [b"j", PAGE_DOWN, b"G", b"k", b"g"]
TARGET_SECONDS = 0.1
SUITE = '[[tests.suites]]\nrunner = "junit"\ncommand = "cp cases.xml {report}"\n'


def key_answers(scripts, folder):
    """The baseline is the same list in a project a hundredth the size."""
    large, small = (_measure(scripts, folder / str(scale), scale) for scale in (100, 1))
    for measure, seconds in large.items():
        yield Row(
            f"The slowest key, {measure}", seconds, "a hundredth", small[measure], 0, TARGET_SECONDS
        )


def _measure(scripts, folder, scale):
    project = Project(folder / "project")
    with mock.patch.dict(os.environ, WORKBENCH_HOME=str(folder / "state")):
        _fill(project, scale)
        with _terminal([scripts / "workbench", "ui", project.root]) as press:
            press(F4, quiet=2)
            times = {"1,000 turns": _slowest(press)}
            press(b"jn", quiet=2)
            press(b"\r\r", quiet=1)
            times["a 20,000-line diff"] = _slowest(press)
            press(F5, quiet=3)
            press(b"gjl", quiet=1)
            times["10,000 tests"] = _slowest(press)
    return times


def _fill(project, scale):
    numbers = range(100 * scale)
    cases = "".join(f'<testcase name="test_{n}" file="long.py" line="{n + 1}"/>' for n in numbers)
    lines = "".join(f"value_{n} = compute({n}, 'old')\n" for n in numbers)
    project.write("long.py", lines)
    project.write("cases.xml", f"<testsuite>{cases}</testsuite>")
    Project(os.environ["WORKBENCH_HOME"]).write("config.toml", SUITE)
    project.commit()
    edits = [
        (f"file_{n % 50}.py", f"turn = {n - 50}\n", f"turn = {n}\n") for n in range(10 * scale)
    ]
    edits[-1] = ("long.py", lines, lines.replace("old", "new"))
    with Workbench([project.root], cwd=project.root, daemon="never") as agent:
        # Straight into the journal, since a thousand real stops take minutes.
        with agent.resources.get(Journal).writing() as connection:
            for name, *sides in edits:
                turn, recorder = turns.start(connection, str(project.root), "bench"), FileRecorder()
                turns.describe(connection, turn, request=turn, prompt=f"Change {name}")
                states = (state_of(text.encode()) for text in sides)
                recorder.add(FileVersions(project.root / name, *states), "reported")
                recorder.store(connection, turn)
                turns.finish(connection, turn, "passed", "")
        assert agent.call("test", {"execute": True}).data.passed == 100 * scale


def _slowest(press):
    rounds = [[press(key) for key in KEYS] for _ in range(3)]
    return max(map(median, zip(*rounds, strict=True)))


@contextmanager
def _terminal(argv):
    """Gives a function that types, and returns the seconds until the screen begins to change."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(argv, env=os.environ | {"TERM": "xterm-256color"}, **streams)

    def press(keys, quiet=0.5):
        started = time.perf_counter()
        os.write(ours, keys)
        assert select.select([ours], [], [], 20)[0], f"{keys} changed nothing on the screen"
        seconds = time.perf_counter() - started
        while select.select([ours], [], [], quiet)[0]:
            os.read(ours, 1 << 20)
        return seconds

    try:
        press(b"", quiet=3)
        yield press
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
